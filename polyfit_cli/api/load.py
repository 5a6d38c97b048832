"""Open what was saved."""

import os
from typing import Any

from polyfit_cli.api.arguments import path_of
from polyfit_cli.api.model import Model
from polyfit_cli.model import loading
from polyfit_cli.model.fitted import FittedCurve
lazy from polyfit_cli.api.models import Models


def load(path: str | os.PathLike[str]) -> Any:
    """Open a saved Model, or the Models of groups.

    Parameters
    ----------
    path : path
        A model's file, or the results folder that holds a model.json.

    Examples
    --------
    >>> _ = pf.fit([0, 1, 2], [1, 3, 5], order=1).save("line.json")
    >>> print(pf.load("line.json")(1.5))
    4.0
    """
    found = loading.load_any(path_of(path, "path"))
    if isinstance(found, FittedCurve):
        return Model(found)
    return Models(found)
