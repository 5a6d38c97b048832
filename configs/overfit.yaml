# Underfitting and overfitting.
# Training error can only fall as the order rises. Test error falls, bottoms out near
# order 5, then climbs: order 9 passes through all ten points and misses the curve.
order: 0..9
sample_size: 10
spacing: half-open
sigma: 0.05
lambda: 0
solver: direct
repeats: 200
seed: 1
