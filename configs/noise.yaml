# What an overfitted model fits is the noise.
# Order 9 has no training error on ten points whatever sigma is, and its distance from
# the true curve grows in proportion to sigma.
order: 9
sample_size: 10
spacing: even
sigma: [0.03, 0.1, 0.3]
repeats: 200
