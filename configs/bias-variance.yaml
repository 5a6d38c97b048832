# Bias and variance.
# A stiff model is wrong in the same way on every draw (bias). A flexible one is right on
# average and different each time (variance). Order and lambda trade one for the other.
order: 0..9
lambda: [0, 0.001, 1]
sample_size: 25
sigma: 0.3
repeats: 5000
