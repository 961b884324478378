"""Makes recursion run out where it would under CPython, although each EML call takes several Python frames."""

from __future__ import annotations

import os
from sys import _getframe, setrecursionlimit
from types import BuiltinFunctionType

from harness.eml.runtime.recursion import C_CALL_COST, MAX_LIMIT, RecursionLimit, deeper_than

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from harness.eml.interpreter.closure_types import Code, Frame

FOLDER = os.path.dirname(__file__) + os.sep
# The frames that calls may use up between two measurements, and how near the limit every call is measured.
_CREDIT = 300
_NEAR = 150


def weight_of(height: int) -> int:
    """The most Python frames that one call can take, given the height of its tree."""
    return 2 * height + 14


class Stack(RecursionLimit):
    """Measuring the stack is slow, so a call takes its weight from `credit`, and is measured only when that is spent.

    CPython counts the depth, with whatever it charges for calls through C; we subtract the interpreter's frames.
    """

    def __init__(self) -> None:
        super().__init__()
        self.credit = _CREDIT
        self.near_limit = False
        self._headroom = _CREDIT
        self._reserved = 0
        self._measured: dict[FrameType, int] = {}

    def apply(self) -> None:
        setrecursionlimit(min(self.value + self.base + self._headroom + self._reserved, MAX_LIMIT))

    def reserve(self, frames: int) -> None:
        """Allow for frames that come and go unmeasured, as those of a suspended coroutine do."""
        self._reserved += frames
        self.apply()

    def _overhead(self, frame: FrameType | None) -> int:
        """How many frames, from this one outwards, the projection would not have."""
        count = 0
        while frame:
            if frame in self._measured:
                return count + self._measured[frame]
            code = frame.f_code
            # The interpreter runs a comprehension with a comprehension, and so is charged the same for it.
            count += code.co_filename.startswith(FOLDER) and code.co_name not in ("<listcomp>", "<genexpr>")
            frame = frame.f_back
        return count + self.base

    def check(self) -> None:
        """Raise `RecursionError` if the call that has just begun is one too many."""
        exceeded = deeper_than(self.value + self._overhead(_getframe()))
        self.apply()
        if exceeded:
            raise RecursionError("maximum recursion depth exceeded")

    def measured_call(self, body: Code, frame: Frame, weight: int) -> Any:
        shallow = not deeper_than(self.value - _NEAR - weight)
        self.apply()
        if not shallow:
            return self._deep_call(body, frame, weight)
        # There is room even if every frame counts, so ours need not be told apart, which is the slow part.
        credit, self.credit = self.credit, _CREDIT
        try:
            return body(frame)
        finally:
            self.credit = credit

    def _deep_call(self, body: Code, frame: Frame, weight: int) -> Any:
        overhead = self._overhead(_getframe())
        outer = self.credit, self.near_limit, self._headroom
        self._measured[_getframe()] = overhead
        try:
            self._headroom = overhead - self.base + weight + _CREDIT
            self.near_limit = deeper_than(self.value + overhead - _NEAR)
            self.credit = 0 if self.near_limit else _CREDIT
            self.apply()
            if self.near_limit:
                self.check()
            return body(frame)
        finally:
            del self._measured[_getframe()]
            self.credit, self.near_limit, self._headroom = outer
            try:  # noqa: SIM105
                self.apply()
            except RecursionError:
                # CPython 3.12 has a second limit, on calls through C. At that limit, the caller restores ours.
                pass

    def write(self, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        """Make output with only the depth that the projection has left. Near the limit, output is what fails first."""
        if type(function) is not BuiltinFunctionType:
            return function(*arguments, **keywords)
        # CPython does not charge for calling `print` itself once the code is hot, as any that recursed this far is.
        spare = 1 + C_CALL_COST if function is print else 1
        try:
            setrecursionlimit(min(self.value + self._overhead(_getframe()) + spare, MAX_LIMIT))
        except RecursionError as error:
            error.args = ("maximum recursion depth exceeded while calling a Python object",)
            raise
        try:
            return _one_deeper(function, arguments, keywords)
        finally:
            setrecursionlimit(min(self.value + self.base + self._headroom + self._reserved, MAX_LIMIT))


def _one_deeper(function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    """Leaves the caller the one level that it needs to raise the limit again."""
    return function(*arguments, **keywords)
