# Runge's phenomenon: overfitting with no noise at all.
# On even points a high order blows up near the ends. Add spacing=chebyshev, which
# crowds the points towards the ends, and the error keeps falling instead.
function: 1/(1 + 25*x^2)
domain: [-1, 1]
order: 0..20
sample_size: 21
spacing: even
sigma: 0
