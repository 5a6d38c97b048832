# Choosing a step.
# Above 2/L, about 0.011 here, gradient descent diverges. Below it, progress is slow
# enough for the loss rule to fire early. Backtracking finds its own step.
order: 10
sample_size: 100
sigma: 0.03
x_sigma: 0.03
lambda: 0.001
solver:
  - direct
  - {name: gd, step: [0.05, 0.005], stop: loss, tol: 1e-5}
  - {name: gd-backtracking, step: 0.1, shrink: 0.25, stop: loss, tol: 1e-5}
