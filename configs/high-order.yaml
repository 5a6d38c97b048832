# A penalty makes any order safe.
# Order 100 on 100 points is wild, and beyond what floating point can resolve, so it is
# marked inaccurate. With a small lambda the same order is smooth. Try sample_size=30.
order: [10, 30, 100]
sample_size: 100
sigma: 0.03
x_sigma: 0.03
lambda: [0, 0.001]
