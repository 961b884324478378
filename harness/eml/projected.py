"""The back end of `run --python`: CPython runs each module's projection, which is kept in memory."""

from __future__ import annotations

import warnings
from types import FunctionType

from harness.eml.emitter import Projection
from harness.eml.runtime.recursion import RecursionLimit
from harness.eml.syntax.diagnostics import Diagnostic, EmlError
from harness.eml.syntax.limits import Headroom
from harness.eml.syntax.resolver import NOT_PYTHON

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from harness.eml.runtime.contract import Site
    from harness.eml.syntax.source import Source
    from harness.eml.syntax.tree import Module


class Projected:
    def __init__(self) -> None:
        self.limit = RecursionLimit()
        self._files: dict[str, tuple[Source, Projection]] = {}

    def prepare(
        self, module: Module, namespace: dict[str, Any], is_sibling: Callable[[str], bool]
    ) -> Callable[[], Any]:
        projection = Projection(module)
        filename = f"<projection of {module.source.path}>"
        self._files[filename] = module.source, projection
        try:
            with Headroom(), warnings.catch_warnings(action="ignore"):
                code = compile(projection.text, filename, "exec", dont_inherit=True, optimize=0)
        except (SyntaxError, RecursionError, MemoryError) as error:
            pos = projection.origins[min(getattr(error, "lineno", None) or 1, len(projection.origins)) - 1] or 0
            message = f"CPython cannot compile the projection: {getattr(error, 'msg', 'it is nested too deeply')}"
            raise EmlError(Diagnostic(module.source, pos, NOT_PYTHON, message)) from None
        # Unlike `exec`, a call adds exactly one level to the stack, as running a script does.
        return FunctionType(code, namespace)

    def locate(self, frame: FrameType, line: int) -> tuple[object, Site] | None:
        code = frame.f_code
        if code.co_filename not in self._files or code.co_name in ("<listcomp>", "<genexpr>") or not line:
            return None
        source, projection = self._files[code.co_filename]
        pos = projection.origins[line - 1]
        return None if pos is None else (frame, (source, pos, code.co_name))
