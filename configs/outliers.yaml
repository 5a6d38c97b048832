# Least squares beside a robust fit and a minimax one, on the same points.
# One point in ten has 20 times the noise. Squaring lets those few pull the curve away, while the
# robust fit gives them no weight. Try `outlier_rate=0` to see how little that costs on clean data.
# Minimax heeds only the worst points, so the outliers alone decide its curve.
objective: [robust, least-squares, minimax]
order: 5
sample_size: 50
sigma: 0.1
outlier_rate: 0.1
