"""A failed case as plain lines of bounded size, for the formats that other tools read."""

from collections.abc import Iterator

from harness.model.results import CaseResult, RunResult
from harness.model.text import counted, visible
from harness.report.text.failure import details, next_commands
from harness.report.text.lines import plain

MAX_LINES = 200
MAX_WIDTH = 400


def clipped(text: str) -> str:
    return text if len(text) <= MAX_WIDTH else text[:MAX_WIDTH] + "..."


def source_file(case: CaseResult) -> str:
    return case.file or case.id.partition("::")[0]


def reasons(case: CaseResult) -> list[str]:
    return list(dict.fromkeys(visible(reason) for run in case.runs for reason in run.reasons))


def bare_account(run: RunResult) -> str:
    """What can be said of a failed run from the fixed fields of results.json alone."""
    place = f"; first difference at line {run.line}, column {run.column or 1}" if run.line else ""
    step = f", after step {run.step}" if run.step and run.line else ""
    return visible(f"under {run.implementation}: {', '.join(run.reasons) or 'failed'}{place}{step}")


def account(case: CaseResult, limit: int = MAX_LINES) -> list[str]:
    """The details and the commands. Each line is visible text, and a line of output has its number before it."""
    return next(shrinking_accounts(case, limit))


def shrinking_accounts(case: CaseResult, limit: int) -> Iterator[list[str]]:
    """The account with at most `limit` lines of details, and then with one fewer each time. All have the commands."""
    lines = (plain([line]).removeprefix("  ") for line in details(case))
    body = list(map(clipped, lines)) or [clipped(bare_account(run)) for run in case.runs if run.status == "failed"]
    commands = [f"{label}: {text}" for label, text in next_commands(case).items()]
    if len(body) <= limit:
        yield body + commands
    for kept in reversed(range(min(limit + 1, len(body)))):
        yield [*body[:kept], f"... {counted(len(body) - kept, 'more line')}", *commands]
