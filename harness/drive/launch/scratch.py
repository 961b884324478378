"""The folders of one run: its fresh ones, and its copy of the project."""

import contextlib
import os
from collections.abc import Sequence
from typing import Self

from harness.drive import temporary
from harness.drive.launch import builds
from harness.drive.launch.fresh_folders import FreshFolders
from harness.drive.launch.pins import shims_folder
from harness.drive.launch.project_copy import copy
from harness.drive.launch.project_copy.scope import scope_of
from harness.model.case import Case, Implementation
from harness.model.command import LaunchError
from harness.model.errors import cause
from harness.model.variables import PORT

UMASK = 0o022
"""For the folders, their files and the program, whatever the caller's is."""
_UNREPORTED = frozenset({".git", "node_modules"})
"""What a run writes in these folders is a tool's doing, and not among the program's files."""


class Scratch:
    def __init__(self, case: Case, implementation: Implementation) -> None:
        self._case, self._implementation = case, implementation
        self._fresh = FreshFolders(case)
        self.work, self.home, self.temporary = self._fresh.paths
        self.pin_log = self.work + ".pins"
        self.draw_log = self.work + ".draws"
        self.build = temporary.build_folder(implementation.build) if implementation.build else None
        self._copy: copy.Copy | None = None
        self.port = 0
        """$HARNESS_PORT, if the run has a server."""
        self._reservation = contextlib.ExitStack()
        self.notes: list[str] = []
        """What the user should know of how the run was prepared."""

    def __enter__(self) -> Self:
        self._callers_umask = os.umask(UMASK)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, LaunchError):
            error.args = (self.in_real_paths(str(error)),)
        self._reservation.close()
        self.put_back()
        os.umask(self._callers_umask)
        self._fresh.remove()

    def make(self, anew: bool = False) -> None:
        """Make the build and then the folders, so that the copy has what the build left in the project.

        `anew`: no folder of an earlier run serves again, and the copy gets another path than it had in the last.
        """
        build = self._implementation.build
        built_at = builds.ensure_built(build, self._case.timeout) if build else 0
        if self._implementation.server:
            # Only a run with a server pays for loading the socket module.
            from harness.drive.launch.port import reserve

            self.port, reservation = reserve()
            self._reservation.enter_context(reservation)
        if (scope := scope_of(self._case, self._implementation)).roots:
            self._copy = copy.take(scope, self._case.mode == "screen", built_at)
        try:
            if self._copy and anew:
                self._copy.move()
            self._fresh.make(may_reuse=not anew)
        except OSError as error:
            where = f": {error.filename}" if error.filename else ""
            raise LaunchError(f"cannot set up the run's folder: {cause(error)}{where}") from None

    def put_back(self) -> tuple[str, ...]:
        """Undo what the run did to the copy. Gives the files that it wrote there, relative to the case's `cwd`."""
        if self._copy is None or self._copy.is_clean:
            return ()
        written = (os.path.relpath(path, self.path_of(self._case.cwd)) for path in self._copy.put_back())
        return tuple(sorted(path for path in written if _UNREPORTED.isdisjoint(path.split(os.sep))))

    def path_of(self, real: str) -> str:
        """Where the run finds a path of the project."""
        return self._copy.path_of(real) if self._copy else real

    def in_real_paths(self, text: str) -> str:
        """The text with the real path in place of each that leads into the copy."""
        for copied, real in self._real_paths().items():
            text = text.replace(copied, real)
        return text

    def _real_paths(self) -> dict[str, str]:
        return self._copy.real_paths() if self._copy else {}

    @property
    def linked(self) -> Sequence[str]:
        """The real files and folders that the copy links to."""
        return self._copy.linked if self._copy else ()

    @property
    def own_folders(self) -> tuple[str, ...]:
        copies = [self._copy.top] if self._copy else []
        return self._fresh.parent, *copies

    @property
    def writable(self) -> tuple[str, ...]:
        """All that a confined program may write to."""
        return *self.own_folders, *self._case.shared

    @property
    def names(self) -> dict[str, str]:
        """What a golden holds in place of each path and of the port, with the longest paths first."""
        names = self._real_paths()
        for name, real in (("$HARNESS_ROOT", self._case.root), ("$HARNESS_DIR", self._case.folder)):
            names[real] = names[self.path_of(real)] = name
        names[self.work] = "$HARNESS_WORK"
        if self._case.pin:
            names[shims_folder()] = "$HARNESS_SHIMS"
        if self.build:
            names[self.build] = "$HARNESS_BUILD"
        if self.port:
            names[str(self.port)] = PORT
        return dict(sorted(names.items(), key=lambda item: len(item[0]), reverse=True))
