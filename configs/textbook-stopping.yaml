# The usual stopping rules stop too soon.
# Gradient descent takes tens of thousands of steps and conjugate gradient about five.
# Both announce convergence, and the gap shows that neither is near the optimum.
order: 9
sample_size: 10
spacing: half-open
sigma: 0.05
lambda: 1e-9
solver:
  - direct
  - {name: gd-halving, step: 0.01, stop: loss, tol: 1e-6}
  - {name: cg, stop: gradient, tol: 1e-6}
