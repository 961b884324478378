"""A run's `server`: it is up before the program starts, and is ended when all else is over."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence

from harness.drive.launch import launching
from harness.drive.launch.scratch import Scratch
from harness.drive.program import listening
from harness.drive.program.connection import TICK
from harness.drive.program.process import NOT_IN_A_RUN, SERVER_SESSIONS, is_serving
from harness.drive.program.system import system
from harness.drive.program.system.snapshot import Thread
from harness.drive.program.system.types import Inspected
from harness.drive.session.clock import Clock
from harness.model.case import Case, Implementation
from harness.model.command import KEPT_OUTPUT, CannotPin, LaunchError
from harness.model.status import ending
from harness.model.text import quoted
from harness.model.timing import Timing
from harness.model.transcript import Problem, Transcript


@contextlib.contextmanager
def serving(case: Case, implementation: Implementation, scratch: Scratch, clock: Clock) -> Iterator["Server | None"]:
    """Gives the server once it listens and rests, or None if the case has none. Raises LaunchError."""
    if not implementation.server:
        yield None
        return
    with contextlib.closing(Server(case, implementation, scratch, clock)) as server:
        server.await_start()
        yield server


class Server:
    def __init__(self, case: Case, implementation: Implementation, scratch: Scratch, clock: Clock) -> None:
        self._case, self._name = case, quoted(" ".join(implementation.server))
        self._scratch = scratch
        self._command = launching.pinned_command(case, implementation, self._scratch, implementation.server)
        self._has_listened = False
        with contextlib.ExitStack() as files:
            # A file never fills up, as a pipe does. The input stays open, since some servers stop at its end.
            self._log = files.enter_context(open(self._scratch.work + ".server", "a+b", buffering=0))
            stdin, held_open = os.pipe()
            files.callback(os.close, stdin)
            files.callback(os.close, held_open)
            try:
                self._process = clock.beside(self._command, "server")((stdin, self._log.fileno()))
            except CannotPin:
                raise
            except LaunchError as error:
                raise LaunchError(str(error), error.absent, "server") from None
            self._files = files.pop_all()
        self.watch = clock.server_watch(Timing(case.settle))

    def await_start(self) -> None:
        until = time.monotonic() + self._case.timeout
        in_time = self._await_rest(until, starting=True) if system.inspects() else self._await_socket(until)
        if self._has_ended():
            text = f"{self._name} {ending(self._process.status)} before the program started"
        elif not in_time:
            state = "never came to rest" if self._has_listened else "did not listen on $HARNESS_PORT or any socket"
            text = f"{self._name} {state} within the timeout of {self._case.timeout:g} s"
        else:
            for pid in {self._process.pid, *system.children()} - NOT_IN_A_RUN:
                with contextlib.suppress(OSError):
                    SERVER_SESSIONS.add(os.getsid(pid))
            return
        raise LaunchError(text, False, "server", self._output())

    def finish_work(self) -> None:
        """Once a command has ended, let the server deal with the last that it was sent."""
        if system.inspects():
            self._await_rest(time.monotonic() + self._case.timeout)

    def added_to(self, transcript: Transcript) -> Transcript:
        """The transcript with the server's output, and with a problem if it has ended."""
        problems = transcript.problems
        if self._case.after and not problems:
            self.finish_work()
        if self._has_ended():
            how = "ended" if self._process.status in (None, 0) else ending(self._process.status)
            problems = (Problem("server", f"{self._name} {how} before the run was over"), *problems)
        return transcript._replace(problems=problems, server_output=self._output())

    def close(self) -> None:
        SERVER_SESSIONS.clear()
        self._process.end(self._files.close)

    def _await_rest(self, until: float, starting: bool = False) -> bool:
        # Here the server is the command in hand, so its threads are not held apart.
        inspector = system.inspector(Inspected(self._process.pid, os.getpid(), NOT_IN_A_RUN))
        assert inspector
        with contextlib.closing(inspector):
            return self.watch.await_rest(self._process, inspector, until, self._listens if starting else None)

    def _listens(self, threads: Sequence[Thread]) -> bool:
        self._has_listened = listening.is_shown({thread.pid for thread in threads}, self._scratch.port)
        return self._has_listened

    def _await_socket(self, until: float) -> bool:
        """Where the system does not show what processes do. The first process may have left a daemon."""
        scratch = self._scratch
        while not listening.is_found(scratch.port, {self._command.cwd, scratch.work, scratch.home, scratch.temporary}):
            if self._has_ended() or time.monotonic() >= until:
                return False
            time.sleep(TICK)
        time.sleep(self._case.settle)
        return True

    def _has_ended(self) -> bool:
        """A server whose first process ends with status 0 lives on in any daemon that it has left."""
        self._process.poll()
        if self._process.status != 0:
            return self._process.status is not None
        if not system.ADOPTS_ORPHANS:
            return False
        left = set(system.children()) - NOT_IN_A_RUN
        return not any(map(is_serving, left)) if SERVER_SESSIONS else not left

    def _output(self) -> bytes:
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), KEPT_OUTPUT, max(0, size - KEPT_OUTPUT))
