"""The text of an uncaught error or a warning. It names only EML lines, so it is the same under both back ends."""

from __future__ import annotations

import sys
from itertools import groupby

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from harness.eml.runtime.contract import BackEnd, Site

_TOO_DEEP = "RecursionError: maximum recursion depth exceeded"
# What CPython 3.14 says when the C stack runs out. A size follows, which changes from run to run.
_STACK_FULL = "RecursionError: Stack overflow (used "
_REPEATS_SHOWN = 3
_WAITING_CALLS = ("input(", "sleep(", ".read")


def complain(text: str) -> None:
    """Write to stderr after all that was printed, so that one pipe for both streams keeps the order."""
    for stream, addition in ((sys.stdout, ""), (sys.stderr, text)):
        try:
            if addition:
                stream.write(addition)
            stream.flush()
        except Exception:
            # The program may have closed or replaced the stream.
            continue


def crash(back_end: BackEnd, error: BaseException) -> str:
    """The error after those that led to it, oldest first."""
    sections = [_section(back_end, error)]
    seen = {id(error)}
    while True:
        if error.__cause__ is not None:
            error, link = error.__cause__, "That error caused another:"
        elif error.__context__ is not None and not error.__suppress_context__:
            error, link = error.__context__, "While that error was being handled, another occurred:"
        else:
            break
        if id(error) in seen:
            break
        seen.add(id(error))
        sections.append(f"{_section(back_end, error)}\n{link}\n\n")
    return "".join(reversed(sections))


def warning(back_end: BackEnd, frame: FrameType | None, category: type[Warning], message: object) -> str:
    while frame:
        if found := back_end.locate(frame, frame.f_lineno):
            source, pos, _ = found[1]
            number, _, line = source.locate(pos)
            return f"{source.path}:{number}: {category.__name__}: {message}\n  {line.strip()}\n"
        frame = frame.f_back
    return f"{category.__name__}: {message}\n"


def _sites(back_end: BackEnd, error: BaseException) -> list[Site]:
    """The innermost statement of each call that the error passed through."""
    sites: list[Site] = []
    previous = None
    entry = error.__traceback__
    while entry:
        if found := back_end.locate(entry.tb_frame, entry.tb_lineno):
            if found[0] is previous:
                sites.pop()
            previous = found[0]
            sites.append(found[1])
        entry = entry.tb_next
    return sites


def _section(back_end: BackEnd, error: BaseException) -> str:
    sites = _sites(back_end, error)
    summary = _summary(error)
    footer = []
    if isinstance(error, KeyboardInterrupt) and sites:
        # Unless the program was waiting, where an interrupt lands is an accident of timing.
        source, pos, _ = sites[-1]
        if not any(call in source.locate(pos)[2] for call in _WAITING_CALLS):
            sites = []
    elif summary.startswith((_TOO_DEEP, _STACK_FULL)):
        # Which operation meets the limit first, and so the end of the message, depends on CPython's optimiser.
        summary = _TOO_DEEP
        seen = set()
        for index, site in enumerate(sites):
            if site in seen:
                sites, footer = sites[:index], ["  [and so on, until the limit]"]
                break
            seen.add(site)
    header = ["Uncaught error (most recent call last):"] if sites else []
    return "\n".join([*header, *_lines(sites), *footer, summary]) + "\n"


def _lines(sites: list[Site]) -> list[str]:
    lines = []
    for (source, pos, scope), run in groupby(sites):
        number, _, line = source.locate(pos)
        count = len(list(run))
        lines += [f"  {source.path}:{number}: in {scope}", f"    {line.strip()}"] * min(count, _REPEATS_SHOWN)
        if count > _REPEATS_SHOWN:
            lines.append(f"  [that call {count - _REPEATS_SHOWN} more times]")
    return lines


def _summary(error: BaseException) -> str:
    kind = type(error)
    name = kind.__qualname__
    if kind.__module__ not in ("builtins", "__main__"):
        name = f"{kind.__module__}.{name}"
    try:
        message = str(error)
    except Exception:
        message = "<exception str() failed>"
    notes = getattr(error, "__notes__", None)
    return "\n".join([f"{name}: {message}" if message else name, *map(str, notes if isinstance(notes, list) else ())])
