"""Chosen rows, expressions and weights."""

import numpy as np
import pandas as pd
import pytest
from conftest import flat, latest

import polyfit_cli as pf

X = np.arange(1.0, 11)
FRAME = pd.DataFrame(
    {
        "serial": ["007", "A7"] * 5,
        "run": [1] * 6 + [2] * 4,
        "Flow [gpm]": X,
        "p": 3 + 2 * X + np.sin(7 * X),
        "day": [f"2024-03-{k:02.0f}" for k in X],
    }
)
Y = FRAME.p.to_numpy()


@pytest.fixture(params=["file", "frame"])
def data(request, write):
    return write(FRAME.to_csv(index=False)) if request.param == "file" else FRAME


@pytest.mark.parametrize(
    ("keys", "x", "y", "kept", "weights"),
    [
        ({"where": "run == 1 and 2 <= x"}, X, Y, slice(1, 6), 1),
        ({"where": 'serial == "007"'}, X, Y, slice(0, None, 2), 1),
        ({"where": 'serial not in ["007"] and day < "2024-03-09"'}, X, Y, slice(1, 8, 2), 1),
        ({"where": "row > 3"}, X, Y, slice(3, None), 1),
        ({"x": "ln(flow)", "y": "1/(p + 273.15)"}, np.log(X), 1 / (Y + 273.15), slice(None), 1),
        ({"x": "`Flow [gpm]`^2", "y": "p/flow"}, X**2, Y / X, slice(None), 1),
        ({"x": "sqrt(flow - 3)", "where": "flow >= 3"}, np.sqrt(abs(X - 3)), Y, slice(2, None), 1),
        ({"x": "row"}, X, Y, slice(None), 1),
        ({"weights": "1/x^2"}, X, Y, slice(None), 1 / X**2),
        ({"weights": "run"}, X, Y, slice(None), FRAME.run),
        ({"y_err": "0.02*y"}, X, Y, slice(None), 1 / Y**2),
        ({"y_err": 0.5}, X, Y, slice(None), 1),
    ],
)
def test_the_line_is_that_of_the_worked_columns(data, keys, x, y, kept, weights, tmp_path):
    results = pf.run(**{"x": "flow", "y": "p", **keys}, order=1, data=data)
    root = np.sqrt(np.broadcast_to(weights, X.shape))
    expected = np.polyfit(x[kept], y[kept], 1, w=root[kept])[::-1]
    assert results.model.coefficients == pytest.approx(expected, rel=1e-10)
    results.save(tmp_path / "kept", plots=False)
    assert pf.run(tmp_path / "kept/spec.yaml").model.coefficients == pytest.approx(expected)


def test_weights_are_relative_and_arrays_take_the_same_keys():
    covariance = np.polyfit(X, Y, 1, w=1 / X, cov=True)[1]
    for weights in ("1/x^2", 40 / X**2):
        errors = pf.fit(X, Y, 1, weights=weights).std_errors
        assert errors == pytest.approx(np.sqrt(covariance.diagonal())[::-1])
    model = pf.fit(X, Y, 1, where="x > 2", exclude=[9])
    assert model.coefficients == pytest.approx(np.polyfit(X[2:9], Y[2:9], 1)[::-1])


def test_exclude_takes_lines_even_damaged_ones(cli, write):
    write("x,y\n1,3\n2,5\n3,7a\n4,99\n5,11\n")
    output = cli("fit", "data.csv", "--exclude", "4..5", "--order", 1, "--no-plots").stdout
    assert "2 rows by `exclude` (lines 4, 5)" in flat(output)
    assert pf.load(latest()).coefficients == pytest.approx([1, 2])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--where", "rn == 1"], "no column `rn`"),
        (["--where", "run = 1"], "write =="),
        (["--where", "run == 3"], "leaves none of the 10 rows"),
        (["--where", "__import__('os').getcwd() == 1"], "where"),
        (["--weights", "ln(q)"], "no column `q`"),
        (["--y-err", "ln(x - 3)"], "line 2: in `y_err`, `ln(x - 3)`, it has no value where x is 1"),
        (["--weights", "4 - x"], "line 5: in `weights`, `4 - x`, it is 0 where x is 4"),
        (["--y-err", 3], "`x` and `y_err` are both column 3"),
        (["--y-err", 4], "for a constant, write `y_err=4.0`"),
        (["--exclude", 1], "line 1 is not a row"),
        (["--exclude", 12], "line 12 is not a row"),
        (["--weights", "run", "--y-err", "0.1"], "cannot go with `y_err`"),
    ],
)
def test_each_fault_is_one_clear_error(cli, write, words, cause):
    file = write(FRAME.to_csv(index=False))
    error = cli("fit", file, "--x", "flow", "--y", "p", *words, status=2).stderr
    assert cause in flat(error)
    assert error.count("Error") == 1


TIMES = pd.date_range("2024-03-01 08:00", periods=120, freq="3h")
LOG = pd.DataFrame({"t": TIMES, "n": np.arange(120.0), "v": np.sin(np.arange(120))})


def rows_kept(data, where, x="t", **keys):
    return len(pf.fit(x, "v", 1, data=data, where=where, **keys).residuals)


@pytest.mark.parametrize("x", ["t", "n"])
@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ('t >= "2024-03-02 05:00"', lambda t: t >= "2024-03-02 05:00"),
        ('t <= "2024-03-02T05:00:00"', lambda t: t <= "2024-03-02 05:00"),
        ('"2024-3-2" < t < "2024-3-10"', lambda t: t.between("2024-03-02", "2024-03-10")),
        ('t != "2024-03-02 05:00"', lambda t: t != "2024-03-02 05:00"),
    ],
)
def test_dates_compare_as_in_pandas(write, where, kept, zone, x):
    frame = LOG.assign(t=TIMES.tz_localize(zone))
    for data in (frame, frame.astype({"t": str}), write(frame.to_csv(index=False))):
        assert rows_kept(data, where, x) == kept(frame.t).sum()


@pytest.mark.parametrize("text", ["02.03.2024", "2.3.2024 00:00:00", "2024-03-02"])
def test_a_quoted_date_may_be_written_as_its_column_is(write, text):
    form = "%d.%m.%Y %H:%M"
    frame = LOG.assign(t=TIMES.strftime(form))[:40]
    for data in (frame, write(frame.to_csv(index=False))):
        for name in "tx":
            found = rows_kept(data, f'{name} >= "{text}"', date_format=form)
            assert found == (TIMES[:40] >= "2024-03-02").sum()


def test_zones_clocks_and_gaps_in_a_condition(write):
    zoned = LOG.assign(t=TIMES.tz_localize("Asia/Tokyo"))
    assert rows_kept(zoned, 't < "2024-03-02T00:00Z"') == (TIMES < "2024-03-02 09:00").sum()
    clock = write(LOG.assign(t=[f"{hour}:00:00" for hour in range(120)]).to_csv(index=False))
    assert [rows_kept(clock, f't < "{end}"') for end in ("9:30", "100:00:00")] == [10, 100]
    assert rows_kept(LOG.assign(t=LOG.t.mask(LOG.n < 7)), 't < "2025-01-01"', "n") == 113
    lots = LOG.assign(t=["01/02/2024", "03/02/2024"] * 60)
    assert rows_kept(lots, 't == "01/02/2024"', "n") == 60
    with pytest.raises(pf.PolyfitError, match="day or the month first"):
        rows_kept(lots, 't > "01/02/2024"', "n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("02/03/2024", "not clearly a date"),
        ("now", "not clearly a date"),
        ("06:00", "no date"),
        ("2024-03-02T06:00Z", "the column has none"),
    ],
)
def test_a_date_in_doubt_is_refused(text, cause):
    with pytest.raises(pf.PolyfitError, match=cause):
        rows_kept(LOG, f't > "{text}"')


def test_a_python_number_is_a_constant_error(data):
    errors = np.sqrt(np.polyfit(X, Y, 1, w=np.full(10, 0.5), cov="unscaled")[1].diagonal())[::-1]
    assert pf.fit("flow", "p", 1, data=data, y_err=2).std_errors == pytest.approx(errors)
    assert pf.fit(X, Y, 1, y_err=2).std_errors == pytest.approx(errors)
    for weights, root in ((2, None), (np.int64(2), None), ("2", np.sqrt(FRAME.run))):
        model = pf.run(x="flow", y="p", order=1, data=data, weights=weights).model
        assert model.coefficients == pytest.approx(np.polyfit(X, Y, 1, w=root)[::-1])


def test_predicting_from_a_file_without_labels_lists_the_groups(cli, points):
    file = points(X, X, ch1=Y, ch2=2 * Y)
    cli("fit", file, "--x", "x", "--y", "ch*", "--order", 1, "--no-plots")
    file.write_text("x,ch1\n2,0\n", encoding="utf-8")
    told = flat(cli("predict", latest(), "--from", file, status=2).stderr)
    assert "the groups `ch1`, `ch2`. Choose one with --group" in told
