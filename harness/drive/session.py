"""What piped and terminal runs share: one loop that never blocks, with a deadline and a limit on output."""

import contextlib
import errno
import os
import re
import select
import signal
import time
from collections.abc import Callable, Sequence

from harness.drive.alarm import OutOfTime, time_limit
from harness.drive.process import SPARED, Process
from harness.drive.system import system
from harness.drive.waiting import activity, is_active
from harness.model.case import Case
from harness.model.policy import Policy
from harness.model.steps import Step
from harness.model.text import counted, decode, encode, quoted
from harness.model.transcript import Problem

LINGER = 1.75
"""How long what the program leaves behind may go on printing. It is no round figure, so no sleep ties with it."""
LOOK_BACK = 1 << 16
"""How far a regex may reach back into output that has been searched before."""
TICK = 0.01


class Ended(Exception):
    """The run is over before the program is."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__()
        self.problems = problems


class Session:
    """`source` gives the program's output, and `sink` takes its input."""

    def __init__(self, case: Case, policy: Policy, pid: int, source: int, sink: int, device: int | None) -> None:
        self.case = case
        self.policy = policy
        self.process = Process(pid)
        self.inspector = system.inspector(pid, device, SPARED) if policy.sync == "auto" else None
        self.output = bytearray()
        self.marks: list[int] = []
        self.unechoed: list[int] = []
        self.seemed_ready: int | None = None
        self.problems: list[Problem] = []
        self.sync: str | None = None
        self.last_event = self.last_output = time.monotonic()
        self.deadline = self.last_event + case.timeout
        self.unsent = memoryview(b"")
        self.search_from = 0
        self.sink = sink
        self._source = source
        # Like a read, a poll first has the kernel finish delivering what was printed. Finding nothing costs it less.
        poller = select.poll()
        poller.register(source, select.POLLIN)
        self._output_poll = poller.poll
        self.output_ended = False
        self._awaited: str | None = None
        self._linger_until: float | None = None

    def play(self, steps: Sequence[Step]) -> None:
        """Send the steps and see the program out. Raises Ended if the program does not get to exit by itself."""
        raise NotImplementedError

    def screen(self) -> bytes:
        return bytes(self.output)

    def disconnect(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self.process.end(self.disconnect)
        if self.inspector:
            self.inspector.close()

    def stalled(self) -> tuple[str, str]:
        """For a timeout: what the harness was waiting for, and what to try."""
        return "the program to exit", "raise timeout if it is only slow"

    def pump(self, seconds: float) -> bool:
        """Wait for output or the exit, for `seconds` at the most, and move bytes. False if the time ran out."""
        left = self.deadline - time.monotonic()
        if left <= 0:
            self.drain()
            raise Ended(*self.timed_out())
        ending = self.process.descriptor if self.process.status is None else None
        readable = [] if self.output_ended else [self._source]
        if ending is not None:
            readable.append(ending)
        # A worker closes the descriptors that it inherits, so these are low enough for select, whose timeout is finer
        # than poll's.
        ready, writable, _ = select.select(readable, [self.sink] if self.unsent else [], [], min(seconds, left))
        if writable:
            self.flush()
        if self._source in ready:
            self._read()
        if ending is None or ending in ready or (seconds >= TICK and not ready):
            self.process.poll()
        return bool(ready)

    def send(self, data: bytes) -> None:
        self.unsent = memoryview(bytes(self.unsent) + data if self.unsent else data)
        self.flush()

    def flush(self) -> None:
        try:
            self.unsent = self.unsent[os.write(self.sink, self.unsent[: 1 << 16]) :]
        except BlockingIOError:
            pass
        except OSError:
            self.unsent = memoryview(b"")

    def drain(self) -> bool:
        """Read all that has been printed, and say whether there was any."""
        before = len(self.output)
        # An endless printer must not keep the loop from its deadline.
        while self._output_poll(0) and self._read() and len(self.output) - before < 1 << 20:
            pass
        return len(self.output) > before

    def _read(self) -> bool:
        try:
            data = b"" if self.output_ended else os.read(self._source, 1 << 16)
        except BlockingIOError:
            return False
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            data = b""
        if data:
            self.heard(data)
        self.output_ended = not data
        return bool(data)

    def heard(self, data: bytes) -> None:
        self.output += data
        self.last_event = self.last_output = time.monotonic()
        if len(self.output) > self.case.max_output:
            del self.output[self.case.max_output :]
            limit = counted(self.case.max_output, "byte")
            raise Ended(Problem("output-limit", f"printed more than {limit}; raise max_output if that is right"))

    def pause(self) -> float:
        """How long to wait before the next look: short just after an event, when the next is most likely."""
        return min(TICK, max(0.0001, time.monotonic() - self.last_event))

    def search(self, pattern: str, text: str) -> re.Match[str] | None:
        try:
            with time_limit(self.deadline - time.monotonic()):
                return re.search(pattern, text, re.MULTILINE)
        except re.error as error:
            raise Ended(
                Problem("aborted", f"with its variables replaced, {quoted(pattern)} is no regex: {error}")
            ) from None
        except OutOfTime:
            message = (
                f"the regex {quoted(pattern)} used up the timeout; simplify it, such as by removing nested repeats"
            )
            raise Ended(Problem("timeout", message)) from None

    def shows(self, pattern: str, searched: int) -> bool:
        """Whether the output since the last step matches, given that its first `searched` bytes did not.

        If so, the next search starts after the match.
        """
        if len(self.output) == searched:
            return False
        text = decode(self.output[max(self.search_from, searched - LOOK_BACK) :])
        if found := self.search(pattern, text):
            self.search_from = len(self.output) - len(encode(text[found.end() :]))
        return found is not None

    def await_text(self, number: int, step: Step) -> bool:
        """Carry out a wait step. If the program ends without a match, that is a problem, and this gives False."""
        self._awaited = f"the output to match step {number} ({step.label})"
        searched = -1
        while self.process.status is None:
            length = len(self.output)
            if self.shows(step.value, searched):
                break
            searched = length
            self.pump(TICK)
        else:
            self.linger()
            if not self.shows(step.value, searched):
                self.problems.append(Problem("unread-input", f"exited while the case waited for {self._awaited}"))
                return False
        self._awaited = None
        return True

    def is_idle(self) -> bool:
        """Whether nothing is running or about to wake; where that cannot be seen, whether all has been silent."""
        if self.inspector:
            return not any(map(is_active, self.inspector.look()))
        return time.monotonic() - self.last_event >= self.case.settle

    def linger(self) -> None:
        """After the exit, take the rest of the output, and what the program's children still print."""
        while self.drain() and not self.process.left_others():
            pass
        self.outwait(self.is_idle)
        self.drain()

    def outwait(self, done: Callable[[], bool]) -> None:
        """Take output from what the program has left running, until `done` or the time for that is up."""
        self.unsent = memoryview(b"")
        if self._linger_until is None:
            self.last_event = time.monotonic()
            self._linger_until = self.last_event + LINGER
            self.deadline = max(self.deadline, self._linger_until + 1)
        while not self.output_ended and self.process.left_others() and time.monotonic() < self._linger_until:
            if done() and not self.drain():
                break
            self.pump(self.pause())

    def signal_group(self, group: int, name: str) -> None:
        if group > 1:
            with contextlib.suppress(OSError):
                os.killpg(group, signal.Signals[name])

    def timed_out(self) -> tuple[Problem, ...]:
        awaited, advice = (self._awaited, "check the regex against the output") if self._awaited else self.stalled()
        doing = f"; {activity(self.inspector, self.inspector.look())}" if self.inspector else ""
        return (Problem("timeout", f"timed out after {self.case.timeout:g} s waiting for {awaited}{doing}; {advice}"),)
