"""Adds the rules that keep git from rewriting goldens and from committing reports.

Rules are only ever appended, and only where the existing ones do not serve. A rule that cannot be written is left out,
since the file that it would protect matters more.
"""

import contextlib
import fcntl
import fnmatch
import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath

from harness.model.paths import GIT_RULES_COMMENT, YAML_SUFFIXES

ATTRIBUTES = ".gitattributes"
IGNORE = ".gitignore"
_IGNORES_ITSELF = f"/{IGNORE}"


def keep_bytes(golden: str) -> None:
    """Mark a golden `-text`, so that no checkout changes its line ends."""
    path = Path(os.path.realpath(golden))
    is_kept, deciding_folder = _text_rule(path)
    if is_kept:
        return
    # The rules of a deeper folder win, so one that says otherwise has to be answered in its own file.
    folder = max(_case_folder(path), deciding_folder, key=lambda one: len(one.parts))
    if path.suffix in (".screen", ".golden"):
        pattern = f"*{path.suffix}"
    else:
        pattern = _pattern_for(path.relative_to(folder).as_posix())

    def missing() -> list[str]:
        return [] if _text_rule(path)[0] else [f"{pattern} -text"]

    _append(folder / ATTRIBUTES, GIT_RULES_COMMENT, missing)


def ignore_reports(folder: str, always: Sequence[str], asked_for: Iterable[str] = ()) -> None:
    """Have git ignore the harness's files in the reports folder, each by its name.

    `always` are the names that runs write unasked. The reports at the paths in `asked_for`, and the ignore file itself,
    are ignored only if the folder was the harness's alone: among a user's own files they may be meant for a commit.
    """
    root = Path(os.path.realpath(folder))
    file = root / IGNORE
    paths = (Path(os.path.realpath(path)) for path in asked_for)
    inside = [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]
    names = list(always)
    with contextlib.suppress(OSError):
        ours = {*always, *(name.split("/")[0] for name in inside), ".gitkeep"}
        if _IGNORES_ITSELF in _lines(file) or set(os.listdir(root)) <= ours:
            names = [IGNORE, *always, *inside]

    def missing() -> list[str]:
        # A rule that starts with "!" is the user's wish to commit the file.
        rules = [line.removeprefix("!") for line in _lines(file)]
        return [_pattern_for(name) for name in dict.fromkeys(names) if not any(_matches(one, name) for one in rules)]

    if missing():
        _append(file, "Written by runs of the harness.", missing)


def _case_folder(golden: Path) -> Path:
    """The folder of the case file. A named case has its golden one further down."""
    if any(os.path.exists(f"{golden.parent}{suffix}") for suffix in YAML_SUFFIXES):
        return golden.parent.parent
    return golden.parent


def _text_rule(golden: Path) -> tuple[bool, Path]:
    """Whether git leaves the file's bytes alone, and the folder whose rule decides that, or else the topmost one."""
    for folder in golden.parents:
        name = golden.relative_to(folder).as_posix()
        for pattern, *attributes in map(str.split, reversed(_lines(folder / ATTRIBUTES))):
            about_text = [one for one in attributes if re.fullmatch(r"[-!]?text(=.*)?|binary", one)]
            if about_text and _matches(pattern, name):
                return about_text[-1] in ("-text", "binary"), folder
        if os.path.lexists(folder / ".git"):
            break
    return False, Path(golden.anchor)


def _matches(pattern: str, name: str) -> bool:
    """Whether one of git's patterns names a path, which is given from the folder of the pattern's file."""
    if pattern.endswith("/"):
        return False
    if "/" not in pattern:
        return fnmatch.fnmatchcase(os.path.basename(name), pattern)
    pattern = "/" + pattern.removeprefix("/")
    if "**" in pattern:
        return any(fnmatch.fnmatchcase(f"/{name}", one) for one in (pattern, pattern.replace("/**/", "/")))
    return PurePosixPath("/", name).match(pattern)


def _pattern_for(name: str) -> str:
    """A pattern for one path. A wildcard stands for each character that would need quoting."""
    return "/" + re.sub(r'[\s*?\[\]\\"]', "?", name, flags=re.ASCII)


def _lines(file: Path) -> list[str]:
    """The rules in a file. git does not read one through a link."""
    if os.path.islink(file) or not os.path.isfile(file):
        return []
    try:
        lines = file.read_text("utf-8-sig", "surrogateescape").split("\n")
    except OSError:
        return []
    return [line.strip() for line in lines if line.strip() and not line.startswith("#")]


def _append(file: Path, comment: str, missing: Callable[[], list[str]]) -> None:
    """Add the rules that are still missing once the file is locked, since other workers may be adding the same."""
    if os.path.islink(file) or (os.path.exists(file) and not os.path.isfile(file)):
        return
    with contextlib.suppress(OSError), open(file, "a+b") as stream:
        # Some network drives have no locks.
        with contextlib.suppress(OSError):
            fcntl.flock(stream, fcntl.LOCK_EX)
        stream.seek(0)
        old = stream.read()
        lines = missing()
        # git cannot read UTF-16, and lines in another encoding would spoil such a file.
        if not lines or b"\0" in old:
            return
        if comment.encode() not in old:
            lines.insert(0, f"# {comment}")
        if old and not old.endswith(b"\n"):
            lines.insert(0, "")
        newline = "\r\n" if b"\r\n" in old else "\n"
        stream.write(os.fsencode(newline.join(lines) + newline))
