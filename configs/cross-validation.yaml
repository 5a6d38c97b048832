# Choosing the order by cross-validation.
# The k-fold error has a standard error of its own. Among the orders that are within one of
# the least, take the simplest. Add one_se=false to take the least itself.
order: 0..10
sample_size: 50
sigma: 0.3
select: kfold
folds: 10
one_se: true
