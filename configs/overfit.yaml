# Underfitting and overfitting.
# Training error can only fall as the order rises. Test error falls, bottoms out near
# order 3, then climbs: order 9 passes through all ten points and misses the curve.
order: 0..9
sample_size: 10
spacing: even
sigma: 0.3
lambda: 0
solver: direct
repeats: 200
