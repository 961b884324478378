"""A run in pipe mode, as with `program < input.txt 2>&1`."""

import contextlib
import fcntl
import itertools
import os
import termios
from collections.abc import Sequence

from harness.drive.process import Command, Launcher
from harness.drive.session import TICK, Session
from harness.model.case import Case
from harness.model.keys import KEYS
from harness.model.policy import Policy
from harness.model.steps import Step
from harness.model.text import encode
from harness.model.transcript import Problem


def _is_data(step: Step) -> bool:
    return step.kind not in ("wait", "signal")


def _data(step: Step) -> str:
    if step.kind == "key":
        return "\n" if step.value == "enter" else KEYS[step.value]
    return step.value if step.kind == "text" else step.value + "\n"


class PipeSession(Session):
    def __init__(self, case: Case, policy: Policy, steps: Sequence[Step], command: Command, launcher: Launcher) -> None:
        first = list(itertools.takewhile(_is_data, steps))
        self._sent = len(first)
        stdin, sink = os.pipe()
        source, stdout = os.pipe()
        os.set_blocking(sink, False)
        os.set_blocking(source, False)
        # What fits is there before the program starts, as with a file, so a program that peeks always finds it.
        data = memoryview(encode("".join(map(_data, first))))
        data = data[os.write(sink, data) :]
        if not data and len(first) == len(steps):
            os.close(sink)
            sink = -1
        try:
            super().__init__(case, policy, launcher(command, (stdin, stdout)), source, sink, None)
        except BaseException:
            _close(source, sink)
            raise
        finally:
            _close(stdin, stdout)
        self.unsent = data

    def play(self, steps: Sequence[Step]) -> None:
        for number, step in enumerate(steps[self._sent :], self._sent + 1):
            self._send_all()
            if step.kind == "wait":
                if not self.await_text(number, step):
                    return
            elif step.kind == "signal":
                self._signal(number, step, at_once=number > 1 and steps[number - 2].kind == "wait")
            else:
                self.unsent = memoryview(encode(_data(step)))
        self._send_all()
        _close(self.sink)
        self.sink = -1
        while self.process.status is None:
            self.pump(TICK if self.process.descriptor is not None else self.pause())
        self.linger()

    def _send_all(self) -> None:
        while self.unsent and self.process.status is None:
            self.pump(TICK)

    def _signal(self, number: int, step: Step, at_once: bool) -> None:
        while self.process.status is None and not at_once and (self._has_unread_input() or not self.is_idle()):
            self.pump(self.pause())
        if self.process.status is None:
            self.signal_group(self.process.pid, step.value)
        else:
            self.problems.append(Problem("unread-input", f"exited before step {number} ({step.label})"))

    def _has_unread_input(self) -> bool:
        with contextlib.suppress(OSError):
            return fcntl.ioctl(self.sink, termios.FIONREAD, bytes(4)) != bytes(4)
        return False

    def stalled(self) -> tuple[str, str]:
        if self.case.is_stopped:
            return "the program to exit", "end: stop has no effect on a pipe, so use a signal step or a terminal"
        return super().stalled()

    def disconnect(self) -> None:
        _close(self._source, self.sink)


def _close(*descriptors: int) -> None:
    for descriptor in descriptors:
        if descriptor >= 0:
            os.close(descriptor)
