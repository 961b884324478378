"""Where a report may be written: never over a file of the user's, and straight into a stream or a device."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Mapping

from harness.files import write as replace
from harness.model.case import Case
from harness.model.errors import HarnessError, cause
from harness.model.paths import YAML_SUFFIXES, is_golden
from harness.model.text import visible

STDOUT, STDERR = 1, 2
HEAD_BYTES = 4096

# What each kind of report is called, and how it has begun in every release.
_KINDS = {
    "html": ("HTML report", rb"(?s)<!doctype html>.*<title>Transcripts (passed|failed|incomplete|skipped|not run): "),
    "junit": ("JUnit report", rb'<\?xml [^>]*>\s*<testsuites name="harness"'),
    "markdown": ("Markdown report", rb"## \S+ Transcripts (passed|failed|incomplete|skipped|not run): "),
    "tap": ("TAP report", rb"TAP version 13\r?\n1\.\.\d+\r?\n"),
    "cast": ("cast", rb'\{"version": 2, "width": \d+, "height": \d+, "title": '),
    "lcov": ("LCOV report", rb"SF:.*\nDA:"),
    "results": ("results file", rb'\{\s*"version":\s*\d+,\s*"(summary|cases)":'),
}


def require_free(kind: str, path: str, flag: str) -> None:
    """Raise unless the path holds nothing, or an earlier report of this kind."""
    if not _is_replaced(path):
        return
    _require_plain_name(path, flag)
    if not is_step_summary(path) and not is_free(kind, path):
        advice = "give another path, or delete the file first"
        raise _refusal(flag, path, f"is not an earlier {_KINDS[kind][0]}", advice)


def is_free(kind: str, path: str) -> bool:
    """Whether there is no file, an empty one, or an earlier report of this kind."""
    if not os.path.isfile(path):
        return True
    try:
        with open(path, "rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return False
    return not head or bool(re.match(_KINDS[kind][1], head.removeprefix(codecs.BOM_UTF8).lstrip()))


def holds_report(kind: str, path: str) -> bool:
    """Whether an earlier report of this kind is there, which a new one would replace."""
    is_file = _is_replaced(path) and os.path.isfile(path) and not is_step_summary(path)
    return is_file and os.path.getsize(path) > 0 and is_free(kind, path)


def _require_plain_name(path: str, flag: str) -> None:
    """Raise if writing there would make or replace something that is named as the files of a suite are."""
    for place in _places(path):
        if os.path.isdir(place):
            continue
        if is_golden(place.lower()):
            raise _refusal(flag, path, "is the place of a golden")
        if place.lower().endswith(YAML_SUFFIXES):
            raise _refusal(flag, path, "is the place of a case, program or seed file")


def require_unused(paths: Mapping[str, str], cases: Iterable[Case], near: Iterable[str]) -> None:
    """Raise if a case has its golden or its input at one of the paths, which are given by their flags.

    That goes for these cases, and for all others in the suites around the paths in `near`.
    """
    flags = {place.casefold(): flag for flag, path in paths.items() if _is_replaced(path) for place in _places(path)}
    if not flags:
        return
    # Late: PyYAML is slow to import, and `run` starts its worker first.
    from harness.load.survey import Survey

    for case in (*cases, *Survey(map(os.path.abspath, near)).cases):
        inputs = [*case.sources, *(fixture.source for fixture in case.files or () if fixture.source)]
        for role, files in (("a golden", case.all_goldens), ("an input", inputs)):
            for file in files:
                if flag := flags.get(os.path.realpath(file).casefold()):
                    raise _refusal(flag, paths[flag], f"is {role} of {case.id}")


def _places(path: str) -> Iterator[str]:
    """The path, what it leads to, and the folders that would be made for it."""
    yield os.path.abspath(path)
    place = os.path.realpath(path)
    yield place
    while not os.path.exists(place := os.path.dirname(place)):
        yield place


def _refusal(flag: str, path: str, why: str, advice: str = "give another path") -> HarnessError:
    return HarnessError(visible(f"{flag} would write {path}, which {why}; {advice}"))


def is_step_summary(path: str) -> bool:
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return bool(summary and os.path.realpath(summary) == os.path.realpath(path))


def stream(path: str) -> int | None:
    """The standard stream that a path names. It may lead to a regular file, which must then not be replaced."""
    if path == "-":
        return STDOUT
    if path == os.devnull:
        return None
    try:
        return next((fd for fd in (STDOUT, STDERR) if os.path.samestat(os.stat(path), os.fstat(fd))), None)
    except OSError:
        return None


def _is_replaced(path: str) -> bool:
    return stream(path) is None and (os.path.isfile(path) or not os.path.exists(path))


def write(path: str, content: bytes) -> None:
    if _is_replaced(path):
        replace({path: content}, durable=False)
        return
    descriptor = stream(path)
    try:
        with open(path if descriptor is None else os.dup(descriptor), "wb") as file:
            file.write(content)
    except BrokenPipeError:
        # The reader has had enough, as after `| head`. The status still has the verdict to give.
        pass
    except OSError as error:
        raise HarnessError(f"cannot write {visible(path)}: {cause(error)}") from None
