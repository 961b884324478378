"""What the fixtures give a Python test: a whole session, played as a case is, or a live child."""

import contextlib
import os
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pexpect
import pytest

from harness.drive.live.child import Child
from harness.drive.program.system import confinement
from harness.load import writing
from harness.load.suite import loaded
from harness.model.case import Case
from harness.model.errors import InvalidFiles
from harness.model.policy import Policy
from harness.model.status import Status
from harness.model.text import decode
from harness.report.text.failure import details, headline
from harness.report.text.lines import plain
from harness.workers.answers import Lost
from harness.workers.pool import Pool, Task
from harness.workflows.play import longest_seconds, no_goldens, play

LIVE_SETTINGS = {"program", "seed", "lang", "env", "pass_env", "echo", "size", "cwd", "files", "pin", "build", "setup"}
LIVE_SETTINGS |= {"timeout", "max_output", "prompt", "settle", "shared", "confined", "server", "now"}


class SessionResult(NamedTuple):
    screen: bytes
    """What a golden would hold."""
    exit: Status | None
    """None if `end: stop` ended the program."""
    outputs: dict[str, bytes]

    @property
    def text(self) -> str:
        return decode(self.screen)


def _value(given: Any) -> writing.Value:
    if isinstance(given, Mapping):
        return {str(key): _value(item) for key, item in given.items()}
    if isinstance(given, list | tuple):
        return [_value(item) for item in given]
    return given if isinstance(given, int | float) else os.fsdecode(given)


def _case(test_file: str, command: Any, settings: Mapping[str, Any]) -> Case:
    given = {key: _value(value) for key, value in {"command": command, **settings}.items() if value is not None}
    try:
        case, *more = loaded(test_file, writing.document(given))
    except InvalidFiles as error:
        raise ValueError("; ".join(fault.message for fault in error.faults)) from None
    if more:
        raise ValueError("a session has one seed and one language; use pytest.mark.parametrize for more")
    return case


def spawn(test_file: str, cleanup: contextlib.ExitStack, command: Any = None, **settings: Any) -> Child:
    if unfit := sorted(settings.keys() - LIVE_SETTINGS):
        raise ValueError(f"a live child takes no {unfit[0]}; its settings are {', '.join(sorted(LIVE_SETTINGS))}")
    case = _case(test_file, command, settings)
    if case.owns_clock:
        raise ValueError(
            "pin: system moves the clock between a case's steps, and a live child has none; use harness_session"
        )
    if case.confined and (shortfall := confinement.shortfall()):
        warnings.warn(shortfall, stacklevel=2)
    pool = cleanup.enter_context(Pool(1, fork=False))

    def in_worker(function: Callable[..., object], *arguments: object) -> object:
        if isinstance(value := pool.one(Task(function, arguments, longest_seconds([case]))), Lost):
            raise pexpect.ExceptionPexpect(value.why)
        return value

    cleanup.callback((child := Child(case, in_worker)).close)
    return child


def run_session(test_file: str, command: Any = None, **settings: Any) -> SessionResult:
    """Fails the test if the run has a fault of its own, or the implementations disagree."""
    __tracebackhide__ = True
    case = _case(test_file, command, settings)
    with Pool(1, fork=False) as pool:
        played = pool.one(Task(play, (case, Policy(cold=True), 1, no_goldens), longest_seconds([case])))
    if isinstance(played, Lost):
        pytest.fail(played.why)
    if played.result.status != "passed" and not played.result.acceptable:
        result = played.result.without_goldens()
        pytest.fail(f"{headline(result)}\n{plain(details(result))}")
    return SessionResult(played.transcript.screen, played.transcript.exit, dict(played.transcript.outputs))
