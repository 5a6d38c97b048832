"""The page of `polyfit explore`, in Chromium, compared with the files of `polyfit run`."""

import webbrowser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import CONFIGS, flat, latest, record
from numpy.polynomial import polynomial

from polyfit_cli.data.drawn import Population
from polyfit_cli.report.explore import MEASURES
from polyfit_cli.report.figures import style

GRID = "order: [1, 3, 6]\nlambda: [0.01, 0]\nsample_size: [20, 8]\nsigma: [0.1, 0.4]\n"
HOSTILE = "</script><b>&amp;%{x}<!--"


@pytest.fixture
def explore(cli, visit):
    def call(*words):
        cli("explore", *words)
        return settled(visit("explore.html"))

    return call


def settled(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page


def table(name):
    return pd.read_csv(latest(f"{name}.csv"))


def rows(frame, at):
    return frame[np.all([frame[key] == at[key] for key in at if key in frame], axis=0)]


def trace(page, plot, name):
    return page.evaluate(f"document.getElementById('{plot}').data.find(t => t.name == '{name}')")


def hovered(page, plot, name):
    """The values that hovering gives, which are not clipped to the axis."""
    texts = trace(page, plot, name)["hovertext"]
    return [float(text.split("<b>")[1].removesuffix("</b>")) for text in texts]


def press(page, slider, *keys):
    for key in keys:
        page.press(f"#{slider}", key)
    return float(settled(page).inner_text(f"#{slider}-value"))


def hover(page, x, y):
    place = """([x, y]) => {
        const plot = document.getElementById('fit'), {xaxis, yaxis} = plot._fullLayout;
        const box = plot.getBoundingClientRect();
        return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + yaxis.d2p(y)];
    }"""
    page.mouse.move(0, 0)
    page.wait_for_selector("#fit .hovertext", state="detached")
    page.mouse.move(*page.evaluate(place, [x, y]))
    return page.locator("#fit .hovertext").text_content()


def assert_draws(page, coefficients):
    curve = trace(page, "fit", "fit")
    assert curve["y"] == pytest.approx(polynomial.polyval(curve["x"], coefficients), abs=1e-7)


def assert_shows(page, at):
    """The page shows this cell of the latest run."""
    expected, points = rows(table("coefficients"), at), rows(table("data"), at)
    coefficients = np.zeros(expected.power.max() + 1)
    coefficients[expected.power] = expected.coefficient
    assert_draws(page, coefficients)
    assert hovered(page, "weights", "weights") == pytest.approx(list(expected.coefficient), 1e-6)
    assert list(np.sign(trace(page, "weights", "weights")["y"])) == list(
        np.sign(expected.coefficient)
    )
    assert trace(page, "fit", "points")["x"] == pytest.approx(list(points.x))
    assert trace(page, "fit", "points")["y"] == pytest.approx(list(points.y))
    along = page.input_value("#along")
    line = rows(table("metrics"), {key: at[key] for key in at if key != along}).sort_values(along)
    for name in ("train", "test"):
        assert hovered(page, "errors", name) == pytest.approx(list(line[f"{name}_rmse"]), 1e-4)
        assert trace(page, "errors", f"marker {name}")["x"] == [list(line[along]).index(at[along])]
    assert trace(page, "errors", "marker test")["y"] == pytest.approx(
        list(rows(line, at).test_rmse)
    )


def test_each_slider_shows_what_run_computes(cli, write, explore):
    spec = write(GRID, "grid.yaml")
    cli("run", spec, "--no-plots")
    page = explore(spec)
    at = {key: record()["selected"][key] for key in ("order", "lambda")}
    at |= {"sample_size": 20, "sigma": 0.1}
    assert_shows(page, at)
    steps = {"order": [1, 3, 6], "lambda": [0, 0.01], "sample_size": [8, 20], "sigma": [0.1, 0.4]}
    for slider, values in steps.items():
        page.select_option("#along", slider)
        for step, value in enumerate(values):
            assert press(page, slider, "ArrowRight" if step else "Home") == value
            assert_shows(page, at := at | {slider: value})


def test_another_draw_is_the_next_repeat(cli, write, explore):
    spec = write("order: 0..5\nsigma: 0.3\nrepeats: 3\n", "three.yaml")
    cli("run", spec, "--no-plots")
    page, errors = explore(spec), []
    drawn = Population("sin(2*pi*x)", (0, 1), "even", 0, 0, 0, 1, 1, 0).training(10, 0.3, range(3))
    for won in table("selection").itertuples():
        press(page, "order", "Home", *["ArrowRight"] * won.order)
        assert trace(page, "fit", "points")["y"] == pytest.approx(drawn.y[won.repeat])
        expected = polynomial.polyfit(drawn.x[0], drawn.y[won.repeat], won.order)
        assert_draws(page, expected)
        assert hovered(page, "weights", "weights") == pytest.approx(expected, 1e-6)
        assert trace(page, "errors", "marker test")["y"] == pytest.approx([won.test_rmse])
        errors.append(trace(page, "errors", "test")["y"])
        page.click("#draw")
    medians = list(table("metrics").test_rmse)
    assert np.median(errors, axis=0) == pytest.approx(medians)
    assert trace(page, "errors", "median test")["y"] == pytest.approx(medians)


def test_other_axes_are_select_boxes(cli, write, explore):
    text = "order: [2, 4]\nlambda: 0.01\nintercept: none\nbasis: [monomial, legendre]\n"
    spec = write(text + "solver: [direct, {name: gd, max_iter: 5}]\n", "boxes.yaml")
    cli("run", spec, "--no-plots")
    page, solver = explore(spec), table("metrics").solver.iloc[-1]
    page.select_option("#solver", label=solver)
    page.select_option("#basis", label="monomial")
    at = {"order": press(page, "order", "End"), "solver": solver, "basis": "monomial"}
    at["sample_size"] = 10
    assert_shows(page, at)
    assert "ran out of iterations" in page.inner_text("#note")
    page.select_option("#basis", label="legendre")
    expected = rows(table("coefficients"), at | {"basis": "legendre"})
    assert_draws(settled(page), [0, *expected.coefficient])


def test_the_default_page(cli, explore):
    page = explore()
    assert Path("explore.html").stat().st_size < 10_000_000
    frames = """[...document.querySelectorAll('.plot')].map(
        ({_fullLayout: {xaxis, yaxis, _size}}) => [xaxis.range, yaxis.range, _size])"""
    before = page.evaluate(frames)
    at = {key: press(page, key, "End") for key in ("order", "lambda", "sample_size", "sigma")}
    assert page.evaluate(frames) == before
    overrides = [f"{key}={value:g}" for key, value in at.items()]
    cli("run", CONFIGS / "overfit.yaml", *overrides, "--no-plots")
    assert_draws(page, table("coefficients").coefficient)
    assert trace(page, "fit", "fit")["line"]["color"] == style.FIT
    assert trace(page, "fit", "true curve")["line"]["color"] == style.TRUTH
    assert trace(page, "fit", "points")["marker"]["color"] == style.POINTS
    assert trace(page, "fit", "dropped")["marker"]["color"] == style.OUTLIER
    page.set_viewport_size({"width": 390, "height": 800})
    assert settled(settled(page)).evaluate("document.documentElement.scrollWidth") == 390


def test_the_error_curves_have_the_colours_of_the_figures():
    for column, (name, colour, _) in style.MEASURES.items():
        assert (MEASURES[column]["name"], MEASURES[column]["colour"]) == (name, colour)


def test_a_wild_fit_does_not_stretch_the_y_axis(explore):
    page = explore("function=1/(1+25*x^2)", "domain=-1,1", "order=20", "sample_size=21", "sigma=0")
    assert min(trace(page, "fit", "fit")["y"]) < -50  # Runge's phenomenon
    low, high = page.evaluate("document.getElementById('fit').layout.yaxis.range")
    assert -1 < low < 0.04 and 1 < high < 2


@pytest.mark.parametrize("noise", ["constant", "proportional"])
def test_a_file_has_line_numbers_and_its_dropped_points_apart(cli, points, explore, noise):
    random = np.random.default_rng(1)
    x = random.permutation(np.linspace(1, 10, 40))
    y = 2 + x + 0.3 * x**2 + random.normal(0, 0.3, 40)
    y[7] += 12
    file = points(x, y)
    cli("fit", file, f"noise={noise}", "--no-plots")
    page, residuals, metrics = explore(file, f"noise={noise}"), table("residuals"), table("metrics")
    assert list(residuals.line[~residuals.used]) == [9]
    assert trace(page, "fit", "dropped")["x"] == [x[7]]
    assert sorted(trace(page, "fit", "points")["x"]) == sorted(np.delete(x, 7))
    assert hover(page, x[7], y[7]).startswith("line 9, dropped")
    assert hover(page, x[20], y[20]).startswith("line 22x:")
    selected = {"order": record()["selected"]["order"]}
    assert_draws(page, rows(table("coefficients"), selected).coefficient)
    for name, column in (("train", "train_rmse"), ("leave-one-out", "loo_rmse")):
        assert hovered(page, "errors", name) == pytest.approx(list(metrics[column]), 1e-4)


def test_one_order_on_a_file_stays_a_textbook_fit(points, explore):
    x = np.arange(20.0)
    y = x + np.sin(5 * x) / 10 + 30 * (x == 4)
    page = explore(f"data={points(x, y)}", "order=1")
    assert trace(page, "fit", "dropped")["x"] == []
    assert_draws(page, polynomial.polyfit(x, y, 1))
    assert press(page, "order", "ArrowRight") == 2
    assert_draws(page, polynomial.polyfit(x, y, 2))


def test_a_long_file_is_fitted_whole_and_drawn_in_part(points, explore):
    x = np.linspace(0, 1, 5000)
    y = x + np.random.default_rng(0).normal(0, 0.1, 5000)
    page = explore(points(x, y), "order=1")
    assert_draws(page, polynomial.polyfit(x, y, 1))
    assert "of the 5,000 points" in page.inner_text("#note")
    shown = trace(page, "fit", "points")
    lines = [int(text.split("</b>")[0].split()[1]) for text in shown["hovertext"]]
    assert shown["y"] == list(y[np.array(lines) - 2])


def test_names_stay_text(write, explore):
    lines = "".join(f"{k},{k * k + k % 3}\n" for k in range(9))
    file = write(f"<i>x</i>,{HOSTILE}\n{lines}", "<b>.csv")
    page = explore(write(f"name: '{HOSTILE}'\ndata: '{file.name}'\n", "named.yaml"))
    assert page.inner_text("h1") == HOSTILE
    assert page.title().startswith(HOSTILE)
    assert page.inner_text("header p").startswith("<b>.csv")
    assert page.text_content("#fit .xtitle") == "<i>x</i>"
    assert page.text_content("#fit .ytitle") == HOSTILE
    assert hover(page, 4, 17).startswith(f"line 6<i>x</i>: 4{HOSTILE}: 17fit: ")


@pytest.mark.parametrize(
    "words",
    [
        ["solver=gd", "solver.step=100"],
        ["function=0", "sigma=0", "repeats=1", "order=0,1", "lambda=0,1"],
        ["select=evidence", "lambda=0.01", "repeats=1", "sample_size=1,2", "order=0,1"],
    ],
)
def test_a_degenerate_grid_still_draws(explore, words):
    assert explore(*words).locator(".plot .cartesianlayer").count() == 3


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["order=0..50", "lambda={logspace: [-9, 0, 900]}", "repeats=1"], "Give `lambda` fewer"),
        (["order=0..9", "repeats=200000"], "Set `repeats=100000` or fewer"),
    ],
)
def test_too_large_a_grid_is_refused(cli, words, advice):
    message = flat(cli("explore", *words, status=2).stderr)
    assert "too large to explore" in message and advice in message
    assert not Path("explore.html").exists()


@pytest.mark.parametrize("output", ["missing/page.html", ".", "spec.yaml", "data.csv", "link.html"])
def test_the_output_must_be_writable_and_no_input(cli, write, points, output):
    data, spec = points([0, 1, 2, 3], [1, 3, 4, 7]), write("data: data.csv\n", "spec.yaml")
    Path("link.html").hardlink_to(data)
    before = data.read_bytes(), spec.read_bytes()
    assert f"cannot write {output}" in cli("explore", spec, "-o", output, status=2).stderr
    assert (data.read_bytes(), spec.read_bytes()) == before


def test_the_page_opens_only_from_a_terminal(cli, points, monkeypatch):
    opened, file = [], points([0, 1, 2, 3], [1, 3, 4, 7])
    monkeypatch.setattr(webbrowser, "open", opened.append)
    cli("explore", file)
    assert opened == []
    monkeypatch.setattr("polyfit_cli.cli.explore._at_a_terminal", lambda: True)
    cli("explore", file, "-o", "my page.html")
    assert opened == [Path("my page.html").resolve().as_uri()]


def test_another_draw_is_offered_only_where_draws_differ(explore):
    assert explore(CONFIGS / "runge.yaml").is_hidden("#draw")
    assert explore("sigma=0", "spacing=random").is_visible("#draw")
    page = explore("sigma=0,0.1")
    assert page.is_hidden("#draw")
    assert press(page, "sigma", "End") > 0
    assert page.is_visible("#draw")


@pytest.mark.parametrize(("words", "key"), [(["y=[b,c]"], "`y`"), (["y=b", "by=c"], "`by`")])
def test_groups_are_blamed_on_the_key_that_made_them(cli, write, words, key):
    file = write("a,b,c\n0,1,1\n1,2,1\n2,4,1\n")
    assert f"{key}: makes groups" in cli("explore", file, "x=a", *words, status=2).stderr
