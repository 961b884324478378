"""What passes between the driver and a player that chooses each step when its turn has come."""

from collections.abc import Callable
from typing import NamedTuple

from harness.model.areas import Area
from harness.model.steps import Step


class View(NamedTuple):
    """What a person would see at a turn."""

    text: str
    """What was printed since the last step or, in screen mode, the rows."""
    reads_lines: bool = True
    """The terminal is in line mode."""
    is_screen: bool = False
    has_mouse: bool = False
    cursor_row: int = 0
    """On a screen, counted from 0."""
    styles: tuple[Area, ...] = ()
    """Those of a screen. Only an improviser is given them."""


Improviser = Callable[[View], Step | None]
"""It is asked once the case's own steps are used up, and gives None to apply `end`."""
