# One problem, many solvers.
# They reach the same optimum in tens of thousands of iterations or in under ten, except
# sgd and adam, which the noise of their batches keeps circling it.
# Add order=1 to see their paths, or sample_size=10 lambda=0 to see most of them fail.
order: 9
sample_size: 20
spacing: half-open
sigma: 0.05
lambda: 0.01
solver: [direct, normal, gd, gd-halving, gd-backtracking, gd-exact, nesterov,
         cg, cg-fixed, cg-backtracking, pcg, momentum, newton, lbfgs,
         {name: sgd, max_iter: 10000}, {name: adam, max_iter: 10000}]
