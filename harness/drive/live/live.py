"""A run that a person plays: their terminal is joined to the program's, and what they type is noted as steps."""

import contextlib
import itertools
import math
import os
import select
import termios
import time
import tty
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from harness.drive.capture.stream import Stream
from harness.drive.launch import launching
from harness.drive.launch.scratch import Scratch
from harness.drive.live.keyboard import Keyboard, cell_size_of, for_size
from harness.drive.live.keystrokes import StepWriter
from harness.drive.live.pacer import Pacer
from harness.drive.live.protocols import KEYSTROKE, Mouse, Press
from harness.drive.live.viewer import viewer_for
from harness.drive.program.connection import TICK, TooMuchOutput
from harness.drive.program.process import Start
from harness.drive.session import setup
from harness.drive.session.driver import capture_for
from harness.drive.session.failures import too_much_output
from harness.drive.session.parts import clock_for
from harness.drive.session.server import serving
from harness.drive.waiting import last_output
from harness.drive.waiting.observer import Observer
from harness.drive.waiting.readiness import rules
from harness.drive.waiting.readiness.types import Go
from harness.model.case import Case, Implementation
from harness.model.command import LaunchError
from harness.model.errors import HarnessError
from harness.model.escapes import undoing
from harness.model.screens import HEADER
from harness.model.steps import Step
from harness.model.timing import Timing
from harness.model.transcript import Timeline, Transcript

STOP = Press("\x1d", "ctrl-]")
"""It ends the recording of a program that has no end."""
HOLD = 1.0
"""How long a key typed ahead is held back for the program to ask for it."""
KEYBOARD, DISPLAY = 0, 1


class Recording(NamedTuple):
    steps: list[Step]
    timed_steps: list[Step] | None
    """Under `pin: system`, the same with the person's pauses."""
    seen: Transcript
    """The output, and in screen mode a frame before each keystroke. It has no exit if the user stopped it."""
    last_line: str = ""
    """If it was stopped while it did not read, its last line, which a replay must wait for."""
    prompts: Mapping[str, str] = {}  # A record's default, which nothing changes.
    """For the text of each secret, its prompt."""
    used_timers: bool = False
    """Under `pin: system`, a timer of the program's fired."""
    port: int = 0
    """$HARNESS_PORT, if there was a server."""


@contextlib.contextmanager
def restoring_terminal() -> Iterator[None]:
    saved = termios.tcgetattr(KEYBOARD)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(KEYBOARD, termios.TCSADRAIN, saved)


def record(case: Case) -> Recording | LaunchError:
    """Runs in a worker that has the user's terminal as its standard input and output.

    It plays the first implementation that has to be there, or else the first that is.
    """
    for implementation in sorted(case.implementations, key=lambda one: one.optional):
        try:
            return _record(case, implementation)
        except LaunchError as error:
            failure = error
            if not (error.absent and implementation.optional):
                break
    return failure


def _record(case: Case, implementation: Implementation) -> Recording:
    with Scratch(case, implementation) as scratch, restoring_terminal():
        scratch.make()
        with contextlib.ExitStack() as held:
            clock = held.enter_context(contextlib.closing(clock_for(case, scratch)))
            setup.run(case, implementation, scratch, clock, for_golden=True)
            command = launching.pinned_command(case, implementation, scratch, implementation.command)
            held.enter_context(serving(case, implementation, scratch, clock))
            recorder = _Recorder(case, clock.program(command), _pass_keys_through(case))
            held.callback(recorder.close)
            try:
                recording = recorder.follow()
            except TooMuchOutput:
                raise HarnessError(f"the program {too_much_output(case).text}") from None
        seen = recording.seen._replace(folders=tuple(scratch.names.items()))
        if case.mode == "screen":
            seen = _with_frames(seen, case, scratch)
        return recording._replace(seen=seen, port=scratch.port)


def _with_frames(seen: Transcript, case: Case, scratch: Scratch) -> Transcript:
    """Render the screen as it was at each of the marks, and at the end."""
    marks = []
    with contextlib.closing(capture_for(case._replace(steps=()), scratch)) as capture:
        for start, end in itertools.pairwise([0, *seen.marks]):
            capture.feed(seen.screen[start:end])
            marks.append(capture.checkpoint("after a key"))
        capture.feed(seen.screen[max(seen.marks, default=0) :])
        return seen._replace(screen=capture.transcript(), stream=seen.screen, header=HEADER, marks=tuple(marks))


def _pass_keys_through(case: Case) -> bytes:
    """Let every key reach the program's terminal as it is typed. Gives the user's erase character."""
    settings = termios.tcgetattr(KEYBOARD)
    settings[tty.IFLAG] &= ~(termios.ICRNL | termios.INLCR | termios.IGNCR | termios.IXON | termios.ISTRIP)
    settings[tty.LFLAG] &= ~(termios.ICANON | termios.ECHO | termios.ISIG | termios.IEXTEN)
    if case.mode == "screen":
        settings[tty.OFLAG] &= ~termios.OPOST
    settings[tty.CC][termios.VMIN], settings[tty.CC][termios.VTIME] = 1, 0
    termios.tcsetattr(KEYBOARD, termios.TCSADRAIN, settings)
    erase: bytes = settings[tty.CC][termios.VERASE]
    return erase


class _Recorder:
    def __init__(self, case: Case, start: Start, erase: bytes) -> None:
        self._viewer = viewer_for(case)
        self._keyboard = Keyboard(case.mode == "screen", lambda: cell_size_of(KEYBOARD))
        self._terminal = launching.on_terminal(case, start)
        self._connection = launching.connect(case._replace(timeout=math.inf), self._terminal, "auto", self._display)
        self._timing = Timing(case.settle)
        self._erase, self._size = erase, case.size
        observer = Observer(self._connection, Stream(), self._timing, None)
        self._pacer = Pacer(case, observer) if case.owns_clock else None
        self._timers_before = self._pacer.time.timers_fired if self._pacer else 0
        self._writer = StepWriter(secrets=case.echo)
        self._timed_writer = StepWriter(secrets=case.echo)
        """It gets the pauses too, which may part the keys of a line."""
        self._marks: list[int] = []
        """The length of the output at each keystroke."""
        self._output = bytearray()
        self._keys = b""
        self._held_since = 0.0
        self._answer_from = 0
        """Where the output since the last keystroke starts."""

    def _display(self, data: bytes) -> None:
        self._output += data
        self._viewer.feed(data)
        _show(self._keyboard.passing(data))

    def close(self) -> None:
        self._connection.close()
        self._viewer.close()
        _show(undoing(bytes(self._output)))
        if self._output and not self._output.endswith(b"\n"):
            _show(b"\n")

    def follow(self) -> Recording:
        while self._connection.is_running:
            found = KEYSTROKE.match(self._keys)
            has_caught_up = self._pacer is None or self._pacer.catch_up()
            if found and self._connection.is_running and self._is_due(found[0], has_caught_up):
                if self._keyboard.stroke(found[0]) == STOP:
                    self._note_pause()
                    return self._recording(self._last_line())
                self._keys = self._keys[found.end() :]
                self._deliver(found[0])
            elif found or self._connection.unsent:
                self._listen(TICK / 10)
            else:
                self._listen(TICK / 2 if self._pacer else None)
        if self._pacer:
            self._pacer.time.collect_last_output(self._terminal.hang_up)
        else:
            last_output.collect(self._connection, self._timing, self._terminal.hang_up)
        return self._recording()

    def _note_pause(self) -> None:
        if self._pacer:
            self._timed_writer.paused(self._pacer.lap(), self._terminal.modes())

    def _recording(self, last_line: str = "") -> Recording:
        output, view = bytes(self._output), self._viewer.view()
        steps = self._writer.steps(output[self._answer_from :], view)
        timed_steps = self._timed_writer.steps(output[self._answer_from :], view)
        status = self._terminal.process.status
        return Recording(
            steps,
            timed_steps if self._pacer else None,
            Transcript(output, marks=tuple(self._marks), exit=status, timeline=Timeline(output, ())),
            last_line,
            self._timed_writer.prompts | self._writer.prompts,
            bool(self._pacer and self._pacer.time.timers_fired > self._timers_before),
        )

    def _last_line(self) -> str:
        threads = self._connection.snapshot().threads
        if threads is None or any(thread.reading for thread in threads):
            return ""
        return self._output[self._answer_from :].strip().rpartition(b"\n")[2].decode(errors="ignore")

    def _listen(self, seconds: float | None) -> None:
        ending = self._terminal.process.descriptor
        watched = [fd for fd in (KEYBOARD, self._terminal.source, ending) if fd is not None]
        if KEYBOARD in select.select(watched, [], [], TICK if ending is None else seconds)[0]:
            self._held_since = self._held_since if self._keys else time.monotonic()
            if not (keys := os.read(KEYBOARD, 4096)):
                raise HarnessError("the terminal was closed")
            self._keys += keys
        self._connection.exchange(0)

    def _is_due(self, keystroke: bytes, has_caught_up: bool) -> bool:
        if self._keyboard.is_answer(keystroke) or time.monotonic() - self._held_since >= HOLD:
            return True
        snapshot = self._connection.snapshot()
        is_interrupt = keystroke == snapshot.modes.characters[termios.VINTR]
        if not has_caught_up or not isinstance(rules.for_keystroke(snapshot, is_interrupt), Go):
            return False
        # The program is taking keys, so the next one that was typed ahead can wait its turn as well.
        self._held_since = time.monotonic()
        return True

    def _deliver(self, keystroke: bytes) -> None:
        self._connection.drain()
        modes = self._terminal.modes()
        keystroke = modes.characters[termios.VERASE] if keystroke == self._erase else keystroke
        # No shell is there to bring a suspended program back.
        if keystroke == modes.characters[termios.VSUSP] and modes.flags & termios.ISIG:
            return
        act = self._keyboard.stroke(keystroke)
        is_answer = self._keyboard.is_answer(keystroke)
        if not self._keyboard.take(keystroke):
            return
        if is_answer:
            keystroke = for_size(keystroke, *self._size)
        if act and not (isinstance(act, Mouse) and act.event == "motion"):
            # A release belongs to the step of its press.
            if not (isinstance(act, Mouse) and act.event == "release"):
                self._note_pause()
            shown, view = bytes(self._output[self._answer_from :]), self._viewer.view()
            for writer in (self._writer, self._timed_writer):
                writer.typed(act, modes, shown, view)
            self._marks.append(len(self._output))
            self._answer_from = len(self._output)
        if keystroke in b"\r\n":
            self._held_since = time.monotonic()
        self._connection.note_input()
        self._connection.send(keystroke)


def _show(data: bytes) -> None:
    with contextlib.suppress(OSError):
        while data:
            select.select([], [DISPLAY], [])
            data = data[os.write(DISPLAY, data) :]
