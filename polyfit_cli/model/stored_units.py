"""Check the formulas in a model.json, which anyone may have edited. A fault is a ValueError."""

import numpy as np

from polyfit_cli.data.transform import Transform
from polyfit_cli.errors import Invalid, quoted
from polyfit_cli.model.noise import y_err_of

Range = tuple[float, float]


def checked_transform(
    name: str, text: str | None, own_range: Range | None, fitted_range: Range | None = None
) -> Transform | None:
    key = f"`{name}_transform`"
    if (text is None) != (own_range is None):
        raise ValueError(f"{key} and `{name}_own_range` belong together")
    if text is None or own_range is None:
        return None
    transform = Transform(text, *own_range)
    try:
        _ = transform.inverse_steps
    except Invalid as fault:
        raise ValueError(f"{key} {quoted(text)} {str(fault).rstrip('.')}") from None
    if not transform.undoes(np.linspace(*own_range, 9)):
        raise ValueError(f"{key} {quoted(text)} cannot be undone over `{name}_own_range`")
    low, high = np.sort(transform(own_range)).tolist()
    if not (np.isfinite([low, high]).all() and low < high):
        raise ValueError(f"{key} {quoted(text)} is not finite over `{name}_own_range`")
    slack = 1e-9 * max(abs(low), abs(high))
    if fitted_range and not low - slack <= fitted_range[0] <= fitted_range[1] <= high + slack:
        raise ValueError(f"{key} {quoted(text)} does not give `{name}_range`")
    return transform


def checked_y_err_formula(text: str | None) -> str | None:
    if text is not None:
        try:
            y_err_of(text, np.ones(1), np.ones(1))
        except Invalid as fault:
            raise ValueError(f"`y_err_formula` {str(fault).rstrip('.')}") from None
    return text
