# Double descent.
# Test error explodes at order 14, where there are as many weights as points. Past it,
# many curves fit exactly; the one of smallest norm gets better again as the order grows.
order: [0..20, 25, 30, 40, 50, 70, 100]
sample_size: 15
spacing: random
sigma: 0.2
basis: legendre
repeats: 200
