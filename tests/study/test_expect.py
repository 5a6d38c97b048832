import pytest
from conftest import CONFIGS, ROOT, flat, latest, record

RUN = "run", CONFIGS / "overfit.yaml", "order=3", "--no-plots"


@pytest.mark.parametrize(
    ("condition", "passed"),
    [
        ("order == 3", True),
        ("2 < order <= 3", True),
        ("order > 3", False),
        ('status == "optimal"', True),
        ("status != optimal", False),
        ("dof == order + 1 and not lambda > 0", True),
        ("iterations < 10", False),  # an empty cell
    ],
)
def test_a_condition_sets_the_exit_status_and_is_recorded(cli, condition, passed):
    cli(*RUN, "--expect", condition, status=0 if passed else 1)
    [check] = record()["checks"]
    assert (check["condition"], check["passed"]) == (condition, passed)
    assert record()["status"] == "complete"


def test_the_key_and_the_report(cli, write):
    spec = write("order: 3\nexpect: [order <= 5, train_rmse < 0]\n", "spec.yaml")
    cli("run", spec, "--no-plots", status=1)
    assert [check["passed"] for check in record()["checks"]] == [True, False]
    assert "train_rmse &lt; 0" in latest("report.html").read_text(encoding="utf-8")
    cli("run", latest("spec.yaml"), "--no-plots", status=1)


@pytest.mark.parametrize(
    ("condition", "cause"),
    [("tset_rmse < 1", "test_rmse"), ("1 < 2", "names no column"), ("open('f') > 1", "expect")],
)
def test_a_bad_condition_is_an_error(cli, condition, cause):
    assert cause in flat(cli(*RUN, "--expect", condition, status=2).stderr)


def test_every_lesson_is_checked_and_no_config_asserts():
    script = (ROOT / "tests/lessons.sh").read_text(encoding="utf-8")
    for config in CONFIGS.glob("*.yaml"):
        assert f"lesson {config.stem} --expect" in script
        assert "expect:" not in config.read_text(encoding="utf-8")


def test_a_flag_given_twice_is_refused(cli):
    result = cli("compare-solvers", "--mine", "a.py:f", "--mine", "b.py:f", status=2)
    assert "--mine" in result.stderr


def test_the_verdict_names_the_column_of_its_value(cli):
    shown = flat(cli(*RUN, "--expect", "abs(dof - 10) < 1", status=1).stdout)
    assert "does not hold: dof is 4." in shown  # a cubic has four weights
    assert record()["checks"] == [{"condition": "abs(dof - 10) < 1", "value": 4, "passed": False}]
