# Least squares beside a robust fit, on the same points.
# One point in ten has 20 times the noise. Squaring lets those few pull the curve away, while the
# robust fit gives them no weight. Try `outlier_rate=0` to see how little that costs on clean data.
objective: [robust, least-squares]
order: 5
sample_size: 50
sigma: 0.1
outlier_rate: 0.1
