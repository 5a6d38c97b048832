"""Arrays, Series, DataFrames and dates, and the keyword that each fault names."""

import numpy as np
import pandas as pd
import pytest

import polyfit_cli as pf


@pytest.mark.parametrize(
    "arguments",
    [
        {"x": [1, 2], "y": [1]},
        {"x": [], "y": []},
        {"x": [1, np.nan], "y": [1, 2]},
        {"x": ["a", "b"], "y": [1, 2]},
        {"x": [1j, 2], "y": [1, 2]},
        {"x": None, "y": None},
        {"x": np.ones((2, 2)), "y": np.ones(4)},
        {"x": [1, 2], "y": [1, 2], "y_err": [1, 0]},
        {"x": [1, 2], "y": [1, 2], "repeats": 3},
        {"x": [1, 2, 3], "y": np.ma.masked_array([1, 2, 9], [0, 0, 1])},
    ],
)
def test_bad_arrays(arguments):
    with pytest.raises(pf.PolyfitError):
        pf.fit(**arguments)


X = np.arange(8.0)
DAYS = pd.date_range("2024-03-01", periods=8)


def test_series_are_matched_by_label():
    x, y = pd.Series(X, list("abcdefgh"), name="load"), pd.Series(1 + 2 * X, list("abcdefgh"))
    model = pf.fit(x, y[::-1], order=1, y_err=pd.Series(1 + X, x.index).sample(8, random_state=0))
    assert model.coefficients == pytest.approx([1, 2])
    assert model.std_errors == pytest.approx(pf.fit(X, 1 + 2 * X, 1, y_err=1 + X).std_errors)
    assert (model.x_name, list(model.residuals.index)) == ("load", list("abcdefgh"))


@pytest.mark.parametrize("index", [range(1, 9), [0, 0, 1, 2, 3, 4, 5, 6]])
def test_series_with_other_labels_are_refused(index):
    with pytest.raises(pf.PolyfitError, match=r"`y`.*index"):
        pf.fit(pd.Series(X), pd.Series(X, index))


def test_an_array_cannot_follow_two_orders():
    with pytest.raises(pf.PolyfitError, match="could follow either"):
        pf.fit(pd.Series(X), pd.Series(X)[::-1], y_err=1 + X)


@pytest.mark.parametrize("dtype", ["float64", "Float64", "object"])
def test_a_frame_is_read_as_its_file_is(write, dtype):
    y = pd.Series([1, 3.1, None, 7, 9.2, 11, 12.9, -999], dtype=dtype)
    frame = pd.DataFrame({"note": list("abcdefgh"), "Load": X, "signal": y})
    with pytest.warns(UserWarning, match="Skipped 2 rows with a missing value: positions 2, 7"):
        model = pf.fit("load", "signal", 1, data=frame, missing=-999)
    with pytest.warns(UserWarning, match="Skipped 2 rows with a missing value: lines 4, 9"):
        filed = pf.fit(order=1, data=write(frame.to_csv(index=False)), missing=-999)
    assert list(model.coefficients) == list(filed.coefficients)
    assert (model.x_name, list(model.residuals.position)) == ("Load", [0, 1, 3, 4, 5, 6])


def test_a_frames_labels_may_be_numbers():
    frame = pd.DataFrame(np.column_stack([0 * X, X, 1 + 2 * X]))
    assert pf.fit(1, 2, 1, data=frame).coefficients == pytest.approx([1, 2])


def test_a_frames_index_can_be_x():
    frame = pd.DataFrame({"level": 1 + 2 * X}, DAYS.rename("day"))
    for model in (pf.fit("day", "level", data=frame), pf.fit(data=frame)):
        assert model.coefficients == pytest.approx([1, 2])


@pytest.mark.parametrize(
    "dates",
    [
        DAYS,
        DAYS.to_numpy(),
        pd.Series(DAYS),
        pd.Series(DAYS.tz_localize("Europe/Paris")),
        list(DAYS.date),
        list(DAYS.to_pydatetime()),
        list(DAYS.strftime("%Y-%m-%d")),
        DAYS.to_period("D"),
    ],
)
def test_dates_are_days_since_the_first(dates):
    model = pf.fit(dates, 1 + 2 * X)
    assert model.coefficients == pytest.approx([1, 2])
    assert model(dates) == pytest.approx(1 + 2 * X)
    assert model(dates[3]) == pytest.approx(7)
    assert model.integral(dates[0], dates[2]) == pytest.approx(6)
    assert model(model.inverse(6).date) == pytest.approx([6])


def test_durations_are_days():
    model = pf.fit(pd.to_timedelta(X, "h"), 1 + 2 * X)
    assert model.coefficients == pytest.approx([1, 48])
    assert model(pd.Timedelta("2D")) == pytest.approx(97)


def test_predictions_keep_a_series_labels():
    x = pd.Series(X, range(100, 108))
    assert pf.fit(x, 1 + 2 * x, 1).predict(x).index.equals(x.index)


def test_a_model_keeps_its_points_when_the_arrays_are_reused():
    y = 1 + 2 * X
    model = pf.fit(X, y, order=1)
    y[:] = 0
    assert list(model.residuals.y) == list(1 + 2 * X)


def test_long_arrays_are_not_copied_so_a_change_is_refused():
    x = np.linspace(0, 1, 200_000)
    y = x + 1
    model = pf.fit(x, y, order=1)
    y *= 2
    with pytest.raises(pf.PolyfitError, match="changed after the fit"):
        model.summary()


FRAME = pd.DataFrame({"a": X, "b": X**2, "c": -X, "text": list("abcdefgh")})


@pytest.mark.parametrize(
    ("call", "keyword"),
    [
        (lambda m: pf.fit(X, X, order="two"), "`order`"),
        (lambda m: pf.fit(X, X, degree=2), "`order`"),
        (lambda m: pf.fit(X, X, deg=2), "`order`"),
        (lambda m: pf.fit(X, X, M=2), "`order`"),
        (lambda m: pf.fit(X, X, lam=1), "`lambda_`"),
        (lambda m: pf.fit(X, X, lamda=1), "`lambda_`"),
        (lambda m: pf.fit(X, X, robust=True), '`objective="robust"`'),
        (lambda m: pf.fit(X, X, through_origin=True), '`intercept="none"`'),
        (lambda m: pf.fit(X, X, lambda_=-1), "`lambda_`"),
        (lambda m: m(None), "`x`"),
        (lambda m: m.integral(0, np.inf), "`b`"),
        (lambda m: pf.fit(X, X, sigma=[1, 2]), "`sigma`"),
        (lambda m: pf.fit(X, X[:3]), "`y`"),
        (lambda m: pf.fit(X, DAYS), "`y`"),
        (lambda m: pf.fit([[1, 2], [3]], [1, 2]), "`x`"),
        (lambda m: pf.fit(X, X, y_err=0), "`y_err`"),
        (lambda m: pf.fit("a", "b"), "`data`"),
        (lambda m: pf.fit("a", "d", data=FRAME), "`y`"),
        (lambda m: pf.fit("a", "text", data=FRAME), "`y`"),
        (lambda m: pf.fit(X, X, data=FRAME), "`x`"),
        (lambda m: pf.fit(data=FRAME), "`x=COLUMN`"),
        (lambda m: pf.fit(data=3), "`data`"),
        (lambda m: pf.fit(data=FRAME[:0]), "`data`"),
        (lambda m: pf.fit("a", "b", data=FRAME, sheet=1), "`sheet`"),
        (lambda m: pf.run(3), "`spec`"),
        (lambda m: pf.run(mine=3), "`mine`"),
        (lambda m: pf.run(mine=lambda x: x), "`mine`"),
        (lambda m: pf.run().plot("fitz"), "`figure`"),
        (lambda m: pf.run().save(None), "`folder`"),
        (lambda m: pf.load(None), "`path`"),
        (lambda m: m("abc"), "`x`"),
        (lambda m: m(DAYS), "`x`"),
        (lambda m: m.predict(99), "`extrapolate=True`"),
        (lambda m: m.predict(np.nan), "`x`"),
        (lambda m: m.predict(1, level=95), "`level`"),
        (lambda m: m.predict(1, level="high"), "`level`"),
        (lambda m: m.inverse(99), "`extrapolate=True`"),
        (lambda m: m.integral([1, 2], [1, 2, 3]), "`b`"),
        (lambda m: m.export("rust"), "`to`"),
        (lambda m: m.export("latex", float32=True), "`float32=True`"),
        (lambda m: m.save(__file__ + "/model.json"), "`path`"),
    ],
)
def test_a_fault_names_its_keyword_and_no_flag(call, keyword):
    with pytest.raises(pf.PolyfitError) as error:
        call(pf.fit(X, 1 + 2 * X, order=1))
    assert keyword in str(error.value)
    assert "--" not in str(error.value)
