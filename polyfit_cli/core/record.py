"""The dataclass for whatever holds arrays."""

from dataclasses import dataclass, field
from typing import dataclass_transform


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def record[T](cls: type[T]) -> type[T]:
    """It is equal only to itself, and mypy holds it frozen.

    To freeze it at run time too would make it twice as slow to define, and five times to build.
    """
    return dataclass(eq=False)(cls)
