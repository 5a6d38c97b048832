# Ridge as a Gaussian prior, with prior precision 0.005 and noise precision 11.1.
# The predictive band is wide away from the points and narrows as points are added.
# The evidence picks an order from the training points alone.
order: 0..9
sample_size: [25, 10, 4]
spacing: random
sigma: 1/sqrt(11.1)
lambda: 0.005/11.1
select: evidence
