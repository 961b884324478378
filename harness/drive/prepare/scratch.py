"""The folders of one run: made fresh, filled with its files, read for its outputs, and removed."""

import contextlib
import os
import stat
from typing import Self

from harness.drive.command import LaunchError
from harness.drive.prepare.fixtures import place
from harness.model.case import Case, Fixture
from harness.model.errors import cause
from harness.model.text import counted, quoted
from harness.model.transcript import Problem

UMASK = 0o022
"""For the folders, their files and the program, whatever the caller's is."""
_FOLDERS = ("work", "work.home", "work.tmp")
_STEADY_PLACE, _STEADY_NAME = "/tmp", "harness-{}-scratch"
_CONSONANTS = str.maketrans("0123456789abcdef", "ghjklmnpqrstvwxz")
"""A piece of a steady folder's name is masked wherever it shows, so it must look like no word, number or hash."""
_root: str | None = None


def new_root() -> str:
    """A private folder for one worker's runs. Its name has one length, so that paths wrap alike in every run."""
    for parent in filter(None, (os.environ.get("TMPDIR"), "/tmp", "/var/tmp")):
        try:
            os.mkdir(path := os.path.join(os.path.realpath(parent), f"harness-{os.urandom(6).hex()}"), 0o700)
            return path
        except OSError as error:
            failure = error
    raise failure


def use_root(root: str) -> None:
    """Make the folders of this process's runs under `root`."""
    global _root
    _root = root


def remove_root(root: str) -> None:
    """Also the steady folder of a run that was killed."""
    start, end = _STEADY_NAME.format(root[-12:].translate(_CONSONANTS) + "/").split("/")
    with contextlib.suppress(OSError):
        for name in os.listdir(_STEADY_PLACE):
            if name.startswith(start) and name.endswith(end):
                remove(os.path.join(_STEADY_PLACE, name))
    remove(root)


def remove(path: str) -> None:
    try:
        os.rmdir(path)
    except FileNotFoundError:
        pass
    except NotADirectoryError:
        os.unlink(path)
    except OSError:
        import shutil

        try:
            shutil.rmtree(path)
        except (OSError, RecursionError):
            # The program has taken permissions away, or nested folders deeper than rmtree can go.
            import subprocess

            for command in (["chmod", "-R", "u+rwx", path], ["rm", "-rf", path]):
                subprocess.run(command, capture_output=True, check=False, env={"PATH": os.defpath})


class Scratch:
    """HOME and TMPDIR lie beside the work folder, so it holds only the case's files; its name starts theirs.

    Making and removing folders is a third of a short run's cost, so ones that a run left untouched serve the next,
    under a new name.
    """

    def __init__(self, steady: bool = False) -> None:
        """`steady`: for a screen, whose layout shows a path's length. The path then does not depend on TMPDIR."""
        assert _root is not None, "use_root comes first"
        self._spare: str | None = os.path.join(_root, "spare")
        self._parent = os.path.join(_root, os.urandom(4).hex())
        self.random_part = ""
        if steady:
            self._spare, self.random_part = None, (_root[-12:] + os.urandom(2).hex()).translate(_CONSONANTS)
            place = _STEADY_PLACE if os.access(_STEADY_PLACE, os.W_OK | os.X_OK) else _root
            self._parent = os.path.join(os.path.realpath(place), _STEADY_NAME.format(self.random_part))
        self.work, self.home, self.temporary = (f"{self._parent}/{name}" for name in _FOLDERS)
        self.pin_log = self.work + ".pins"

    def __enter__(self) -> Self:
        self._callers_umask = os.umask(UMASK)
        return self

    def __exit__(self, *_: object) -> None:
        os.umask(self._callers_umask)
        with contextlib.suppress(OSError):
            folders = self.work, self.home, self.temporary
            mode = os.lstat(self._parent).st_mode
            if (
                self._spare
                and len(os.listdir(self._parent)) == len(folders)
                and all(os.lstat(folder).st_mode == mode and not os.listdir(folder) for folder in folders)
            ):
                os.rename(self._parent, self._spare)
                return
        remove(self._parent)

    def fill(self, fixtures: tuple[Fixture, ...]) -> None:
        try:
            if self._spare and os.path.isdir(self._spare):
                os.rename(self._spare, self._parent)
            else:
                # Others can write in /tmp, so this must be a new folder, and a private one.
                os.mkdir(self._parent, 0o755 if self._spare else 0o700)
                for folder in (self.work, self.home, self.temporary):
                    os.mkdir(folder)
            for fixture in fixtures:
                place(fixture, self.work)
        except OSError as error:
            where = f": {error.filename}" if error.filename else ""
            raise LaunchError(f"cannot set up the run's folder: {cause(error)}{where}") from None

    def outputs(self, case: Case, problems: list[Problem]) -> tuple[tuple[str, bytes], ...]:
        found = []
        for name in case.outputs:
            path = os.path.join(self.work, name)
            try:
                status = os.stat(path)
                if not stat.S_ISREG(status.st_mode):
                    problems.append(Problem("bad-output", f"the output {quoted(name)} is not a regular file"))
                elif status.st_size > case.max_output:
                    limit = counted(case.max_output, "byte")
                    problems.append(Problem("output-limit", f"{quoted(name)} is over {limit}; raise max_output"))
                else:
                    with open(path, "rb") as file:
                        found.append((name, file.read()))
            except OSError as error:
                problems.append(Problem("bad-output", f"did not leave the output {quoted(name)}: {cause(error)}"))
        return tuple(found)
