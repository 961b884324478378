"""The types of compiled code. Import this under `TYPE_CHECKING` only, since `typing` is slow to load."""

from collections.abc import Callable
from typing import Any

# The variables of one call, by slot.
Frame = list[Any]
# A compiled expression or statement.
Code = Callable[[Frame], Any]
# Writes a value to one variable.
Store = Callable[[Frame, Any], None]
