"""Finds out from /proc what every thread of a run is doing."""

import contextlib
import functools
import os
import signal
import struct
from collections.abc import Collection
from typing import NamedTuple

from harness.drive.program.system import delivery, proc
from harness.drive.program.system.calls import OPAQUE, BlockedCall
from harness.drive.program.system.processors import NAMES
from harness.drive.program.system.snapshot import Role, Thread, WaitKind
from harness.drive.program.system.types import Inspected

_DEV_TTY = os.makedev(5, 0)
_TERMINAL_MAJORS = (5, *range(136, 144))
_OWN_WAITS = (WaitKind.LOCK, WaitKind.PAUSE)
_MAX_KEPT_CALLS = 1000


def _is_about_to_run(thread: Thread) -> bool:
    return thread.state == "busy" or (thread.timeout is not None and thread.timeout < 0.1 and not thread.parked)


def _waits_endlessly(thread: Thread) -> bool:
    return thread.state == "blocked" and thread.timeout is None


class _Decoded(NamedTuple):
    """A call that a thread was seen in. An event loop comes back to the same few, and decoding them is slow."""

    thread: Thread
    call: BlockedCall


class ProcInspector:
    """Looks twice at each thread. One that is asleep both times, and has not run between, was asleep throughout.

    So there was an instant at which all such threads slept, and none can have woken another unseen.
    """

    def __init__(self, inspected: Inspected) -> None:
        self._root, adopter = inspected.root, inspected.adopter
        self._device, self._input_pipe = inspected.device, inspected.input_pipe
        self._others, self._server_sessions = inspected.others, inspected.server_sessions
        self._files = proc.ThreadFiles(inspected.root)
        self._own_children = os.open(f"/proc/{adopter}/task/{adopter}/children", os.O_RDONLY)
        self._sleepers: dict[int, Thread] = {}
        """Threads last seen in a wait that only they can change. That holds for as long as they have not run."""
        self._decoded: dict[tuple[int, bytes], _Decoded] = {}
        """By the thread and its line in /proc."""
        self._tids: dict[int, list[int]] = {}
        self._parents: dict[int, int] = {}
        self._inner_terminals: list[tuple[int, int]] = []
        """The processes that wait on some other terminal, as under `script` or ssh, each with its descriptor."""
        self._lone_reader: Thread | None = None
        """The program, if the last full look found it alone and in a plain `read` of its terminal."""
        self._known: list[Thread] = []
        """All the threads, as they were last seen in endless waits. Empty if one may have begun or ended since."""

    def close(self) -> None:
        os.close(self._own_children)
        self._files.close()

    def look(self) -> list[Thread]:
        self._known = []
        if self._lone_reader and (reader := self._still_reading_alone(self._lone_reader)):
            return [reader]
        threads = self._look_at_all()
        is_alone = len(threads) == 1 and threads[0].tid == self._root
        if not is_alone or threads[0].state != "busy":
            self._lone_reader = threads[0] if is_alone and threads[0].call_name == "read" else None
        return threads

    def look_again(self) -> list[Thread]:
        """Under the pin, a look follows each timer. This one reads no family tree, and little of who has not run."""
        known = self._known
        with contextlib.suppress(OSError, KeyError):
            if known and self._all_rest(known):
                return list(known)
        threads = self.look()
        is_plain = not self._inner_terminals and not self._server_sessions and self._files.has_quick_stamps
        self._known = list(threads) if is_plain and all(map(_waits_endlessly, threads)) else known
        return threads

    def _all_rest(self, threads: list[Thread]) -> bool:
        """Bring the threads up to date, and say whether all are in endless waits. Their files must be open."""
        stamp_files = [self._files.kept[thread.tid, "schedstat"] for thread in threads]
        stamps = [os.pread(file, 4096, 0) for file in stamp_files]
        self._inner_terminals = []
        for index, (thread, stamp) in enumerate(zip(threads, stamps, strict=True)):
            if stamp != thread.stamp or thread.waits_for not in _OWN_WAITS:
                seen = self._thread_with(thread.pid, thread.tid, stamp)
                if not _waits_endlessly(seen) or self._inner_terminals:
                    return False
                threads[index] = seen
        for thread in threads:
            if not os.pread(self._files.kept[thread.tid, "stat"], 4096, 0).rpartition(b")")[2].startswith(b" S"):
                return False
        return [os.pread(file, 4096, 0) for file in stamp_files] == stamps

    def _still_reading_alone(self, reader: Thread) -> Thread | None:
        """Most programs are one thread that reads line after line. This makes the same tests of it, and decodes less.

        Without it, a Hangman session takes the worker a fifth longer.
        """
        root = self._root
        with contextlib.suppress(OSError, IndexError, ValueError):
            stamp = self._files.stamp(root, root)
            number, descriptor, _ = self._files.read(root, root, "syscall").split(None, 2)
            if (
                reader.reading
                and NAMES.get(int(number)) == "read"
                and os.stat(f"/proc/{root}/fd/{int(descriptor, 16)}").st_rdev == self._device
                and not self._files.read(root, root, "children")
                and not self._adopted()
                and (fields := proc.stat_fields(self._files.read(root, root, "stat"), proc.THREADS))[proc.STATE] == b"S"
                and fields[proc.THREADS] == b"1"
                and self._files.stamp(root, root) == stamp
            ):
                return reader._replace(stamp=stamp)
        return None

    def _adopted(self) -> list[int]:
        children = map(int, proc.read_all(self._own_children).split())
        return [pid for pid in children if pid != self._root and pid not in self._others]

    def _look_at_all(self) -> list[Thread]:
        self._parents, self._inner_terminals = {}, []
        threads = self._tree([self._root])
        if threads and threads[0].state == "busy":
            return threads
        # Orphans are listed last, so that a process which loses its parent meanwhile is not missed.
        threads += self._tree(self._adopted())
        # A thread that is about to run would wake during the wait, and is judged by its silence anyway.
        if not delivery.finish(self._inner_terminals) and not any(map(_is_about_to_run, threads)):
            delivery.wait_behind()
        threads = [seen for thread in threads if (seen := self._confirmed(thread))]
        self._files.keep_those_of(thread.tid for thread in threads)
        readers = {thread.pid for thread in threads if thread.reading}
        # A role matters only for a process that may wake while another reads.
        waking = {t.pid for t in threads if t.state == "busy" or t.timeout is not None} - readers if readers else ()
        roles = {pid: self._role(pid, readers) for pid in waking}
        if self._server_sessions:
            roles |= {thread.pid: "server" for thread in threads if self._is_serving(thread.pid)}
        if not roles:
            return threads
        return [thread._replace(role=roles[thread.pid]) if thread.pid in roles else thread for thread in threads]

    def _is_serving(self, pid: int) -> bool:
        with contextlib.suppress(OSError):
            return os.getsid(self._ancestors(pid)[-1]) in self._server_sessions
        return False

    def _tree(self, pids: list[int]) -> list[Thread]:
        threads = []
        for pid in pids:
            for tid in self._tids.get(pid, (pid,)):
                thread = self._thread(pid, tid)
                if tid == self._root and thread.state == "busy":
                    return [thread]
                threads.append(thread)
                try:
                    children = self._files.read(pid, tid, "children")
                except OSError:
                    continue
                for child in children.split():
                    self._parents[int(child)] = pid
                    pids.append(int(child))
        return threads

    def _thread(self, pid: int, tid: int) -> Thread:
        try:
            stamp = self._files.stamp(pid, tid)
        except OSError:
            return Thread(pid, tid, "opaque")
        if (known := self._sleepers.get(tid)) and known.stamp == stamp:
            return known
        return self._thread_with(pid, tid, stamp)

    def _thread_with(self, pid: int, tid: int, stamp: bytes) -> Thread:
        try:
            line = self._files.read(pid, tid, "syscall")
            if line.startswith(b"running"):
                return Thread(pid, tid, "busy", stamp)
            if (decoded := self._decoded.get((tid, line))) and self._still_holds(decoded):
                return decoded.thread._replace(stamp=stamp)
            return self._decode(pid, tid, stamp, line)
        except (OSError, struct.error, IndexError, OverflowError):
            # It may not be inspected, or it has moved on or gone. The second look tells which.
            return Thread(pid, tid, "opaque", stamp)

    def _still_holds(self, decoded: _Decoded) -> bool:
        thread, call = decoded
        if call.watch_list is None:
            return True
        try:
            if self._files.read(thread.pid, thread.tid, f"fdinfo/{call.integer(0)}") != call.watch_list:
                return False
            return not call.links or all(os.readlink(path) == target for path, target in call.links.items())
        except OSError:
            return False

    def _decode(self, pid: int, tid: int, stamp: bytes, line: bytes) -> Thread:
        number, *words = line.split()
        name, arguments = NAMES.get(int(number), ""), [int(word, 16) for word in words]
        is_terminal, inner_terminals = functools.partial(self._is_terminal, pid), len(self._inner_terminals)
        call = BlockedCall(f"/proc/{pid}/task/{tid}", name, arguments, is_terminal, self._input_pipe)
        reading, timeout = call.awaited()
        thread = Thread(
            pid,
            tid,
            "opaque" if name in OPAQUE else "blocked",
            stamp,
            call.kind,
            reading,
            timeout,
            parked=call.kind is WaitKind.LOCK and timeout is not None and not self._is_main(pid, tid),
            sockets=tuple(call.sockets),
            call_name=name,
            is_enclosed=call.is_enclosed,
        )
        if call.is_repeatable and len(self._inner_terminals) == inner_terminals:
            if len(self._decoded) >= _MAX_KEPT_CALLS:
                self._decoded.clear()
            self._decoded[tid, line] = _Decoded(thread, call)
        return thread

    def _is_main(self, pid: int, tid: int) -> bool:
        """Java runs `main` on a second thread, the only one that keeps the launcher's name."""
        return tid == pid or self._files.read(pid, tid, "comm") == b"java\n"

    def _confirmed(self, thread: Thread) -> Thread | None:
        pid, tid = thread.pid, thread.tid
        try:
            fields = proc.stat_fields(self._files.read(pid, tid, "stat"), proc.THREADS)
            if int(fields[proc.THREADS]) != len(self._tids.get(pid, (pid,))):
                self._tids[pid] = sorted(map(int, os.listdir(f"/proc/{pid}/task")), key=lambda other: other != pid)
            elif thread.state != "busy" and self._files.stamp(pid, tid) == thread.stamp:
                if fields[proc.STATE] == b"S":
                    if thread.waits_for in _OWN_WAITS and thread.timeout is None:
                        self._sleepers[tid] = thread
                    return thread
                # A traced thread keeps the code of its stop until its tracer has heard of it, and then mostly goes on.
                if fields[proc.STATE] == b"T" or (fields[proc.STATE] == b"t" and not self._stop_code(pid, tid)):
                    return Thread(pid, tid, "stopped", thread.stamp)
                if fields[proc.STATE] == b"Z":
                    return None
        except (OSError, IndexError):
            self._tids.pop(pid, None)
            if tid == self._root:
                return None
        return Thread(pid, tid, "busy", thread.stamp)

    def _stop_code(self, pid: int, tid: int) -> int:
        return int(proc.stat_fields(self._files.read(pid, tid, "stat"), proc.STOP_CODE)[proc.STOP_CODE])

    def _is_terminal(self, pid: int, descriptor: int, device: int) -> bool:
        if device == self._device or (device == _DEV_TTY and self._number(pid, proc.TERMINAL) == self._device):
            return True
        if os.major(device) in _TERMINAL_MAJORS:
            self._inner_terminals.append((pid, descriptor))
        return False

    def _number(self, pid: int, field: int) -> int:
        return int(proc.stat_fields(self._files.read(pid, pid, "stat"))[field])

    def _ancestors(self, pid: int) -> list[int]:
        return [pid, *self._ancestors(self._parents[pid])] if pid in self._parents else [pid]

    def _role(self, pid: int, readers: Collection[int]) -> Role:
        involved = {ancestor for reader in readers for ancestor in self._ancestors(reader)}
        if pid in involved:
            return "involved"
        # A job is judged by the process at its top, since that outlives the commands that it runs.
        top = [ancestor for ancestor in self._ancestors(pid) if ancestor not in involved][-1]
        try:
            fields = proc.stat_fields(self._files.read(top, top, "stat"))
            terminal, ignored = int(fields[proc.TERMINAL]), int(fields[proc.IGNORED])
        except (OSError, IndexError):
            return "involved"
        # A shell gives a job started with "&" a group of its own or, without job control, has it ignore Ctrl-C.
        if terminal == self._device and (
            fields[proc.GROUP] != fields[proc.FOREGROUND] or ignored >> signal.SIGINT - 1 & 1
        ):
            return "background"
        if terminal not in (0, self._device) or proc.is_channel(top, 0) or proc.is_channel(top, 1):
            return "involved"
        return "loose" if terminal else "background"

    def is_fed(self, pid: int) -> bool:
        return proc.is_channel(self._ancestors(pid)[-1], 0)

    def may_have_alarm(self, pid: int) -> bool:
        with contextlib.suppress(OSError, IndexError):
            return bool(self._number(pid, proc.CAUGHT) >> signal.SIGALRM - 1 & 1 or proc.read(f"/proc/{pid}/timers"))
        return False

    def name(self, pid: int) -> str:
        with contextlib.suppress(OSError):
            return proc.read(f"/proc/{pid}/comm").decode(errors="replace").strip()
        return "a process"
