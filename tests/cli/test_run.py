"""The results folder and the terminal."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import COMMAND, CONFIGS, flat, latest

import polyfit_cli as pf

OVERFIT = CONFIGS / "overfit.yaml"


def test_folder_holds_what_python_returns(cli):
    record = json.loads(cli("run", OVERFIT, "--no-plots", "--json").stdout)
    assert record == json.loads(latest("run.json").read_text())
    assert Path(record["folder"]) == latest().resolve()
    results = pf.run(OVERFIT)
    assert (record["status"], record["rows"]) == ("complete", 10)
    assert record["selected"] == {
        "order": results.selection.order[0],
        "lambda": 0,
        "noise": "constant",
    }
    for name in ("metrics", "selection", "coefficients", "data"):
        saved = pd.read_csv(latest(f"{name}.csv"))
        pd.testing.assert_frame_equal(
            saved, getattr(results, name), check_exact=True, check_dtype=False
        )


@pytest.mark.parametrize(
    "keys",
    [[], ["spacing=random", "lambda=0,exp(-9)", "solver=direct,cg", "select=kfold", "order=2,3"]],
)
def test_rerunning_the_saved_spec_gives_the_same_bytes(cli, keys):
    cli("run", OVERFIT, "--no-plots", *keys)
    first = latest().resolve()
    cli("run", first / "spec.yaml", "--no-plots")
    assert latest().resolve() != first
    assert latest("metrics.csv").read_bytes() == (first / "metrics.csv").read_bytes()


def test_a_larger_run_changes_no_draw():
    small = pf.run(order=3, spacing="random", repeats=3)
    large = pf.run(
        order=3,
        spacing="random",
        repeats=300,
        sigma=[0.05, 0.1],
        sample_size=[10, 4],
        solver=["direct", "cg"],
    )
    same = large.selection.query("sample_size == 10 and sigma == 0.05 and solver == 'direct'")
    assert list(same.test_rmse[:3]) == list(small.selection.test_rmse)
    assert len(set(same.test_rmse)) == 300
    noise = (large.data.y - np.sin(2 * np.pi * large.data.x)).to_numpy()
    assert noise[10:20] == pytest.approx(2 * noise[:10])


def test_summaries_over_repeats_are_medians_and_quartiles():
    results = pf.run(order=4, repeats=30)
    row = results.metrics[["test_rmse_q25", "test_rmse", "test_rmse_q75"]].iloc[0]
    assert list(row) == pytest.approx(np.quantile(results.selection.test_rmse, [0.25, 0.5, 0.75]))


def test_spacing_and_noise_keys():
    def data(**keys):
        return pf.run(order=0, sample_size=4, domain=[1, 3], function="x", sigma=0, **keys).data

    assert list(data(spacing="half-open").x) == [1, 1.5, 2, 2.5]
    assert list(data(spacing="chebyshev").x) == pytest.approx(
        2 + np.polynomial.chebyshev.chebpts1(4)
    )
    shaken = data(mu=10, x_sigma=0.1)
    assert list(shaken.y) == pytest.approx(10 + np.linspace(1, 3, 4))
    assert 0 < np.abs(shaken.x - np.linspace(1, 3, 4)).min() < 0.5


def test_ties_go_to_the_lowest_order_then_the_largest_lambda():
    model = pf.run(function="0", sigma=0, order=[3, 1, 2], lambda_=[1, 5, 0]).model
    assert (model.order, model.lambda_) == (1, 5)
    assert pf.run(function="x^2", sigma=0).model.order == 2


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ({"order": "0..3"}, "best order, 3"),
        ({"order": 5, "lambda_": [1, 10]}, "smallest"),
        ({"order": 9, "lambda_": [1e-14, 1e-13], "sigma": 0.3}, "largest"),
        ({"order": 3, "lambda_": [0, 10]}, None),
        ({"order": "0..3", "sample_size": 4, "function": "x^3", "sigma": 0}, None),
    ],
)
def test_a_winner_at_the_edge_of_the_grid(keys, warning):
    warnings = pf.run(**keys).warnings
    assert warning in warnings[0] if warning else not warnings


def test_an_undefined_score_never_wins():
    assert pf.run(order=[8, 9], select="loo").model.order == 8
    assert pf.run(order=[9, 10], select="loo").model is None


def test_name_cannot_leave_the_folder_and_runs_never_share_one(cli):
    for _ in range(3):
        cli("run", OVERFIT, "name=../x", "repeats=1", "--no-plots", "--out", "a/b")
    assert len(list(Path("a/b").glob("2*_x"))) == 3
    assert [path.name for path in Path("a").iterdir()] == ["b"]


@pytest.mark.parametrize(
    ("words", "figures"),
    [
        (
            ["sweep-lambda", "order=2..5", "repeats=5"],
            "fits error-by-order error-by-lambda heatmap coefficients selected bias-variance",
        ),
        (["compare-solvers", "order=1", "figure_format=svg"], "fits convergence loss paths"),
        (
            ["run", OVERFIT, "order=3", "sigma=0,0.1", "sample_size=5,50", "figure_format=pdf"],
            "fits error-by-sigma error-by-sample-size",
        ),
    ],
)
def test_figures_follow_the_axes_and_the_summary_fits_a_screen(cli, words, figures):
    lines = cli(*words).stdout.splitlines()
    assert {p.stem for p in latest().iterdir() if p.suffix in (".png", ".svg", ".pdf")} == {
        "data",
        *figures.split(),
    }
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert "…" not in "".join(lines)


def test_the_verdict_names_the_selection(cli):
    assert (
        f"Selected order {pf.run(OVERFIT).model.order}: it has the lowest validation error"
        in flat(cli("run", OVERFIT, "--no-plots").stdout)
    )


def test_sweeps_supply_only_an_axis_with_one_value(cli, write):
    spec = write("order: 2\nlambda: [1, 2]", "mine.yaml")
    assert "# 2 fits" in cli("sweep-lambda", spec, "--dry-run").stdout
    assert "# 50 fits" in cli("sweep-lambda", write("order: 2", "one.yaml"), "--dry-run").stdout
    assert "nesterov" in cli("compare-solvers", spec, "--dry-run").stdout


def test_a_first_override_may_be_longer_than_any_file_name(cli):
    lambdas = ",".join(str(k / 1000) for k in range(1, 101))
    assert "# 100 fits" in cli("sweep-lambda", f"lambda={lambdas}", "repeats=1", "--dry-run").stdout


def test_init_overwrites_nothing(cli):
    cli("init")
    Path("configs/noise.yaml").write_text("mine")
    cli("init")
    assert Path("configs/noise.yaml").read_text() == "mine"
    assert {p.name for p in Path("configs").iterdir()} == {p.name for p in CONFIGS.iterdir()}
    assert "Selected order 2" in cli("run", "configs/calibration.yaml", "--no-plots").stdout


def test_bishops_table(cli, write, reference):
    cli(
        "run",
        write(f"data: {reference}/textbook/bishop.csv\norder: [0, 1, 3, 9]", "b.yaml"),
        "--no-plots",
    )
    table = pd.read_csv(latest("coefficients.csv")).groupby("order").coefficient.apply(list)
    assert table[0] + table[1] + table[3] == pytest.approx(
        [0.19, 0.82, -1.27, 0.31, 7.99, -25.43, 17.37], abs=0.005
    )
    assert table[9][0] == pytest.approx(0.35, abs=0.005)
    assert table[9][1:] == pytest.approx(
        [
            232.37,
            -5321.83,
            48568.31,
            -231639.30,
            640042.26,
            -1061800.52,
            1042400.18,
            -557682.99,
            125201.43,
        ],
        rel=1e-4,
    )


def test_auto_leave_one_out(cli, write, reference):
    spec = write(
        f"data: {reference}/textbook/auto.csv\nx: horsepower\ny: mpg\norder: 1..10", "a.yaml"
    )
    assert "Skipped 5 rows" in cli("run", spec, "--no-plots").stderr
    published = [
        24.23151,
        19.24821,
        19.33498,
        19.42443,
        19.03321,
        18.97864,
        18.83305,
        18.96115,
        19.06863,
        19.49093,
    ]
    assert list(pd.read_csv(latest("metrics.csv")).loo_rmse ** 2) == pytest.approx(
        published, abs=5e-6
    )
    record = json.loads(latest("run.json").read_text())
    assert (record["rows"], record["selected"]["order"]) == (392, 2)


def test_the_saved_model_is_named_where_the_medians_choose_another(cli):
    shown = flat(cli("run", CONFIGS / "lambda.yaml", "--no-plots").stdout)
    metrics = pd.read_csv(latest("metrics.csv"))
    median = metrics["lambda"][metrics.validation_rmse.idxmin()]
    saved = json.loads(latest("run.json").read_bytes())["selected"]["lambda"]
    assert saved != median
    assert f"Selected lambda {median:.3g}:" in shown
    assert f"The saved model is the first draw's choice, lambda {saved:.3g}." in shown
    assert "90% choose a lambda from" in shown


def test_the_first_draws_order_is_told_from_the_best_median(cli):
    # A sine is odd about its middle, so order 4 adds variance to order 3 and takes away no bias.
    shown = flat(cli("run", OVERFIT, "--no-plots").stdout)
    assert "on the first draw, whose fit is saved" in shown
    assert "order 3 has the best median" in shown


def test_draws_that_agree_are_given_no_range():
    shown = flat(pf.run(order=3, sigma=0.01, lambda_=[1e-9, 1e3], repeats=3).summary())
    assert "90% or more choose lambda 1e-09." in shown
    assert "saved model" not in shown


def test_one_fit_to_a_file_speaks_of_no_spec_and_no_trial(cli):
    shown = flat(cli("fit", CONFIGS / "calibration.csv", "--order", 3, "--no-plots").stdout)
    assert "Fitted with basis scaled; order 3;" in shown
    assert "Tried" not in shown and "spec" not in shown


def test_the_help_is_whole_and_its_example_runs(cli):
    assert "..." not in cli("--help").stdout.split("Commands:")[1]
    cli("fit", CONFIGS / "calibration.csv", "--no-plots")
    cli(*cli("predict", "--help").stdout.split("  polyfit ")[1].splitlines()[0].split())


def test_a_spec_that_is_not_found_points_to_the_bundled_one(cli):
    assert "polyfit init" in cli("run", "overfit", status=2).stderr
    cli("init")
    for name in ("overfit", "overfit.yaml", "configs/overfit"):
        assert f"mean {Path('configs/overfit.yaml')}?" in cli("run", name, status=2).stderr


@pytest.mark.parametrize(
    ("override", "hint"),
    [
        ("M=3", "`order`"),
        ("lam=1", "`lambda`"),
        ("robust=true", "`objective=robust`"),
        ("objective=lasso,ridge", "`least-squares`, the default, with `lambda` above 0"),
        ("lambda=logspace(-3,0,4)", '"lambda={logspace: [-3, 0, 4]}"'),
        ("sigma=np.linspace(0, 1, 3)", '"sigma={linspace: [0, 1, 3]}"'),
    ],
)
def test_another_tools_words_get_a_hint(cli, override, hint):
    assert hint in cli("run", OVERFIT, override, status=2).stderr


def modules_loaded(folder, *words):
    command = COMMAND[0], "-X", "importtime", *COMMAND[1:], *words, "--no-plots"
    done = subprocess.run(command, capture_output=True, cwd=folder, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}


def test_a_fit_to_a_long_file_does_not_load_scipy(tmp_path):
    random = np.random.default_rng(0)
    x = random.uniform(0, 2, 300_000).round(4)
    table = np.column_stack([x, x**3 + random.normal(0, 0.1, len(x))])
    np.savetxt(tmp_path / "long.csv", table, "%.4f", ",")
    loaded = modules_loaded(tmp_path, "fit", "long.csv", "--order", "3")
    assert "pandas" in loaded
    assert "scipy" not in loaded


def test_a_small_run_loads_no_library_that_it_does_not_need(tmp_path):
    loaded = modules_loaded(tmp_path, "run", CONFIGS / "overfit.yaml")
    assert "numpy" in loaded
    assert not loaded & {"pandas", "scipy", "matplotlib", "polyfit_cli.fitting.automatic"}
