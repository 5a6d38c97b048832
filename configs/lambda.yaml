# Regularisation.
# Validation error is U-shaped in lambda: too little overfits and too much flattens the
# curve. See in `selected` how far the best lambda moves from one draw to the next.
order: 9
sample_size: 10
spacing: even
sigma: 0.3
lambda: {logspace: [-12, 2, 50]}
repeats: 200
