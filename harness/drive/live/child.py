"""A live `pexpect.spawn` for a Python test, which can wait until its program wants input.

The test holds the terminal. A worker is the program's parent, since only a worker can end all that a program starts.
"""

import contextlib
import io
import os
import select
import signal
import time
from collections.abc import Callable
from typing import Any

import pexpect

from harness.drive.capture.stream import Stream
from harness.drive.live import child_worker
from harness.drive.program.connection import TICK, Connection, TimedOut, TooMuchOutput
from harness.drive.program.process import Process
from harness.drive.program.system import system
from harness.drive.program.system.types import Inspected
from harness.drive.program.terminal import Settings, Terminal
from harness.drive.session import failures
from harness.drive.session.activity import activity_of
from harness.drive.waiting.observer import Observer
from harness.drive.waiting.readiness.history import History
from harness.drive.waiting.readiness.types import Turn
from harness.drive.waiting.real_time import RealTime
from harness.model.case import Case
from harness.model.timing import Timing

InWorker = Callable[..., Any]
"""Calls a function with its arguments in the worker."""
GRACE = 0.1
"""How long a program has to end after a hang-up or a signal, as under pexpect."""


class _Hosted(Process):
    def __init__(self, case: Case, terminal: str, in_worker: InWorker) -> None:
        self.started: child_worker.Started = in_worker(child_worker.start, case, terminal)
        super().__init__(self.started.pid)
        self._in_worker = in_worker

    def poll(self) -> None:
        if self.status is None:
            self.status = self._in_worker(child_worker.status)

    def wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        self.poll()
        while self.status is None and time.monotonic() < until:
            time.sleep(TICK / 10)
            self.poll()

    def end(self, close: Callable[[], None]) -> None:
        close()
        self.poll()
        if self.status is None:
            with contextlib.suppress(OSError):
                os.killpg(self.pid, signal.SIGHUP)
            self.wait(GRACE)
        self._in_worker(child_worker.end)
        self.status = "SIGKILL" if self.status is None else self.status
        if self.descriptor is not None:
            os.close(self.descriptor)


class Child(Terminal):
    process: _Hosted

    def __init__(self, case: Case, in_worker: InWorker) -> None:
        super().__init__(Settings(case.size, case.echo, crlf=True), lambda path: _Hosted(case, path, in_worker))
        self._case, self.timeout, self.delayafterterminate = case, case.timeout, GRACE
        self.command, self.args = case.implementations[0].command[0], list(case.implementations[0].command)
        self.name = f"<{' '.join(self.args)}>"
        # As under pexpect, a send is whole, and the output ends when the program closes the terminal.
        os.set_blocking(self.child_fd, True)
        os.close(self.slave)
        self.slave = -1

    def wait_for_input(self, timeout: float | None = -1) -> bytes:
        """Wait until the program wants input, and take what it has printed that no `expect` has taken.

        Raises pexpect.EOF if it ends first, and pexpect.TIMEOUT if it does neither. `expect` then gets the output.
        """
        seconds = self.timeout if timeout == -1 else timeout
        capture, history = Stream(), History(Timing(self._case.settle))
        # After an `expect` that timed out, `buffer` holds only the end of what is unmatched.
        capture.feed(self._before.getvalue())
        started = self.process.started
        inspector = system.inspector(
            Inspected(started.pid, started.worker, server_sessions=started.server_sessions, device=self.device)
        )
        connection = Connection(
            self, inspector, capture.feed, float("inf") if seconds is None else seconds, self._case.max_output
        )
        observer = Observer(
            connection, capture, history.timing, self._case.prompt, bounds_regexes=False, server=started.server
        )
        try:
            is_waiting = RealTime(observer, history).await_turn(Turn("line"))
            connection.drain()
        except TimedOut:
            doing = f"; {activity_of(connection, history.timing)}" if inspector else ""
            raise pexpect.TIMEOUT(f"the program did not wait for input{doing}\n{self}") from None
        except TooMuchOutput:
            raise pexpect.ExceptionPexpect(f"the program {failures.too_much_output(self._case).text}") from None
        finally:
            self.before = capture.transcript()
            self._keep(self.before)
            if inspector:
                inspector.close()
        if not is_waiting:
            raise pexpect.EOF(f"the program ended, and did not wait for input\n{self}")
        self._keep(b"")
        return capture.transcript()

    def _keep(self, output: bytes) -> None:
        """pexpect holds what it has not matched in two buffers, and its setter fills only one."""
        self.buffer = output
        self._before = io.BytesIO()
        self._before.write(output)

    def has_unread_input(self) -> bool:
        with contextlib.suppress(OSError), open(os.open(self.path, os.O_RDONLY | os.O_NOCTTY), "rb", 0) as slave:
            poller = select.poll()
            poller.register(slave, select.POLLIN)
            return any(events & select.POLLIN for _, events in poller.poll(0))
        return False

    def isalive(self) -> bool:
        is_alive = super().isalive()
        self._note_status()
        return is_alive

    def wait(self) -> int:
        self.process.wait(float("inf"))
        self._note_status()
        return self.exitstatus  # type: ignore[return-value]  # None after a signal, as under pexpect.

    def close(self, force: bool = True) -> None:
        super().close()
        self._note_status()

    def _note_status(self) -> None:
        if isinstance(status := self.process.status, int):
            self.exitstatus, self.status = status, status << 8
        elif status is not None:
            self.signalstatus = self.status = int(getattr(signal, status, None) or status.split()[-1])
        self.terminated = status is not None
