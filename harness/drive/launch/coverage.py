"""Sets up a run so that Python and the EML interpreter log the lines that they reach, and reads that log.

Every process of the run appends to the file $HARNESS_COVERAGE. A record is a word, a space, a real path and a NUL. The
word is a line's number, or `loaded` for a file that may never run, or one of `python`, `projection` and `lost`, which
have no path."""

import filecmp
import os

from harness.drive.launch.scratch import Scratch
from harness.model.case import Case
from harness.model.command import Command
from harness.model.paths import is_within
from harness.model.text import quoted
from harness.model.transcript import Transcript

_SHIM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "shims", "coverage")

UNREACHED = (
    "it started no EML interpreter and no Python (3.8 or later), or started Python with -I, -E or -S, "
    "or with PYTHONPATH replaced"
)
NO_OWN_FILE = "Python ran no file of the program's own; code given with -c, and installed packages, do not count"
PROJECTION = "EML is measured in the interpreter, and not with --python"
LOST = "Python stopped tracing it part of the way, as it does after a RecursionError or sys.settrace; use Python 3.12+"


def measured(command: Command, scratch: Scratch) -> Command:
    with open(_log_path(scratch), "wb"):
        pass
    path = os.pathsep.join(filter(None, (_SHIM, command.env.get("PYTHONPATH"))))
    return command._replace(env=command.env | {"PYTHONPATH": path, "HARNESS_COVERAGE": _log_path(scratch)})


def with_lines(transcript: Transcript, case: Case, scratch: Scratch) -> Transcript:
    """The run must be over, and its folders still there."""
    words, files = _read(_log_path(scratch))
    gaps = [text for word, text in (("projection", PROJECTION), ("lost", LOST)) if word in words]
    if not files and not gaps:
        gaps.append(NO_OWN_FILE if "python" in words else UNREACHED)
    temporary = [scratch.work, scratch.home, scratch.temporary]
    temporary += [scratch.build] if scratch.build else []
    lasting: dict[str, set[int]] = {}
    for path, lines in files.items():
        if not path.startswith(tuple(folder + os.sep for folder in temporary)) and not _is_new(path, scratch):
            lasting.setdefault(scratch.in_real_paths(path), set()).update(lines)
        elif original := _original(path, case, scratch.work):
            lasting.setdefault(original, set()).update(lines)
        else:
            gaps.append(f"{quoted(os.path.basename(path))} was made or changed for the run, and is gone after it")
    return transcript._replace(
        lines_reached=frozenset((path, line) for path, lines in lasting.items() for line in lines),
        files_loaded=frozenset(lasting),
        unmeasured=tuple(gaps),
    )


def _is_new(path: str, scratch: Scratch) -> bool:
    """Whether the run made or changed this file in its copy of the project."""
    real = scratch.in_real_paths(path)
    return real != path and not (os.path.isfile(real) and os.path.isfile(path) and filecmp.cmp(real, path))


def _log_path(scratch: Scratch) -> str:
    return scratch.work + ".lines"


def _read(log_path: str) -> tuple[set[str], dict[str, set[int]]]:
    """The words that stand alone, and the lines of each file."""
    try:
        with open(log_path, "rb") as log:
            records = os.fsdecode(log.read()).split("\0")[:-1]
    except OSError:
        records = []
    words: set[str] = set()
    files: dict[str, set[int]] = {}
    for record in records:
        word, _, path = record.partition(" ")
        if not path:
            words.add(word)
        elif word == "loaded":
            files.setdefault(path, set())
        elif word.isdecimal() and int(word):
            files.setdefault(path, set()).add(int(word))
    return words, files


def _original(path: str, case: Case, work: str) -> str | None:
    """The file that `files` copied to this path, unless the copy has been changed."""
    for fixture in reversed(case.files or ()):
        copy = os.path.normpath(os.path.join(work, fixture.name))
        if fixture.source and is_within(path, copy):
            original = os.path.realpath(fixture.source + path.removeprefix(copy))
            try:
                return original if filecmp.cmp(original, path) else None
            except OSError:
                continue
    return None
