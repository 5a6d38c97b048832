"""What a costly search found on some points, kept for whoever describes that fit later."""

from collections.abc import Hashable
from typing import Any

from polyfit_cli.core.sample import Sample


def memo(sample: Sample) -> dict[Hashable, Any]:
    """Like a cached property, it goes with the sample, and `replace` or `take` starts afresh.

    A value must not refer to the sample, or neither is freed until the garbage collector runs.
    """
    found: dict[Hashable, Any] = vars(sample).setdefault("_memo", {})
    return found
