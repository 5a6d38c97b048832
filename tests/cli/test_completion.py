"""Shell completion."""

import pytest
from click.shell_completion import ShellComplete

from polyfit_cli.cli.main import main


@pytest.mark.parametrize(
    ("before", "typed", "offered"),
    [
        ([], "comp", ["compare-solvers"]),
        (["run", "a.yaml"], "sam", ["sample_size="]),
        (["fit"], "--y-", ["--y-err"]),
        (["sweep-lambda"], "solver.sh", ["solver.shrink="]),
    ],
)
def test_completion(before, typed, offered):
    found = ShellComplete(main, {}, "polyfit", "_POLYFIT_COMPLETE").get_completions(before, typed)
    assert [item.value for item in found] == offered
