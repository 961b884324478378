"""The back end of `run`: compiles a whole module, or refuses it, before any of the program has run."""

from __future__ import annotations

import os
from importlib.machinery import SourceFileLoader
from types import FunctionType

from harness.eml.interpreter.functions import Maker
from harness.eml.interpreter.scope import Scope, Unit
from harness.eml.interpreter.stack import FOLDER, Stack
from harness.eml.interpreter.statements import block, docstring, importer, placed
from harness.eml.runtime import PRELUDE_PATH
from harness.eml.syntax.diagnostics import EmlError, render
from harness.eml.syntax.limits import Headroom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import FrameType
    from typing import Any

    from harness.eml.interpreter.closure_types import Code, Frame
    from harness.eml.runtime.contract import Site
    from harness.eml.syntax.tree import Module, Stmt

# CPython keeps frames in small chunks, and maps and unmaps one whenever a call crosses an edge, which recursion does
# all the time. A frame just over a power of two gets a chunk of twice its size, and later calls use the other half.
_ROOMY_FRAME = 2**17


class Interpreter:
    def __init__(self) -> None:
        self.limit = Stack()

    def prepare(
        self, module: Module, namespace: dict[str, Any], is_sibling: Callable[[str], bool]
    ) -> Callable[[], Any]:
        unit = Unit(module, namespace, self.limit, is_sibling, _async_block)
        if log_path := os.environ.get("HARNESS_COVERAGE"):
            from harness.eml.interpreter.probes import Probes  # Late: only a measured run needs it.

            unit.probes = Probes(module.source, log_path)
        scope = Scope(unit)
        imports = _generated_imports(scope)
        prelude = _prelude(namespace) if module.uses_temporal else None
        with Headroom():
            body = block(module.body, scope)
        if unit.refusals:
            raise EmlError(render(unit.refusals))

        def run(f: Frame) -> None:
            for name, load in imports.items():
                namespace[name] = load(f)
            if prelude:
                prelude()
            # A string is no docstring once the projection has put generated lines before it.
            namespace["__doc__"] = None if imports or prelude else docstring(module.body)
            body(f)

        function = Maker(scope, (), run, module.height, is_async=False).make([])
        function.__code__ = function.__code__.replace(co_stacksize=_ROOMY_FRAME)
        return function

    def locate(self, frame: FrameType, line: int) -> tuple[object, Site] | None:
        if not frame.f_code.co_filename.startswith(FOLDER) or "at" not in frame.f_code.co_varnames:
            return None
        variables = frame.f_locals
        return (variables["f"], variables["at"]) if "at" in variables else None


def _async_block(body: Sequence[Stmt], scope: Scope) -> Code:
    from harness.eml.interpreter.awaiting import awaiting_block  # Late: saves 0.4 ms of start-up.

    return awaiting_block(body, scope)


def _generated_imports(scope: Scope) -> dict[str, Code]:
    module = scope.unit.module
    imports = {"functools": importer("functools", scope)} if module.uses_cache else {}
    if module.first_matrix:
        from importlib.util import find_spec  # Late: saves up to 8 ms of start-up.

        if not scope.unit.is_sibling("numpy") and not find_spec("numpy"):
            scope.unit.refuse(module.first_matrix.pos, 'matrices without numpy; install "transcript-harness[matrix]"')
        imports["np"] = placed(importer("numpy", scope), scope.site(module.first_matrix.pos))
    return imports


def _prelude(namespace: dict[str, Any]) -> Callable[[], object]:
    """What runs the prelude in the module itself, as the projection does, so that its names and state belong there."""
    code = SourceFileLoader("prelude", PRELUDE_PATH).get_code("prelude")
    assert code is not None
    return FunctionType(code, namespace)
