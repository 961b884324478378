"""From one implementation of one case to a transcript. It only wires the parts together, and leaves nothing behind."""

import contextlib
import os
import time

from harness.drive.capture.stream import Stream
from harness.drive.capture.types import Capture
from harness.drive.launch import coverage, draws, launching, pins, secrets, warm
from harness.drive.launch.environment import Environment
from harness.drive.launch.environment_hints import environment_hints
from harness.drive.launch.outputs import collect
from harness.drive.launch.scratch import Scratch
from harness.drive.program import confined
from harness.drive.program.pipes import Pipes
from harness.drive.program.process import Launcher, Start, launch
from harness.drive.program.terminal import Terminal
from harness.drive.session import after, failures, setup
from harness.drive.session.clock import Clock
from harness.drive.session.parts import Parts, assemble, clock_for
from harness.drive.session.player import Player, Script
from harness.drive.session.senders import piped_in_advance
from harness.drive.session.server import Server, serving
from harness.drive.session.timeline import TimelineRecorder
from harness.drive.session.unechoed import unechoed_lines
from harness.drive.temporary import random_parts
from harness.drive.time_limit import LEAST_SEARCH_TIME
from harness.drive.waiting.observer import Observer
from harness.model.case import STDERR, Case, Implementation
from harness.model.command import CannotPin, CannotTrace, Command, LaunchError
from harness.model.policy import Policy
from harness.model.screens import HEADER
from harness.model.steps import Step, Wait
from harness.model.transcript import Problem, Transcript

NOT_WARM = "warm has no effect, and the launch was cold: {}"
FALLBACK = "the system does not show when this program waits, so steps were typed at its prompt or after silence"


def drive(case: Case, implementation: Implementation, policy: Policy) -> Transcript:
    """One run. A warm fork kills itself when it is about to differ from a cold launch, and is then replaced by one."""
    transcript = _drive_once(case, implementation, policy)
    if transcript.warm and transcript.exit == "SIGKILL":
        transcript = _drive_once(case, implementation, policy._replace(cold=True))
        if transcript.exit != "SIGKILL":
            warm.retire_last()
            transcript = transcript._replace(notes=(*transcript.notes, NOT_WARM.format(warm.USES_JOB)))
    return transcript


def _drive_once(case: Case, implementation: Implementation, policy: Policy) -> Transcript:
    """Make the folders, run all the commands in them, and clear up."""
    started = time.monotonic()
    with Scratch(case, implementation) as scratch:
        steps: list[Step] = []
        try:
            scratch.make(anew=policy.confirming)
            with contextlib.closing(clock_for(case, scratch, policy.confirming)) as clock:
                setup.run(case, implementation, scratch, clock, for_golden=policy.confirming)
                environment = Environment(case, implementation, scratch)
                steps += map(environment.step, case.steps)
                run = _Run(case, implementation, policy, scratch, clock, Script(steps, environment.step))
                transcript = run.transcript()
            if policy.coverage:
                transcript = coverage.with_lines(transcript, case, scratch)
        except LaunchError as error:
            transcript = _never_started(case, implementation, scratch, error)
        files_written = scratch.put_back()
    if transcript.has("build"):
        known = secrets.of_build(case, os.environ)
    else:
        known = secrets.of_run(case, steps or case.steps, os.environ)
    return transcript._replace(
        files_written=files_written,
        seconds=round(time.monotonic() - started, 4),
        ended=time.time(),
        folders=tuple(scratch.names.items()),
        secrets=known,
    )


def _never_started(case: Case, implementation: Implementation, scratch: Scratch, error: LaunchError) -> Transcript:
    if error.stage == "server":
        return Transcript(
            problems=(Problem("server", scratch.in_real_paths(str(error))),),
            hints=tuple(confined.hints(case.confined, error.output)),
            absent=error.absent and not implementation.build,
            server_output=error.output,
            lacked_server=True,
        )
    # A file that the implementation's own build should have made is not merely absent.
    is_unbuilt = error.stage == "launch" and implementation.build and "/" in implementation.command[0]
    return Transcript(
        error.output,
        problems=(Problem(error.stage, scratch.in_real_paths(str(error))),),
        hints=tuple(confined.hints(case.confined, error.output)) if error.stage == "setup" else (),
        absent=error.absent and not is_unbuilt,
        why_unpinned=error.why if isinstance(error, CannotPin) else None,
        cannot_trace=isinstance(error, CannotTrace),
    )


class _Run:
    """A run whose folders are made, and whose `setup` is done."""

    def __init__(
        self, case: Case, implementation: Implementation, policy: Policy, scratch: Scratch, clock: Clock, script: Script
    ) -> None:
        self._case, self._implementation, self._policy = case, implementation, policy
        self._scratch, self._clock, self._script = scratch, clock, script
        self._draw_log = draws.log_for(case, scratch.draw_log)

    def transcript(self) -> Transcript:
        """Run the server, the program and `after`."""
        case, implementation, scratch, clock = self._case, self._implementation, self._scratch, self._clock
        command = launching.pinned_command(case, implementation, scratch, implementation.command)
        # It gets the pins that the program has, and its lines are not measured.
        after_command = launching.pinned_command(case, implementation, scratch, case.after) if case.after else None
        if self._policy.coverage:
            command = coverage.measured(command, scratch)
        with serving(case, implementation, scratch, clock) as server:
            transcript = self._of_program(command, server)
            if after_command:
                transcript = after.checked(case, after_command, clock, transcript)
            if server:
                transcript = server.added_to(transcript)
        return transcript._replace(asked=clock.asked)

    def _of_program(self, command: Command, server: Server | None) -> Transcript:
        """Launch the program, warm or cold, play it, and collect what it left in its folder."""
        case, scratch = self._case, self._scratch
        notes = [*case.notes, *scratch.notes]
        if self._draw_log:
            command = self._draw_log.kept_by(command)
        launcher: Launcher = launch
        if case.warm and not self._policy.cold and not self._policy.coverage:
            try:
                launcher = launching.warm_launcher(case, self._script.steps, command, scratch)
            except warm.NotWarmable as error:
                notes.append(NOT_WARM.format(error))
        with contextlib.closing(capture_for(case, scratch)) as capture:
            transcript = self._played(*self._start(self._clock.program(command, launcher), capture, server))
        if server and not transcript.problems:
            server.finish_work()
        hints = list(transcript.hints)
        if transcript.exit not in (None, case.exit):
            hints = [*environment_hints(command, scratch.home, capture.printed), *hints]
        outputs, problems = collect(case, scratch.work)
        return transcript._replace(
            problems=(*transcript.problems, *problems),
            outputs=(*outputs, *transcript.outputs),
            notes=(*notes, *transcript.notes, *confined.notes(command)),
            hints=tuple(hints),
            warm=launcher is not launch,
            clock_note=pins.clock_note(case, scratch.pin_log),
        )

    def _start(self, start: Start, capture: Capture, server: Server | None) -> tuple[Parts, int]:
        """Start the program. Gives the parts that play it, and the number of steps that were in its pipe already."""
        case, steps = self._case, self._script.steps
        first: list[bytes] = []
        channel: Terminal | Pipes
        if case.mode == "pipe":
            first = piped_in_advance(steps, capture)
            channel = Pipes(b"".join(first), len(first) == len(steps), start, case.stderr == "separate")
        else:
            channel = launching.on_terminal(case, start)
        connection = launching.connect(case, channel, self._policy.sync, capture.feed)
        timing = self._policy.timing._replace(settle=case.settle)
        observer = Observer(connection, capture, timing, case.prompt, server=server.watch if server else None)
        return assemble(case, self._clock, channel, observer), len(first)

    def _played(self, parts: Parts, given: int) -> Transcript:
        """Play the steps after the first `given`. The transcript lacks what only the run's folders can tell."""
        case, policy, draw_log = self._case, self._policy, self._draw_log
        connection, capture = parts.observer.connection, parts.observer.capture
        player = Player(case, self._script, parts, policy.improviser, draw_log.count if draw_log else None)
        recorder = TimelineRecorder(parts.observer, parts.waiting.turns.clock) if policy.keeps_timeline else None
        with contextlib.closing(connection):
            player.play(given)
            if player.exited and isinstance(connection.channel, Terminal):
                capture.note_exit(connection.channel.changes_left())
            modes = [sent.modes for sent in player.sent if sent.modes]
            if not player.exited and isinstance(connection.channel, Terminal):
                modes.append(connection.channel.modes())
        views = (*player.views, capture.view(True)) if policy.improviser else ()
        screen = player.transcript()
        problems, advice = player.problems_and_hints()
        step_offsets = [] if case.mode == "pipe" else [sent.printed for sent in player.sent]
        transcript = Transcript(
            screen=screen,
            views=views,
            improvised=tuple(player.improvised),
            too_early=player.too_early,
            exit=connection.process.status if player.exited else None,
            problems=tuple(problems),
            outputs=((STDERR, bytes(connection.errors)),) if case.stderr == "separate" else (),
            hints=(*confined.hints(case.confined, capture.printed, connection.errors), *advice),
            timeline=recorder.timeline(step_offsets) if recorder else None,
            left_children=connection.process.had_orphans,
            used_timers=parts.waiting.used_timers(),
            draws=tuple(draw_log.counts) if draw_log else (),
        )
        if case.mode == "pipe":
            return transcript
        if case.mode == "screen":
            # The frames of a full screen do not hold all that was printed, and a secret must be in none of it.
            transcript = transcript._replace(header=HEADER, stream=bytes(capture.printed))
        return transcript._replace(
            marks=tuple(sent.offset for sent in player.sent),
            reads_keys=any(not one.lines for one in modes),
            unechoed=unechoed_lines(self._script.steps, player.sent, capture.printed, views),
            sync="quiet" if parts.observer.fell_back else "kernel",
            notes=(FALLBACK,) if parts.observer.fell_back and policy.sync == "auto" else (),
        )


def capture_for(case: Case, scratch: Scratch) -> Capture:
    if case.mode != "screen":
        return Stream(on_terminal=case.mode == "pty")
    try:
        # The emulator is an extra, and takes a third of a second to load.
        from harness.drive.capture.paths import Paths
        from harness.drive.capture.screen import Layout, Screen
    except (ImportError, OSError):
        raise LaunchError(failures.NO_EMULATOR) from None
    paths = Paths(scratch.names, [part for path in scratch.names for part in random_parts(path)])
    layout = Layout(
        case.mask, case.styles, case.names_frames, paths, max(case.timeout, LEAST_SEARCH_TIME), os.uname().nodename
    )
    return Screen(case.size, any(isinstance(step, Wait) for step in case.steps), layout)
