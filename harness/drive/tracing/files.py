"""Answers the calls that name a file: shows program times in the run's own folders, and notes what changes there."""

import contextlib
import os
import stat
import struct

from harness.drive.tracing import machine
from harness.drive.tracing.call import Handler, TracedCall
from harness.drive.tracing.file_times import Times
from harness.drive.tracing.world import SECOND

_WORKING_FOLDER, _NO_FOLLOW = -100, 0x100
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_NOW, _OMIT = (1 << 30) - 1, (1 << 30) - 2
_FOLDER_SIZE, _FOLDER_BLOCKS = 4096, 8
"""File systems differ in these."""
_SIZE_IN_STAT, _BLOCKS_IN_STAT, _SIZE_IN_STATX, _TIMES_IN_STATX = 48, 64, 40, 64
"""x86-64 and arm64 lay out the start of a `struct stat` differently, and agree from the size on."""
_ENTROPY_DEVICES = (b"/dev/urandom", b"/dev/random")

Name = tuple[int | None, int | None]
"""The arguments by which a call names a file: that of a descriptor, and that of a path which starts from it."""


def _path(call: TracedCall, name: Name) -> bytes:
    """The whole path, with the links that the program put in it. Empty if the descriptor is a bad one."""
    descriptor, text = name
    path = call.read_text(call.argument(text)) if text is not None and call.argument(text) else b""
    if path.startswith(b"/"):
        return path
    number = _WORKING_FOLDER if descriptor is None else call.integer(descriptor)
    start = _opened(call, number)
    return start + b"/" + path if start and path else start


def _opened(call: TracedCall, descriptor: int) -> bytes:
    link = b"cwd" if descriptor == _WORKING_FOLDER else b"fd/%d" % descriptor
    try:
        return os.readlink(b"/proc/%d/%s" % (call.thread.tid, link))
    except OSError:
        return b""


def _own(call: TracedCall, path: bytes, follows: bool = True) -> bytes | None:
    """The path without links, if a file is there and lies in the run's own folders."""
    if not call.world.file_times.owns(path):
        return None
    try:
        descriptor = os.open(path, os.O_PATH if follows else os.O_PATH | os.O_NOFOLLOW)
    except OSError:
        return None
    try:
        real = os.readlink(b"/proc/self/fd/%d" % descriptor)
    finally:
        os.close(descriptor)
    return real if call.world.file_times.owns(real) else None


def _follows(call: TracedCall, flags: int | None) -> bool:
    return call.name != "lstat" and (flags is None or not call.integer(flags) & _NO_FOLLOW)


def _packed(*times: int) -> bytes:
    return b"".join(struct.pack("qq", *divmod(time, SECOND)) for time in times)


def _show(call: TracedCall, address: int, status: os.stat_result, times: Times) -> None:
    is_folder = stat.S_ISDIR(status.st_mode)
    if call.name == "statx":
        born = min(times.modified, times.changed)
        call.write(address + _TIMES_IN_STATX, _packed(times.accessed, born, times.changed, times.modified))
        if is_folder:
            call.write(address + _SIZE_IN_STATX, struct.pack("qq", _FOLDER_SIZE, _FOLDER_BLOCKS))
    else:
        call.write(address + _BLOCKS_IN_STAT + 8, _packed(*times))
        if is_folder:
            call.write(address + _SIZE_IN_STAT, struct.pack("q", _FOLDER_SIZE))
            call.write(address + _BLOCKS_IN_STAT, struct.pack("q", _FOLDER_BLOCKS))
    seen = times.changed
    if call.world.file_times.last_writer not in (None, call.thread.process.pid):
        # `ls -l` takes a file of this very nanosecond for one from the future.
        seen += 1
    call.world.keep_clock_past(call.thread.process, seen)


def _stat(name: Name, buffer: int, flags: int | None = None) -> Handler:
    def handle(call: TracedCall) -> None:
        path, times = _path(call, name), call.world.file_times
        is_builder = call.thread.process.is_builder
        if not is_builder and not times.owns(path):
            return

        def finish(call: TracedCall) -> None:
            if call.result != 0:
                return
            if is_builder:
                found = os.stat(path, follow_symlinks=_follows(call, flags))
                if aged := times.with_real_age(found):
                    _show(call, call.argument(buffer), found, aged)
                    return
            if path.endswith(b" (deleted)") and name[0] is not None:
                real, status = path, call.file(call.integer(name[0]))
            else:
                real = _own(call, path, _follows(call, flags)) or b""
                status = os.lstat(real) if real else None
            if status:
                _show(call, call.argument(buffer), status, times.shown(real, status))

        call.at_exit(finish)

    return handle


def _open(name: tuple[int | None, int], flags_in: int | None) -> Handler:
    def handle(call: TracedCall) -> None:
        flags = os.O_CREAT | os.O_TRUNC if flags_in is None else call.integer(flags_in)
        if flags & _WRITES:
            _open_to_write(call, _path(call, name), flags)
            return
        path = call.read_text(call.argument(name[1]))
        if path in _ENTROPY_DEVICES:
            call.thread.entropy.open_device()
        elif path.startswith(machine.FOLDERS):
            machine.open_stand_in(call, name[1], path)

    return handle


def _open_to_write(call: TracedCall, path: bytes, flags: int) -> None:
    times = call.world.file_times
    if not times.owns(path):
        return
    times.before_change(call.thread.process.pid)
    is_new = not os.path.exists(path)

    def finish(call: TracedCall) -> None:
        if call.result < 0 or not times.owns(real := _opened(call, call.result)):
            return
        if is_new:
            times.has_changed(os.path.dirname(real))
        if is_new or flags & os.O_TRUNC:
            times.has_changed(real)
        elif flags & os.O_APPEND:
            times.may_change(real)
        else:
            times.may_change_in_place(real)

    call.at_exit(finish)


def _change_entries(*names: Name, makes_file: bool = False) -> Handler:
    """For a call that adds a name to a folder, or takes one out."""

    def handle(call: TracedCall) -> None:
        times = call.world.file_times
        paths = [path.rstrip(b"/") for name in names if times.owns(path := _path(call, name))]
        if not paths:
            return
        times.before_change(call.thread.process.pid)
        if len(names) > 1:
            # After a move, the paths that are noted would lead nowhere.
            times.look()
        folders = [_own(call, os.path.dirname(path)) for path in paths]

        def finish(call: TracedCall) -> None:
            if call.result != 0:
                return
            for folder in filter(None, folders):
                times.has_changed(folder)
            if real := _own(call, paths[-1], follows=False):
                (times.has_changed if makes_file else times.may_change)(real)

        call.at_exit(finish)

    return handle


def _truncate(call: TracedCall) -> None:
    if real := _own(call, _path(call, (None, 0))):
        call.world.file_times.before_change(call.thread.process.pid)
        call.at_exit(lambda call: call.world.file_times.may_change(real))


def _times_given(call: TracedCall, address: int, now: int, old: Times) -> Times:
    if not address:
        return Times(now, now, now)
    if call.name == "utime":
        accessed, modified = struct.unpack("qq", call.read(address, 16))
        return Times(accessed * SECOND, modified * SECOND, now)
    unit = 1 if call.name == "utimensat" else 1000
    accessed, modified = (
        {_NOW: now, _OMIT: kept}.get(fraction, seconds * SECOND + fraction * unit)
        for (seconds, fraction), kept in zip(struct.iter_unpack("qq", call.read(address, 32)), old[:2], strict=True)
    )
    return Times(accessed, modified, now)


def _set_times(name: Name, given: int, flags: int | None = None) -> Handler:
    def handle(call: TracedCall) -> None:
        times = call.world.file_times
        if not (real := _own(call, _path(call, name), _follows(call, flags))):
            return
        times.before_change(call.thread.process.pid)
        # The kernel has its own answer if the file has gone, or the address is a bad one.
        with contextlib.suppress(OSError):
            wanted = _times_given(call, call.argument(given), times.stamp, times.shown(real, os.lstat(real)))

            def finish(call: TracedCall) -> None:
                if call.result == 0:
                    times.keep(os.lstat(real), wanted)

            call.at_exit(finish)

    return handle


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("stat", "lstat"), _stat((None, 0), 1)),
    "fstat": _stat((0, None), 1),
    "newfstatat": _stat((0, 1), 2, flags=3),
    "statx": _stat((0, 1), 4, flags=2),
    "open": _open((None, 0), 1),
    "creat": _open((None, 0), None),
    "openat": _open((0, 1), 2),
    "truncate": _truncate,
    **dict.fromkeys(("mkdir", "mknod"), _change_entries((None, 0), makes_file=True)),
    **dict.fromkeys(("mkdirat", "mknodat"), _change_entries((0, 1), makes_file=True)),
    "symlink": _change_entries((None, 1), makes_file=True),
    "symlinkat": _change_entries((1, 2), makes_file=True),
    "link": _change_entries((None, 1)),
    "linkat": _change_entries((2, 3)),
    **dict.fromkeys(("unlink", "rmdir"), _change_entries((None, 0))),
    "unlinkat": _change_entries((0, 1)),
    "rename": _change_entries((None, 0), (None, 1)),
    **dict.fromkeys(("renameat", "renameat2"), _change_entries((0, 1), (2, 3))),
    **dict.fromkeys(("utime", "utimes"), _set_times((None, 0), 1)),
    "futimesat": _set_times((0, 1), 2),
    "utimensat": _set_times((0, 1), 2, flags=3),
}
