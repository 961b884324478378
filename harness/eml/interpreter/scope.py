"""Where each name lives, by Python's rules, and closures that read and write it.

A call's frame is a list. A variable that an inner function can see is a cell in that list.
"""

from __future__ import annotations

import builtins
from types import CellType, FunctionType

from harness.eml.syntax import tree
from harness.eml.syntax.diagnostics import Diagnostic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    from harness.eml.interpreter.closure_types import Code, Frame, Store
    from harness.eml.interpreter.probes import Probes
    from harness.eml.interpreter.stack import Stack
    from harness.eml.runtime.contract import Site

    AnyFunction = TypeVar("AnyFunction", bound=Callable[..., Any])

UNBOUND = object()
_BUILTINS = vars(builtins)
_UNBOUND_LOCAL = "cannot access local variable '{}' where it is not associated with a value"
_UNBOUND_FREE = "cannot access free variable '{}' where it is not associated with a value in enclosing scope"


def bound_names(body: Sequence[tree.Stmt]) -> list[str]:
    """The names that a scope's own statements assign."""
    names = []
    for node in tree.statements_in(body, nested_scopes=False):
        if isinstance(node, (tree.Assign, tree.For, tree.With)):
            if isinstance(node.target, tree.Name):
                names.append(node.target.text)
        elif isinstance(node, (tree.Definition, tree.Import)):
            names.append(node.name.text)
        elif isinstance(node, tree.Try):
            names += [handler.target.text for handler in node.handlers if handler.target]
    return names


class Unit:
    """What all the scopes of one module share."""

    def __init__(
        self,
        module: tree.Module,
        namespace: dict[str, Any],
        stack: Stack,
        is_sibling: Callable[[str], bool],
        async_block: Callable[[Sequence[tree.Stmt], Scope], Code],
    ) -> None:
        self.module = module
        self.namespace = namespace
        self.stack = stack
        self.is_sibling = is_sibling
        # Compiles the body of an `async def`. It is passed in because it imports the compiler of statements.
        self.async_block = async_block
        self.probes: Probes | None = None
        self.refusals: list[Diagnostic] = []
        self.constant_sets: dict[object, frozenset[object]] = {}

    def probed(self, code: Code, pos: int) -> Code:
        """The same code. When lines are measured, it first logs its own."""
        return self.probes.before(code, pos) if self.probes else code

    def refuse(self, pos: int, what: str) -> None:
        message = f"the interpreter cannot run {what}"
        self.refusals.append(Diagnostic(self.module.source, pos, "E_UNSUPPORTED", message))

    def adopt(self, function: AnyFunction) -> AnyFunction:
        """The same code with this module's globals, which `globals`, `type` and many libraries take from the caller."""
        adopted: Any = FunctionType(
            function.__code__, self.namespace, None, function.__defaults__, function.__closure__
        )
        return adopted  # type: ignore[no-any-return]


class Scope:
    """The module, a function or a class body. A class keeps its namespace in slot 0, and its own cell in slot 1."""

    def __init__(self, unit: Unit, parent: Scope | None = None, owner: tree.Definition | None = None) -> None:
        self.unit = unit
        self.parent = parent
        self.owner = owner
        self.name = owner.name.text if owner else "<module>"
        self.is_class = isinstance(owner, tree.Class)
        inherited = parent.private if parent else ""
        self.private: str = self.name.lstrip("_") if self.is_class else inherited
        self.qualified: str = parent.qualify(self.name) if parent else ""
        self.size = 2 if self.is_class else 0
        self.slots: dict[str, int] = {}
        self.cells: set[int] = set()
        # For each cell that comes from the parent: the slot here, and the slot there.
        self.captures: dict[int, int] = {}
        # The variables of the comprehensions that are being compiled, and whether each has its own frame in CPython.
        self.iterating: list[tuple[str, int, bool]] = []
        self._free: dict[str, int] = {}
        self._members: set[str] = set()
        if isinstance(owner, tree.Function):
            self._lay_out(owner)
        elif owner:
            self._members = {"__module__", "__qualname__", *map(self.mangle, bound_names(owner.body))}

    def _lay_out(self, function: tree.Function) -> None:
        for name in (*(parameter.text for parameter in function.parameters), *bound_names(function.body)):
            self.slots.setdefault(self.mangle(name), len(self.slots))
        self.size = len(self.slots)
        for node in tree.statements_in(function.body, nested_scopes=False):
            if isinstance(node, tree.Definition):
                wanted = _free_names(node, self.private)
                self.cells.update(slot for name, slot in self.slots.items() if name in wanted)

    def qualify(self, name: str) -> str:
        if not self.owner:
            return name
        return f"{self.qualified}.{name}" if self.is_class else f"{self.qualified}.<locals>.{name}"

    def mangle(self, name: str) -> str:
        return _mangle(name, self.private) if self.private else name

    def site(self, pos: int) -> Site:
        return self.unit.module.source, pos, self.name

    def new_slot(self) -> int:
        self.size += 1
        return self.size - 1

    def temporary(self, pos: int) -> tuple[tree.Name, int]:
        """A new local variable, under a name that no program can write."""
        slot = self.slots[f"%{self.size}"] = self.size
        self.size += 1
        return tree.Name(pos, f"%{slot}"), slot

    def _free_slot(self, name: str) -> int | None:
        """The slot that holds an enclosing scope's cell for this name, if it has one."""
        if name not in self._free:
            if not self.parent:
                return None
            outer = 1 if self.parent.is_class and name == "__class__" else self.parent.slots.get(name)
            if outer is None and (outer := self.parent._free_slot(name)) is None:
                return None
            self._free[name] = self.new_slot()
            self.captures[self._free[name]] = outer
        return self._free[name]

    def is_builtin(self, name: str) -> bool:
        """Whether nothing in the module hides the builtin of this name."""
        if name in self.slots or name in self._members or any(name == entry[0] for entry in self.iterating):
            return False
        if self.parent and self._free_slot(name) is not None:
            return False
        return name not in bound_names(self.unit.module.body)

    def plain_slot(self, name: str) -> int | None:
        """The slot of a local variable that can be written directly."""
        slot = self.slots.get(self.mangle(name))
        return None if slot in self.cells else slot

    def loader(self, name: str) -> Code:
        name = self.mangle(name)
        for variable, index, _ in reversed(self.iterating):
            if variable == name:
                return lambda f: f[index]
        if name in self.slots:
            slot = self.slots[name]
            is_free = any(entry[2] for entry in self.iterating)
            return (_cell_loader if slot in self.cells else _slot_loader)(slot, name, is_free)
        if name in self._members and not self.iterating:
            fallback = _global_loader(self.unit.namespace, name)
            return lambda f: f[0][name] if name in f[0] else fallback(f)
        if self.parent and (free := self._free_slot(name)) is not None:
            return _cell_loader(free, name, True)
        return _global_loader(self.unit.namespace, name)

    def storer(self, name: str) -> Store:
        name = self.mangle(name)
        namespace = self.unit.namespace
        slot = self.slots.get(name, 0)

        def in_module(f: Frame, value: object) -> None:
            namespace[name] = value

        def in_class(f: Frame, value: object) -> None:
            f[0][name] = value

        def in_cell(f: Frame, value: object) -> None:
            f[slot].cell_contents = value

        def in_slot(f: Frame, value: object) -> None:
            f[slot] = value

        if not self.owner:
            return in_module
        if self.is_class:
            return in_class
        return in_cell if slot in self.cells else in_slot

    def eraser(self, name: str) -> Code:
        if not self.owner:
            namespace = self.unit.namespace
            return lambda f: namespace.pop(name, None)
        store = self.storer(name)
        return lambda f: store(f, UNBOUND)

    def blank_frame(self, parent: Frame) -> Frame:
        """A frame with nothing in it but the cells shared with the parent's. Valid once the body is compiled."""
        frame: Frame = [UNBOUND] * self.size
        for slot, outer in self.captures.items():
            frame[slot] = parent[outer]
        if self.is_class:
            frame[1] = CellType(UNBOUND)
        return frame


def _mangle(name: str, private: str) -> str:
    return f"_{private}{name}" if private and name.startswith("__") and not name.endswith("__") else name


def _free_names(definition: tree.Definition, private: str) -> set[str]:
    """At least the names that a definition takes from enclosing scopes."""
    if isinstance(definition, tree.Class):
        private = definition.name.text.lstrip("_")
    # These are what the projection calls for output, ranges, sums, matrices and decorators.
    names = {"print", "range", "sum", "np", "functools", "temporal_loop"}
    for statement in tree.statements_in(definition.body, nested_scopes=False):
        for node in tree.expressions_in(statement.operands):
            if isinstance(node, tree.Name):
                names.add(_mangle(node.text, private))
        if isinstance(statement, tree.Definition):
            names |= _free_names(statement, private)
    return names


def _unbound(name: str, is_free: bool) -> NameError:
    return (
        NameError(_UNBOUND_FREE.format(name), name=name) if is_free else UnboundLocalError(_UNBOUND_LOCAL.format(name))
    )


def _slot_loader(slot: int, name: str, is_free: bool) -> Code:
    def load(f: Frame) -> Any:
        value = f[slot]
        if value is UNBOUND:
            raise _unbound(name, is_free)
        return value

    return load


def _cell_loader(slot: int, name: str, is_free: bool) -> Code:
    def load(f: Frame) -> Any:
        value = f[slot].cell_contents
        if value is UNBOUND:
            raise _unbound(name, is_free)
        return value

    return load


def _global_loader(namespace: dict[str, Any], name: str) -> Code:
    fallback = _BUILTINS

    def load(f: Frame) -> Any:
        if name in namespace:
            return namespace[name]
        if name in fallback:
            return fallback[name]
        raise NameError(f"name '{name[:200]}' is not defined", name=name)

    return load
