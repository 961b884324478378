"""Runs one implementation of one case, and leaves nothing behind."""

import time
from collections.abc import Sequence

from harness.drive.environment import Environment, home_hints
from harness.drive.process import Command, Launcher, LaunchError, launch
from harness.drive.scratch import Scratch
from harness.drive.session import Ended, Session
from harness.drive.typist import Typist
from harness.model.case import Case, Implementation
from harness.model.policy import Policy
from harness.model.steps import Step
from harness.model.transcript import Problem, Transcript

NO_EMULATOR = "mode: screen needs the extra \"screen\"; run: pip install 'pyghostty>=0.1.3,<0.2'"
FALLBACK = "the system does not show when this program waits, so steps were typed at its prompt or after silence"


def drive(case: Case, implementation: Implementation, policy: Policy) -> Transcript:
    started = time.monotonic()
    with Scratch() as scratch:
        environment = Environment(case, scratch)
        steps = environment.steps()
        try:
            scratch.fill(case.files or ())
            transcript = _play(case, policy, steps, environment.command(implementation), scratch)
        except LaunchError as error:
            transcript = Transcript(problems=(Problem("launch", str(error)),), absent=error.absent)
    return transcript._replace(
        seconds=round(time.monotonic() - started, 4),
        ended=time.time(),
        folders=(("HARNESS_WORK", scratch.work), ("HARNESS_DIR", case.folder)),
        secrets=tuple(step.value for step in steps if step.kind == "secret"),
    )


def _play(case: Case, policy: Policy, steps: Sequence[Step], command: Command, scratch: Scratch) -> Transcript:
    notes = list(case.notes)
    launcher: Launcher = launch
    if case.pin:
        from harness.drive import pins

        command = pins.pinned(command, case, scratch.pin_log)
    if case.warm and not policy.cold:
        from harness.drive import warm

        stops = {("key", "ctrl-z"), ("signal", "SIGTSTP"), ("signal", "SIGTTIN"), ("signal", "SIGTTOU")}
        try:
            launcher = warm.launcher(command, case.mode != "pipe", scratch.home, not stops.isdisjoint(steps))
        except warm.NotWarmable as error:
            notes.append(f"warm has no effect, and the launch was cold: {error}")
    session = _start(case, policy, steps, command, launcher)
    status = None
    try:
        try:
            session.play(steps)
            status = session.process.status
        except Ended as ending:
            session.problems += ending.problems
        screen = session.screen()
    finally:
        session.close()
    if case.pin:
        notes += pins.notes(case, scratch.pin_log)
    if session.sync == "quiet" and policy.sync == "auto":
        notes.append(FALLBACK)
    outputs = scratch.outputs(case, session.problems)
    # The frames of a full screen do not hold all that was printed, and a secret must be in none of it.
    stream = bytes(session.output) if case.mode == "screen" else None
    return Transcript(
        screen=screen,
        stream=stream,
        marks=tuple(session.marks),
        unechoed=tuple(session.unechoed),
        seemed_ready=session.seemed_ready,
        exit=status,
        problems=tuple(session.problems),
        outputs=outputs,
        notes=tuple(notes),
        hints=home_hints(command, scratch.home, session.output) if status not in (None, case.exit) else (),
        sync=session.sync,
        warm=launcher is not launch,
        left_children=session.process.had_orphans,
    )


def _start(case: Case, policy: Policy, steps: Sequence[Step], command: Command, launcher: Launcher) -> Session:
    if case.mode == "pty":
        return Typist(case, policy, command, launcher)
    if case.mode == "pipe":
        from harness.drive.piped import PipeSession

        return PipeSession(case, policy, steps, command, launcher)
    try:
        from harness.drive.frames import ScreenTypist
    except (ImportError, OSError):
        raise LaunchError(NO_EMULATOR) from None
    return ScreenTypist(case, policy, command, launcher)
