"""On a terminal, waits for the harness's turn: by the kernel's word, by a prompt, or by silence."""

import math
import re
import time
from typing import Literal

from harness.drive.process import Command, Launcher
from harness.drive.session import TICK, Ended, Session
from harness.drive.system.types import Thread
from harness.drive.terminal import Modes, Terminal
from harness.drive.waiting import LONG, Cue, State, Watch, ends_soon
from harness.model.case import Case
from harness.model.policy import Policy
from harness.model.text import counted, decode, quoted
from harness.model.transcript import Problem

Need = Literal["line", "reader", "nothing"]
"""What a step needs of the program: to be asking for a line; to be reading; or, for a signal, only to be at rest."""

START_UP_SETTLES = 8
"""Before a program has printed anything, silence more likely means that it is still starting."""
PROMPT_WINDOW = 4096
MOMENTS = {True: 0.0003, False: 0.03}
"""How long to expect more output before looking anyway, by whether the last prompt ended its line."""

_first_moments: dict[object, float] = {}
"""What suited the start of each program, the last time that this worker ran it."""


def _at_end(pattern: str) -> str:
    flags = re.match(r"(?:\(\?[aimsux]+\))*", pattern)
    assert flags
    # In verbose mode, a comment would swallow the closing bracket.
    return f"{flags[0]}(?:{pattern[flags.end() :]}{chr(10) if 'x' in flags[0] else ''})\\Z"


class TerminalSession(Session):
    def __init__(self, case: Case, policy: Policy, command: Command, launcher: Launcher) -> None:
        self.terminal = terminal = Terminal(case, command, launcher)
        super().__init__(case, policy, terminal.process_id, terminal.child_fd, terminal.child_fd, terminal.device)
        self.sync = "kernel" if self.inspector else "quiet"
        self.expects_prompt = True
        """The program has been given a whole line, so the case's prompt should follow."""
        self._watch = Watch(self.inspector, case.settle, policy.confirming) if self.inspector else None
        self.deadline += LONG * policy.confirming
        self._last_input = self.last_event
        self._prompt = None if case.prompt is None else _at_end(case.prompt)
        self._prompt_from = 0
        self._prompt_seen = (-1, False)
        self._state = State.UNKNOWN
        self._threads: list[Thread] = []
        self._modes: Modes | None = None
        self._final = False
        self.left_unread = 0
        """How many typed bytes the terminal still held at the exit."""
        self._moment = _first_moments.get(case.implementations, TICK / 2)

    def disconnect(self) -> None:
        self.terminal.close()

    def sent(self) -> None:
        self.search_from = self._prompt_from = len(self.output)
        self._prompt_seen = (-1, False)
        self.last_event = self._last_input = time.monotonic()

    def linger(self) -> None:
        if self.terminal.slave >= 0:
            self.left_unread = self.terminal.unread_bytes()
            self.outwait(self._helpers_are_done)
            self.terminal.release()
        super().linger()

    def _helpers_are_done(self) -> bool:
        """A filter such as tee gets to pass on all that it was given. A job that only sleeps is not waited for."""
        if self.inspector is None:
            return self.is_idle()
        fed = self.inspector.is_fed
        return not any(t.state == "busy" or (ends_soon(t) and fed(t.pid)) for t in self.inspector.look())

    def await_turn(self, cued: bool = False, need: Need = "reader") -> Modes | None:
        """Wait until it is time to act, with all output read. Gives the modes then, or None if the program ends first.

        `cued`: a wait step has just matched.
        """
        cue = modes = None
        while self.process.status is None and (cued or self._runs_on()):
            if cued or self._at_prompt():
                cue = cue or Cue(self.case.settle, patient=not cued or need == "line")
                rested = self.inspector is None or cue.has_rested(self.inspector.look(), len(self.output))
                if rested and (not self.drain() or cued or self._at_prompt()):
                    self.process.poll()
                    break
            elif self.is_waiting(need) and not self.drain():
                modes = self._modes if self._state is State.STUCK else None
                break
            self.pump(self.pause())
        if self._watch and self._last_input < self._watch.polling_since < math.inf and not cue:
            self._note_guess(self._watch.polling_since)
        self._moment = MOMENTS[self._expects_output()]
        if not self.marks:
            _first_moments[self.case.implementations] = self._moment
        return (modes or self.terminal.modes()) if self.process.status is None else None

    def _note_guess(self, polling_since: float) -> None:
        unprompted = self.expects_prompt and self._expects_output()
        if self.last_output > polling_since if self.policy.confirming else unprompted:
            self.seemed_ready = self.seemed_ready or len(self.marks) + 1

    def await_exit(self) -> None:
        """Wait for the program to end by itself, and fail it once it is plain that it wants more input."""
        self._final = True
        while self._runs_on():
            if self._wants_more() and not self.drain():
                raise Ended(self._needs_input())
            self.pump(self.pause())

    def _runs_on(self) -> bool:
        """Whether the program is still there, once a look at it is worth its cost.

        An unfinished line is likely a prompt. After anything else, more output is likely, and gets a moment to come.
        """
        until = time.monotonic() + 5 * TICK
        while self.process.status is None and self._expects_output():
            if not self.pump(self._moment) or self.last_event > until:
                break
        return self.process.status is None

    def _expects_output(self) -> bool:
        return len(self.output) == self._prompt_from or self.output.endswith(b"\n")

    def _at_prompt(self) -> bool:
        if self._prompt is None:
            return False
        if self._prompt_seen[0] != (length := len(self.output)):
            tail = decode(self.output[max(self._prompt_from, length - PROMPT_WINDOW) :])
            self._prompt_seen = length, self.search(self._prompt, tail) is not None
        return self._prompt_seen[1]

    def _is_running(self) -> bool:
        return self.inspector is not None and any(thread.state == "busy" for thread in self.inspector.look())

    def _look(self) -> State:
        """Unread input comes first: once it has gone, the program has at least been woken for it."""
        if self.unsent or self.terminal.has_unread_input():
            self.last_event = max(self.last_event, time.monotonic() - self.case.settle / 8)
            self._state = State.WORKING
        elif self.inspector is None or self._watch is None:
            self._state = State.UNKNOWN
        else:
            self._state = self._judge(self.inspector.look(), self._watch)
        return self._state

    def _judge(self, threads: list[Thread], watch: Watch) -> State:
        # Once the program itself has gone, nothing is typed to what it has left.
        if not threads or threads[0].pid != self.process.pid or (len(threads) == 1 and threads[0].state == "busy"):
            return State.WORKING
        self._threads = threads
        self._modes = modes = self.terminal.modes()
        if len(threads) == 1 and threads[0].reading and threads[0].call == "read" and modes.lines:
            return State.STUCK
        if (limit := modes.read_timeout) is not None:
            threads = [t._replace(timeout=limit) if t.reading and t.call.startswith("read") else t for t in threads]
        watch.catch_up(self._last_input, self.last_output)
        now = time.monotonic()
        return watch.state(threads, now, raw=not modes.lines and not modes.echo, time_left=self.deadline - now)

    def _silence(self) -> float:
        return time.monotonic() - self.last_event

    def is_waiting(self, need: Need = "reader") -> bool:
        state = self._look()
        if state is State.STUCK:
            return True
        if state is State.DORMANT and need == "nothing":
            return self._silence() >= self.case.settle
        if self._prompt is not None and self.expects_prompt:
            return state is State.WAITING and self._silence() >= LONG
        if state is State.WAITING:
            return True
        # A case with a prompt may be one whose program never blocks on the terminal, and a single key brings no prompt.
        if state is not State.UNKNOWN and (self._prompt is None or self.terminal.has_unread_input()):
            return False
        starting = not self.output and not self.marks
        if self._silence() < self.case.settle * (START_UP_SETTLES if starting else 1):
            return False
        self.sync = "quiet"
        self.deadline += self.case.settle
        return True

    def _wants_more(self) -> bool:
        state = self._look()
        if self.inspector and self._watch and state in (State.STUCK, State.WAITING):
            # An alarm is a timeout that the kernel does not show.
            readers = {thread.pid for thread in self._threads if thread.reading}
            certain = state is State.STUCK and not any(map(self.inspector.catches_alarm, readers))
            self._watch.catch_up(self._last_input, self.last_output)
            return certain or self._silence() >= self._watch.patience
        return self._silence() >= LONG and self._at_prompt() and (state is State.UNKNOWN or not self._is_running())

    def _needs_input(self, certainly: bool = True) -> Problem:
        used = f"its {counted(len(self.marks), 'step')}" if self.marks else "a case with no steps"
        advice = "add steps, or set end: eof or end: stop"
        if self.case.end == "eof":
            used, advice = "the end of its input", "add steps, or set end: stop"
        return Problem("needs-input", f"{'waits' if certainly else 'may be waiting'} for more after {used}; {advice}")

    def timed_out(self) -> tuple[Problem, ...]:
        if self._final and self._state in (State.WAITING, State.STUCK):
            return (self._needs_input(),)
        unseen = self._final and self._state is State.UNKNOWN and self._silence() >= self.case.settle
        return super().timed_out() + ((self._needs_input(certainly=False),) if unseen else ())

    def stalled(self) -> tuple[str, str]:
        if self._final:
            return super().stalled()
        awaited = self.case.turn(len(self.marks) + 1)
        if self.case.prompt is not None:
            return f"the prompt {quoted(self.case.prompt)} before {awaited}", "check the regex against the output"
        advice = "raise timeout if it is only slow; if it never rests on its terminal, add a wait step or set prompt"
        return f"the program to be ready for {awaited}", advice
