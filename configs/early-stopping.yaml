# Early stopping beside ridge.
# With no penalty, gradient descent first learns the curve and then the noise. Stopping
# after k steps does about what lambda = 1/(step k) does: compare the two panels.
order: 12
sample_size: 13
spacing: random
sigma: 0.3
basis: scaled
lambda: [0, {logspace: [-5, 0, 6]}]
solver: [direct, {name: gd, max_iter: {logspace: [1, 6, 11]}}]
