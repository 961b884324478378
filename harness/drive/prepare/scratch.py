"""The folders of one run: made fresh, filled with its files, read for its outputs, and removed."""

import contextlib
import os
from typing import Self

from harness.drive.prepare.fixtures import place
from harness.model.case import Build, Fixture
from harness.model.command import LaunchError
from harness.model.errors import cause

UMASK = 0o022
"""For the folders, their files and the program, whatever the caller's is."""
_FOLDERS = ("work", "work.home", "work.tmp")
_SPARE = "spare"
_STEADY_PLACE, _STEADY_NAME = "/tmp", "harness-{}-scratch"
_CONSONANTS = str.maketrans("0123456789abcdef", "ghjklmnpqrstvwxz")
"""A piece of a steady folder's name is masked wherever it shows, so it must look like no word, number or hash."""
_root: str | None = None
_shared = ""


def _new_name() -> str:
    """For a folder in the place for temporary files. It has one length, so that paths wrap alike in every run."""
    places = filter(None, (os.environ.get("TMPDIR"), "/tmp", "/var/tmp"))
    place = next((one for one in places if os.path.isdir(one) and os.access(one, os.W_OK | os.X_OK)), "/tmp")
    return os.path.join(os.path.realpath(place), f"harness-{os.urandom(6).hex()}")


def new_root() -> str:
    """A private folder for one worker's runs."""
    os.mkdir(path := _new_name(), 0o700)
    return path


def new_shared_name() -> str:
    """The text after a random part must be rare too, since a piece of that part is known by it."""
    path = _new_name()
    return f"{path[:-12]}{path[-12:].translate(_CONSONANTS)}-0builds"


def random_parts(build_path: str) -> list[str]:
    """The parts of a $HARNESS_BUILD that differ from call to call, or from checkout to checkout."""
    return [name.split("-")[1] for name in build_path.split(os.sep)[-2:] if name]


def use_root(root: str, shared: str) -> None:
    """Make the folders of this process's runs under `root`, and those of builds in `shared`."""
    global _root, _shared
    _root, _shared = root, shared


def shared_folder() -> str:
    """As a worker knows it."""
    return _shared


def build_folder(build: Build) -> str:
    """Its $HARNESS_BUILD."""
    # Late: hashlib loads OpenSSL, which most runs do without.
    import hashlib

    name = hashlib.sha256(ascii(build).encode()).hexdigest()[:12].translate(_CONSONANTS)
    return os.path.join(_shared, f"build-{name}-0files")


def remove_root(root: str) -> None:
    """Also the steady folder of a run that was killed."""
    start, end = _STEADY_NAME.format(root[-12:].translate(_CONSONANTS) + "/").split("/")
    with contextlib.suppress(OSError):
        for name in os.listdir(_STEADY_PLACE):
            if name.startswith(start) and name.endswith(end):
                remove(os.path.join(_STEADY_PLACE, name))
    # The usual content, which then needs no import of shutil while the harness waits to exit.
    with contextlib.suppress(OSError):
        for name in (*_FOLDERS, ""):
            os.rmdir(os.path.join(root, _SPARE, name))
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
        self._spare: str | None = os.path.join(_root, _SPARE)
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
