"""The largest error of a fitted curve, over its size, against 260-digit arithmetic."""

import warnings

import numpy as np
from sklearn.linear_model import Ridge

import polyfit_cli as pf
from tests.oracle import Exact

CASES = [
    (10, 9, 0, (0, 1)),
    (100, 40, 0, (0, 1)),
    (100, 40, 1e-30, (0, 1)),
    (20, 40, 1e-12, (0, 1)),
    (60, 6, 1e-3, (1960, 2020)),
]


def errors(points: int, order: int, lam: float, domain: tuple[int, int]) -> list[float]:
    function = f"sin(2*pi*(x - {domain[0]})/{domain[1] - domain[0]})"
    results = pf.run(
        sample_size=points,
        order=order,
        lambda_=lam,
        domain=domain,
        function=function,
        spacing="half-open",
    )
    x, y, grid = results.data.x, results.data.y, np.linspace(*domain, 101)
    design, at_grid = (np.vander(v, order + 1) for v in (x, grid))
    curves = [
        at_grid @ (np.linalg.inv(design.T @ design + lam * np.eye(order + 1)) @ design.T @ y),
        Ridge(lam, fit_intercept=False).fit(design, y).predict(at_grid),
        results.model(grid),
    ]
    exact = Exact(x, y, order, lam)(grid)
    return [np.abs(curve - exact).max() / np.abs(exact).max() for curve in curves]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| points, order, lambda, range | normal equations | scikit-learn Ridge | polyfit |")
    print("|---|---|---|---|")
    for *sizes, domain in CASES:
        cells = [
            ", ".join(map(str, [*sizes, list(domain)])),
            *(f"{e:.0e}" for e in errors(*sizes, domain)),
        ]
        print(f"| {' | '.join(cells)} |")
