"""Makes and removes a run's work folder, HOME and TMPDIR. Most programs touch none of them, so they serve again."""

import os
from typing import NamedTuple

from harness.drive import temporary
from harness.drive.launch.fixtures import place, set_times
from harness.model.case import Case

NAMES = ("work", "work.home", "work.tmp")
"""HOME and TMPDIR lie beside the work folder, so it holds only the case's files. Its name starts theirs."""

Stamps = list[tuple[int, ...]]


class _Spare(NamedTuple):
    parent: str
    now: int
    stamps: Stamps


_spares: dict[bool, _Spare] = {}
"""By whether they are for a screen, whose folders may lie in another place."""


class FreshFolders:
    def __init__(self, case: Case) -> None:
        self._case, self._for_screen = case, case.mode == "screen"
        self.parent = temporary.new_path("scratch", self._for_screen)
        self.paths = [f"{self.parent}/{name}" for name in NAMES]
        self._when_empty: Stamps | None = None

    def make(self, may_reuse: bool) -> None:
        """Raises OSError."""
        spare = _spares.pop(self._for_screen, None) if may_reuse else None
        if spare and _stamps(spare.parent) != spare.stamps:
            # Something outside the run, such as a service that it spoke to, has been there since.
            temporary.remove(spare.parent)
            spare = None
        if spare:
            os.rename(spare.parent, self.parent)
        else:
            # Others can write in /tmp, so this must be a new folder, and a private one.
            os.mkdir(self.parent, 0o700)
            for path in self.paths:
                os.mkdir(path)
        for fixture in self._case.files or ():
            place(fixture, self.paths[0])
        if self._case.files or spare is None or spare.now != self._case.now:
            set_times(self.parent, self._case.now)
        if not self._case.files:
            self._when_empty = _stamps(self.parent)

    def remove(self) -> None:
        """The run's processes must have ended."""
        if self._when_empty and _stamps(self.parent) == self._when_empty and self._for_screen not in _spares:
            _spares[self._for_screen] = _Spare(self.parent, self._case.now, self._when_empty)
        else:
            temporary.remove(self.parent)


def _stamps(parent: str) -> Stamps | None:
    """What shows that a folder was written to, or even listed, since its times start far from the present."""
    try:
        found = [os.lstat(path) for path in (parent, *(f"{parent}/{name}" for name in NAMES))]
    except OSError:
        return None
    return [(one.st_ino, one.st_mode, one.st_atime_ns, one.st_mtime_ns, one.st_ctime_ns) for one in found]
