# What an overfitted model fits is the noise.
# Order 9 has no training error on ten points whatever sigma is, and its distance from
# the true curve grows in proportion to sigma.
order: 9
sample_size: 10
spacing: half-open
sigma: [0.02, 0.05, 0.1]
repeats: 200
