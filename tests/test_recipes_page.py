"""Each command of the recipes page runs, on small generated files."""

import re
import shlex

import numpy as np
import pandas as pd
from conftest import ROOT


def test_every_recipe_runs(cli):
    rng, x = np.random.default_rng(0), np.tile(np.linspace(50, 500, 10), 3)
    noise = rng.normal(0, 1, (3, 30))
    kelvin = 1 / (1e-3 + 2.4e-4 * np.log(50 * x) + 1e-7 * np.log(50 * x) ** 3)
    files = {
        "pump": {
            "run": np.repeat([1, 2, 3], 10),
            "flow [gpm]": x,
            "head": 90 - 1e-4 * x**2 + noise[0] / 5,
            "efficiency": 80 - 4e-4 * (x - 300) ** 2 + noise[1] / 5,
        },
        "thermistor": {"R": 50 * x, "T": kelvin - 273.15 + noise[0] / 100},
        "assay": {"dose": x / 10, "area": x / 5 * (1 + noise[0] / 50)},
        "sensors": {"serial": np.repeat(["007", "008", "A9"], 10), "p": x, "v": x + noise[0] / 10},
        "logger": {"t": x, "ch1": x + noise[0], "ch2": 2 * x + noise[1]},
        "methods": {"a": x + noise[0] / 10, "b": x * (1 + noise[1] / 50)},
    }
    for name, columns in files.items():
        pd.DataFrame(columns).to_csv(f"{name}.csv", index=False)
    page = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
    commands = re.findall(r"`polyfit ([^`]*)`", page)
    assert len(commands) > 10
    for command in commands:
        cli(*shlex.split(command))
