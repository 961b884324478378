"""Finds what an output holds of this day and this machine, by its text alone."""

import contextlib
import os
import pwd
from collections.abc import Iterator
from datetime import UTC, date, datetime

from harness.compare import local_text, verdict
from harness.model.case import Case
from harness.model.text import decode, quoted
from harness.workflows.play import Played


def _texts(played: Played) -> list[str]:
    runs = played.transcripts.values() if played.case.has_golden else ()
    return [decode(content) for run in runs for content in verdict.contents(run).values()]


def _is_typed(case: Case, text: str) -> bool:
    return any(text in step.text for step in case.steps)


def names_and_dates(played: Played) -> Iterator[str]:
    """A phrase for each: today's date, the host's name or the user's. What the case itself types does not count."""
    host = os.uname().nodename
    names = dict.fromkeys((host, host.partition(".")[0]), "this host's name")
    with contextlib.suppress(KeyError):
        names[pwd.getpwuid(os.geteuid()).pw_name] = "your user name"
    for text in _texts(played):
        found = [(local_text.date_in(text, day), "today's date") for day in (datetime.now(UTC).date(), date.today())]
        found += [(local_text.name_in(text, name), what) for name, what in names.items()]
        yield from (f"{what}, {quoted(word)}" for word, what in found if word and not _is_typed(played.case, word))


def path_in_home(played: Played) -> str | None:
    """The first path in the output that leads into the user's home folder."""
    home = os.path.expanduser("~").rstrip("/")
    if not home:
        return None
    is_certain = local_text.is_personal(home) or "HOME" in played.case.pass_env
    paths = (path for text in _texts(played) for path in local_text.paths_in(text, home))
    real = (path for path in paths if is_certain or (path.rstrip("/") != home and os.path.lexists(path)))
    return next((path for path in real if not _is_typed(played.case, path)), None)
