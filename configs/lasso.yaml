# The lasso beside ridge.
# As lambda grows, the lasso's weights reach exactly zero one by one, while ridge's only
# shrink. See `coefficients`, and the column `nonzero`.
objective: [lasso, least-squares]
order: 9
sample_size: 30
sigma: 0.3
basis: legendre
lambda: {logspace: [-2, 2, 60]}
