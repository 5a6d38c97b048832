# More data tames a flexible model.
# Order 9 is wild on 10 points and close to the true curve on 100. Training and test
# error meet at the noise floor.
order: 9
sample_size: [10, 20, 50, 100]
spacing: even
sigma: 0.3
repeats: 200
