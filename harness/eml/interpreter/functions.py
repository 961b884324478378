"""Makes real Python functions of compiled bodies, so that reprs, binding and argument errors are CPython's own."""

from __future__ import annotations

from types import CellType, FunctionType, MethodType

from harness.eml.interpreter.stack import weight_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import CodeType
    from typing import Any

    from harness.eml.interpreter.closure_types import Code, Frame
    from harness.eml.interpreter.scope import Scope

_COROUTINE = 0x80
# Each shell gathers its arguments into the start of a frame. Its parameters are renamed for each function.
_SHELLS: list[Callable[[Code], Any]] = [
    lambda enter: lambda: enter([]),
    lambda enter: lambda a: enter([a]),
    lambda enter: lambda a, b: enter([a, b]),
    lambda enter: lambda a, b, c: enter([a, b, c]),
    lambda enter: lambda a, b, c, d: enter([a, b, c, d]),
    lambda enter: lambda a, b, c, d, e: enter([a, b, c, d, e]),
    lambda enter: lambda a, b, c, d, e, g: enter([a, b, c, d, e, g]),
]
_GENERAL_SHELLS: set[CodeType] = set()


class _Packed(list[object]):
    """Many arguments, passed to a general shell as one."""


def packed(function: object, arguments: list[Any]) -> object:
    """The arguments as one, or None if this function cannot take them so."""
    if type(function) is MethodType:
        function = function.__func__
    return _Packed(arguments) if type(function) is FunctionType and function.__code__ in _GENERAL_SHELLS else None


class Maker:
    """Makes the function of one `def`, anew each time that statement runs."""

    def __init__(self, scope: Scope, parameters: Sequence[str], body: Code, height: int, *, is_async: bool) -> None:
        self.scope = scope
        self.parameters = tuple(map(scope.mangle, parameters))
        self.body = body
        self.weight = weight_of(height)
        self.is_async = is_async
        self.is_narrow = not is_async and len(parameters) < len(_SHELLS)
        self.code: CodeType | None = None

    def make(self, parent: Frame) -> FunctionType:
        rest = self.scope.blank_frame(parent)[len(self.parameters) :]
        enter = self._coroutine_entry(rest) if self.is_async else self._entry(rest)
        shell = _SHELLS[len(self.parameters)](enter) if self.is_narrow else self._general_shell(enter)
        if self.code is None:
            self.code = self._named(shell.__code__, self.parameters if self.is_narrow else None)
            if self.is_async:
                # The shell checks the arguments and then returns a coroutine; libraries go by this flag to expect one.
                self.code = self.code.replace(co_flags=self.code.co_flags | _COROUTINE)
            if not self.is_narrow:
                _GENERAL_SHELLS.add(self.code)
        return FunctionType(self.code, self.scope.unit.namespace, None, None, shell.__closure__)

    def _named(self, code: CodeType, variables: tuple[str, ...] | None) -> CodeType:
        # Under the EML file's name, the shell's frame is the one that counts towards the recursion limit.
        return code.replace(
            co_name=self.scope.name,
            co_qualname=self.scope.qualified or self.scope.name,
            co_filename=self.scope.unit.module.source.path,
            co_varnames=code.co_varnames if variables is None else variables,
        )

    def _general_shell(self, enter: Code) -> Any:
        """For any number of parameters. A second function, which only lists its arguments, checks them."""
        count = len(self.parameters)
        code = _arguments.__code__.replace(co_argcount=count, co_nlocals=count, co_varnames=self.parameters)
        bind = FunctionType(self._named(code, None), {"__builtins__": {"locals": locals}})
        # The shell runs with the program's globals, which may hide any builtin.
        size, kind, pack = len, type, _Packed

        def shell(*arguments: Any, **keywords: object) -> Any:
            if arguments and kind(arguments[-1]) is pack:
                arguments = (*arguments[:-1], *arguments[-1])
            return enter([*arguments] if size(arguments) == count and not keywords else bind(*arguments, **keywords))

        return shell

    def _entry(self, rest: Frame) -> Code:
        body, weight, cells, stack = self.body, self.weight, tuple(self.scope.cells), self.scope.unit.stack

        def enter(f: Frame) -> Any:
            f += rest
            for slot in cells:
                f[slot] = CellType(f[slot])
            credit = stack.credit
            if credit < weight:
                signal = stack.measured_call(body, f, weight)
            else:
                stack.credit = credit - weight
                try:
                    signal = body(f)
                finally:
                    stack.credit = credit
            return signal[0] if signal else None

        return enter

    def _coroutine_entry(self, rest: Frame) -> Code:
        body, weight, cells, stack = self.body, self.weight, tuple(self.scope.cells), self.scope.unit.stack

        async def run(f: Frame) -> Any:
            f += rest
            for slot in cells:
                f[slot] = CellType(f[slot])
            stack.reserve(weight)
            try:
                stack.check()
                signal = await body(f)
            finally:
                stack.reserve(-weight)
            return signal[0] if signal else None

        return FunctionType(self._named(run.__code__, None), run.__globals__, None, None, run.__closure__)


def _arguments() -> list[object]:
    return [*locals().values()]
