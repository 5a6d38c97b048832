name: step-size
seed: 0
order: 10
lambda:
  logspace: [-3.0, 0.0, 4]
sigma: 0.03
basis: monomial
intercept: penalized
solver:
- direct
- {name: gd, step: 0.05, stop: loss, tol: 1.0e-05}
- {name: gd, step: 0.005, stop: loss, tol: 1.0e-05}
- {name: gd-backtracking, step: 0.1, shrink: 0.25, stop: loss, tol: 1.0e-05}
select: validation
folds: 5
figure_format: png
repeats: 1
function: sin(2*pi*x)
domain: [0.0, 1.0]
sample_size: 100
spacing: even
mu: 0.0
x_sigma: 0.03
validation_size: 100
test_size: 1000
