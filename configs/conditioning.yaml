# The same points in three bases.
# Gradient descent needs tens of thousands of steps on powers of x and about 150 on Legendre
# polynomials, as the condition number predicts. Newton needs one step in any basis.
order: 9
sample_size: 20
sigma: 0.1
lambda: 0.0125
basis: [monomial, scaled, legendre]
solver: [gd, momentum, cg, newton]
