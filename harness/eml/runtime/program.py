"""A program and its sibling modules: loads them all before any runs, and serves the program's `import` statements."""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import FrozenImporter, ModuleSpec
from types import ModuleType

from harness.eml.runtime.libraries import ADAPTERS
from harness.eml.syntax.diagnostics import EmlError
from harness.eml.syntax.frontend import accepted, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from harness.eml.runtime.contract import BackEnd
    from harness.eml.syntax.source import Source
    from harness.eml.syntax.tree import Module


class Program:
    def __init__(self, back_end: BackEnd, source: Source) -> None:
        self.back_end = back_end
        self.folder = os.path.dirname(source.path)
        self._standard_import = builtins.__import__
        self._namespaces: dict[int, dict[str, Any]] = {}
        self._trees: dict[str, Module] = {}
        self._ready: dict[str, tuple[ModuleType, Callable[[], Any]]] = {}
        self._imported: dict[str, ModuleType] = {}
        self._unadapted = set(ADAPTERS)
        self._load_all(source)
        self.main, self.run = self._ready.pop("__main__")

    def _path(self, name: str) -> str:
        return os.path.join(self.folder, name + ".eml")

    def _is_sibling(self, name: str) -> bool:
        # As under CPython, a file cannot shadow a module that is built into the executable.
        if name in sys.builtin_module_names or name == "__main__" or FrozenImporter.find_spec(name):
            return False
        return name in self._trees or os.path.isfile(self._path(name))

    def _load_all(self, source: Source) -> None:
        names = ["__main__"]
        faults = []
        for name in names:
            try:
                tree = self._trees[name] = accepted(source if name == "__main__" else read(self._path(name)))
            except EmlError as error:
                faults.append(str(error))
                continue
            for imported in tree.imports:
                if imported.text not in names and self._is_sibling(imported.text):
                    names.append(imported.text)
        if faults:
            raise EmlError("\n".join(faults))
        self._ready = {name: self._prepare(name) for name in names}

    def _prepare(self, name: str) -> tuple[ModuleType, Callable[[], Any]]:
        if name not in self._trees:
            self._trees[name] = accepted(read(self._path(name)))
        tree = self._trees[name]
        module = ModuleType(name)
        module.__file__ = os.path.abspath(tree.source.path)
        if name != "__main__":
            module.__spec__ = ModuleSpec(name, None, origin=module.__file__)
            module.__spec__.has_location = True
            module.__package__ = ""
        vars(module)["__builtins__"] = builtins
        self._namespaces[id(vars(module))] = vars(module)
        return module, self.back_end.prepare(tree, vars(module), self._is_sibling)

    def _import_adapted(self, name: str, *arguments: Any, **keywords: Any) -> ModuleType:
        """Adapt a library on its first import, since importing them all beforehand would slow every launch."""
        self._unadapted.discard(name)
        module = self._standard_import(name, *arguments, **keywords)
        if module.__name__ == name:
            ADAPTERS[name](module, self.back_end)
        else:
            # A relative import found some package's own module of this name.
            self._unadapted.add(name)
        return module

    def import_module(self, name: str, globals: Any = None, *arguments: Any, **keywords: Any) -> ModuleType:
        """Stands in for `__import__`. Only the program sees its siblings, so none can shadow what a library needs."""
        if id(globals or sys._getframe(1).f_globals) not in self._namespaces or not self._is_sibling(name):
            if name in self._unadapted:
                return self._import_adapted(name, globals, *arguments, **keywords)
            return self._standard_import(name, globals, *arguments, **keywords)
        if name in self._imported:
            return self._imported[name]
        module, run = self._ready.pop(name) if name in self._ready else self._prepare(name)
        self._imported[name] = module
        if name not in sys.stdlib_module_names:
            sys.modules.setdefault(name, module)
        # CPython reads this flag to blame a missing attribute on a circular import.
        spec = vars(module.__spec__)
        spec["_initializing"] = True
        try:
            run()
        except BaseException:
            del self._imported[name]
            if sys.modules.get(name) is module:
                del sys.modules[name]
            raise
        finally:
            spec["_initializing"] = False
        return module
