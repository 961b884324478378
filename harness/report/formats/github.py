"""Workflow commands for GitHub Actions, which put each failure on its case's line."""

import os

from harness.model.results import CaseResult, same_changes
from harness.model.text import counted, visible
from harness.report.formats.account import account, clipped, source_file
from harness.report.overview import Overview
from harness.report.text.failure import headline

MAX_ERRORS = 10
"""GitHub shows this many errors of one step, and drops the rest without a word."""
MAX_LINES = 40

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(overview: Overview, folder: str) -> str:
    """`folder` leads from the root of the repository to the one that the ids are relative to."""
    lines = [_command("error", "\n".join(overview.gaps), title="Incomplete results")] if overview.gaps else []
    groups = same_changes(overview.results.failed)
    # Every distinct change gets its turn before any is shown twice.
    failed = [group[0] for group in groups] + [case for group in groups for case in group[1:]]
    room = MAX_ERRORS - len(lines)
    lines += [_error(case, folder) for case in failed[:room]]
    if failed[room:]:
        lines.append(_command("notice", f"{counted(len(failed) - room, 'more case')} failed; see the job's summary"))
    return "".join(lines)


def _error(case: CaseResult, folder: str) -> str:
    file = os.path.normpath(os.path.join(folder, source_file(case)))
    message = "\n".join([clipped(headline(case)), *account(case, MAX_LINES)])
    return _command("error", message, file=file, line=str(case.line), title=case.id)


def _command(name: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{key}={visible(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{name} {listed}".rstrip() + f"::{message.translate(_IN_MESSAGE)}\n"
