"""A styled part of a screen."""

from typing import NamedTuple


class Area(NamedTuple):
    """A rectangle of one style. Its edges count from 1, and belong to it."""

    top: int
    bottom: int
    left: int
    right: int
    style: str
