"""What the runtime needs of a back end. Import this under `TYPE_CHECKING` only, since `typing` is slow to load."""

from collections.abc import Callable
from types import FrameType
from typing import Any, Protocol

from harness.eml.runtime.recursion import RecursionLimit
from harness.eml.syntax.source import Source
from harness.eml.syntax.tree import Module

# A statement: its file, its position, and the name of the function, class or module that it is in.
Site = tuple[Source, int, str]


class BackEnd(Protocol):
    """One way to run modules."""

    @property
    def limit(self) -> RecursionLimit: ...

    def prepare(
        self, module: Module, namespace: dict[str, Any], is_sibling: Callable[[str], bool]
    ) -> Callable[[], Any]:
        """What runs the module in that namespace. Raises `EmlError` if this back end cannot."""

    def locate(self, frame: FrameType, line: int) -> tuple[object, Site] | None:
        """For a Python frame that is running a statement: an object unique to that call, and the statement."""
