"""Patches modules of the standard library once the program has imported them, and keeps that out of tracebacks."""

import _imp
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    Patch = Callable[[Any], None]

_LIBRARY = os.path.dirname(os.__file__)


def hide_path() -> None:
    """Rename the calling module's code, so that no traceback holds a path that differs between runs."""
    _imp._fix_co_filename(sys._getframe(1).f_code, "<pin>")  # type: ignore[attr-defined]


def drop_frame(error: BaseException) -> None:
    """Take the function that caught the error out of its traceback. A bare `raise` heeds this from Python 3.11 on."""
    error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next


hide_path()


def _is_standard(name: str, spec: "ModuleSpec | None") -> bool:
    origin = (spec and spec.origin) or ""
    return origin == "frozen" or origin.startswith(os.path.join(_LIBRARY, *name.split(".")))


class Patcher:
    """A finder on `sys.meta_path` that leaves the finding to the others."""

    _patches: "dict[str, Patch]"

    def __init__(self) -> None:
        self._patches = {}
        sys.meta_path.insert(0, self)

    def after_import(self, name: str, patch: "Patch") -> None:
        self._patches[name] = patch
        # A .pth file or a warm interpreter may have imported it already.
        if name in sys.modules and _is_standard(name, sys.modules[name].__spec__):
            patch(sys.modules[name])

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name not in self._patches:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if _is_standard(name, spec):
                    spec.loader = _PatchingLoader(spec.loader, self._patches[name])  # type: ignore[assignment]
                return spec
        return None


class _PatchingLoader:
    def __init__(self, loader: "Any", patch: "Patch") -> None:
        self._loader = loader
        self._patch = patch

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "Any") -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        try:
            self._loader.exec_module(module)
        except BaseException as error:
            drop_frame(error)
            raise
        self._patch(module)
