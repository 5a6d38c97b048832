"""The written report."""

import numpy as np
from conftest import CONFIGS, flat, latest
from scipy import stats

import polyfit_cli as pf


def test_the_report_says_what_the_terminal_says(cli):
    shown = flat(cli("run", CONFIGS / "overfit.yaml", "repeats=3").stdout)
    report = latest("report.md").read_text(encoding="utf-8")
    verdict = next(line for line in report.splitlines() if line.startswith("**Selected"))
    assert verdict.strip("*") in shown
    assert "E(w) = 1/2 sum_i" in report
    assert latest("spec.yaml").read_text(encoding="utf-8") in report
    for figure in latest().glob("*.png"):
        assert f"]({figure.name})" in report


def test_a_name_stays_text_in_the_report(cli, write):
    cli("fit", write("a*/b,<b>[s](x)\n0,1\n1,3\n2,5.1\n3,7\n"), "--no-plots")
    assert "x is `a*/b`, 0 to 3; y is `<b>[s](x)`" in latest("report.md").read_text(
        encoding="utf-8"
    )


def test_the_reason_for_an_order_says_which_rule_favours_which():
    x = np.linspace(0, 10, 50)
    y = 1 + 2 * x + np.random.default_rng(0).normal(0, 0.1, 50)
    line, parabola = (np.polyfit(x, y, order, full=True)[1][0] for order in (1, 2))
    p = stats.f.sf((line - parabola) / (parabola / 47), 1, 47)
    reason = f"mdl favours order 1, but an F test prefers order 2 (p = {p:.1g})"
    assert reason in flat(pf.fit(x, y).summary())
