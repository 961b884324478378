"""Answers the call that lists a folder, in the order of the names."""

import functools
import os

from harness.drive.tracing.call import Handler, TracedCall
from harness.drive.tracing.listing import Listing


@functools.cache
def _device_of_proc() -> int:
    return os.stat("/proc").st_dev


def _position(call: TracedCall, descriptor: int) -> int:
    with open(f"/proc/{call.thread.tid}/fdinfo/{descriptor}", "rb", 0) as file:
        return int(file.read(64).split()[1])


def _getdents64(call: TracedCall) -> None:
    """The position is kept in the program's own descriptor, so `rewinddir`, `seekdir`, `dup` and `fork` just work."""
    descriptor = call.integer(0)
    folder = call.file(descriptor)
    # /proc has one order everywhere, that of its numbers.
    if folder is None or folder.st_dev == _device_of_proc():
        return
    listing = call.world.listings.setdefault((folder.st_dev, folder.st_ino), Listing())
    position = _position(call, descriptor)
    if position == 0:
        try:
            listing.refresh(f"/proc/{call.thread.tid}/fd/{descriptor}")
        except OSError:
            # It is no folder, or has been removed. The kernel says which.
            return
    if not listing.knows(position):
        return
    data, position = listing.read(position, call.argument(2) & 0xFFFFFFFF)
    if not data:
        call.answer(0)
        return

    def finish(call: TracedCall) -> None:
        if call.result >= 0:
            call.set_result(len(data))

    call.write(call.argument(1), data)
    call.replace("lseek", descriptor, position, os.SEEK_SET)
    call.at_exit(finish)


HANDLERS: dict[str, Handler] = {"getdents64": _getdents64}
