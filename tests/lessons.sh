#!/usr/bin/env bash
# Run every bundled lesson, and check that it shows what its comment says. The conditions are here
# and not in the configs, so that a student's override never fails one.
set -euo pipefail
polyfit=${1:-polyfit}

lesson() { "$polyfit" run "configs/$1.yaml" "${@:2}"; }
# One row of a lesson, picked out by overrides.
row() { lesson "$@" --no-plots > /dev/null; }

lesson overfit --expect '3 <= order <= 5' --expect 'true_rmse < 0.3'
row overfit order=9 --expect 'train_rmse < 1e-10' --expect 'true_rmse > 0.3'
lesson sample-size --expect 'sample_size == 10' --expect 'true_rmse > 0.3'
row sample-size sample_size=100 --expect 'true_rmse < 0.15'
lesson noise --expect 'sigma == 0.03' --expect 'true_rmse < 0.1'
row noise sigma=0.3 --expect 'true_rmse > 0.3'
lesson bias-variance --expect 'bias2 < 0.01' --expect 'variance < 0.033'
row bias-variance order=1 lambda=0 --expect 'bias2 > 20 * variance'
row bias-variance order=9 lambda=0 --expect 'variance > 20 * bias2'
lesson runge --expect 'order < 20' --expect 'true_rmse < 0.2'
row runge order=20 --expect 'true_rmse > 1'
row runge order=20 spacing=chebyshev --expect 'true_rmse < 0.02'
lesson double-descent --expect 'true_rmse < 0.3'
row double-descent order=14 --expect 'true_rmse > 1000'
row double-descent order=100 --expect 'true_rmse < 0.4'
lesson cross-validation --expect 'order == 3'
row cross-validation one_se=false --expect 'order > 3'
lesson outliers --expect 'objective == "robust"' --expect 'true_rmse < 0.06'
row outliers objective=least-squares --expect 'true_rmse > 0.1'
row outliers objective=minimax --expect 'true_rmse > 0.5' --expect 'status == "optimal"'
row outliers outlier_rate=0 --expect 'true_rmse < 0.06'

lesson lambda --expect '1e-10 < lambda < 0.01' --expect 'true_rmse < 0.25'
row lambda lambda=100 --expect 'true_rmse > 0.6'
lesson lasso --expect '0 < nonzero < 10' --expect 'status == "optimal"'
lesson high-order --expect 'true_rmse < 0.2'
row high-order order=100 lambda=0 --expect 'status == "inaccurate"'
row high-order order=100 lambda=0.001 --expect 'status == "optimal"' --expect 'true_rmse < 0.2'
lesson bayes --expect 'order >= 3' --expect 'true_rmse < 0.25'
lesson early-stopping --expect 'true_rmse < 0.5'
row early-stopping solver=direct lambda=0 --expect 'true_rmse > 1'

lesson solvers --expect 'status == "optimal"'
row solvers solver=gd --expect 'iterations > 20000'
row solvers solver=cg --expect 'iterations < 10' --expect 'status == "optimal"'
lesson conditioning --expect 'basis == "monomial"' --expect '20000 < iterations < 26000'
row conditioning basis=legendre solver=gd --expect '100 < iterations < 200'
row conditioning solver=newton --expect 'iterations == 1'
lesson textbook-stopping --expect 'status == "optimal"'
row textbook-stopping 'solver={name: cg, stop: gradient, tol: 1e-6}' --expect 'status == "stopped_early"'
lesson step-size --expect 'status == "optimal"'
row step-size 'solver={name: gd, step: 0.005, stop: loss, tol: 1e-5}' --expect 'iterations > 10000'

lesson calibration --expect 'order == 2'
