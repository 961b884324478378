"""Workflow commands for GitHub Actions, which put each failure on its case's line."""

import os

from harness.model.grouping import same_changes
from harness.model.results import CaseResult
from harness.model.text import counted, visible
from harness.report.formats.account import clipped, shrinking_accounts, source_file
from harness.report.overview import Overview
from harness.report.text.failure import headline

MAX_ERRORS = 10
"""GitHub shows this many errors of one step, and drops the rest without a word."""
MAX_LENGTH = 4096
"""GitHub's runner cuts a message after this many UTF-16 code units."""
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
    return _command("error", _message(case), file=file, line=str(case.line), title=case.id)


def _message(case: CaseResult) -> str:
    """The longest account that GitHub keeps whole, so that the commands at its end are not lost."""
    for lines in shrinking_accounts(case, MAX_LINES):
        message = "\n".join([clipped(headline(case)), *lines])
        if len(message.encode("utf-16-le")) // 2 <= MAX_LENGTH:
            break
    return message


def _command(name: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{key}={visible(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{name} {listed}".rstrip() + f"::{message.translate(_IN_MESSAGE)}\n"
