# Fitting a file: the same as `polyfit fit configs/calibration.csv`.
# The points look like a straight line, but polyfit chooses order 2,
# which is the true one. Add order=1 and look at the residuals to see why.
data: calibration.csv
x: load [kg]
y: signal [mV/V]
