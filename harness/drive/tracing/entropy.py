"""Answers the requests for random bytes."""

import errno
import itertools
import os
import re
import stat
import struct

from harness.drive.tracing import vdso
from harness.drive.tracing.call import Handler, TracedCall

_PATH, _LONGEST_PATH = 31, 4097
MAX_DRAW = 1 << 25
_DEVICES = (os.makedev(1, 8), os.makedev(1, 9))
_IGNORED, _RANDOM_BYTES = 1, 25
_SYSTEM_TOOLS = ("/bin/", "/usr/bin/")
_TWISTER_STATE = 2496
"""What Python draws as it imports `random`, whose seed the language pin then replaces."""
# In /proc/PID/maps: a file's writable part, and any nameless one right after it.
_DATA_OF = rb"(?m)^(\w+)-(\w+) rw.*%s\n(?:\2-(\w+) rw-p 0+ 00:00 0 *$)?"


def is_source(file: os.stat_result | None) -> bool:
    """Whether it is /dev/random or /dev/urandom."""
    return file is not None and file.st_rdev in _DEVICES and stat.S_ISCHR(file.st_mode)


def _fill(call: TracedCall, address: int, length: int) -> int:
    call.world.asked.add("entropy")
    call.write(address, data := call.thread.entropy.read_device(min(length, MAX_DRAW)))
    return len(data)


def answer_read(call: TracedCall) -> None:
    if call.name in ("readv", "preadv", "preadv2"):
        buffers = struct.iter_unpack("QQ", call.read(call.argument(1), 16 * call.integer(2)))
        call.answer(sum(_fill(call, *buffer) for buffer in buffers))
    else:
        call.answer(_fill(call, call.argument(1), call.argument(2)))


def prepare_image(call: TracedCall) -> None:
    """After an exec: seed the bytes that the kernel hands every program, and end its way to read clocks unseen."""
    stack = call.stack
    (count,) = struct.unpack("q", call.read(stack, 8))
    # After the count come the arguments and the environment, each ended by a zero, and then pairs of a key and a value.
    address = stack + 8 * (count + 2)
    while 0 not in (words := memoryview(call.read(address, 512)).cast("Q").tolist()):
        address += 512
    address += 8 * (words.index(0) + 1)
    data = call.read(address, 1024)
    entries = list(itertools.takewhile(lambda entry: entry[0], struct.iter_unpack("QQ", data[: len(data) // 16 * 16])))
    values = dict(entries)
    executable = os.stat(f"/proc/{call.thread.tid}/exe")
    process = call.thread.process
    process.executable = os.readlink(f"/proc/{call.thread.tid}/exe")
    if not process.is_python and not process.executable.startswith(_SYSTEM_TOOLS):
        # It needs no call to draw on these bytes, on its addresses or on the processor's generator.
        call.world.asked.add("entropy")
    call.thread.entropy.enter((executable.st_dev, executable.st_ino))
    call.write(values[_RANDOM_BYTES], call.thread.entropy.draw("start", 16))
    if vdso.KEY in values:
        # The kernel leaves eight bytes of zeros at the top of the stack, after the program's path.
        counter = values[_PATH] + call.read(values[_PATH], _LONGEST_PATH).index(0) + 1
        try:
            call.thread.process.loan = vdso.patch(call.write, values[vdso.KEY], counter)
        except OSError:
            # Some kernels let no tracer write to code. Hiding the vDSO serves nearly every program there.
            call.write(address + 16 * entries.index((vdso.KEY, values[vdso.KEY])), struct.pack("QQ", _IGNORED, 0))


def _is_for_malloc(call: TracedCall) -> bool:
    """Newer versions of glibc draw a key at the first `malloc`, into their own static data."""
    if (call.argument(1), call.integer(2)) != (8, os.GRND_NONBLOCK):
        return False
    with open(f"/proc/{call.thread.tid}/maps", "rb") as file:
        maps = file.read()
    # A static program has the library's data among its own.
    found = re.search(_DATA_OF % rb"/libc[.-][^/\n]*", maps) or re.search(_DATA_OF % rb"/.*", maps)
    return found is not None and int(found[1], 16) <= call.argument(0) < int(found[3] or found[2], 16)


def _getrandom(call: TracedCall) -> None:
    if _is_for_malloc(call):
        kind = "malloc"
    else:
        kind = "getrandom"
        if call.argument(1) != _TWISTER_STATE or not call.thread.process.is_python:
            call.world.asked.add("entropy")
    call.write(call.argument(0), data := call.thread.entropy.draw(kind, min(call.argument(1), MAX_DRAW)))
    call.answer(len(data))


def _read_at_offset(call: TracedCall) -> None:
    if is_source(call.file(call.integer(0))):
        answer_read(call)


def _copy_in_the_kernel(source: int) -> Handler:
    def refuse_for_entropy(call: TracedCall) -> None:
        """Programs then fall back on reading."""
        if is_source(call.file(call.integer(source))):
            call.answer(-errno.EINVAL)

    return refuse_for_entropy


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("pread64", "preadv", "preadv2"), _read_at_offset),
    "sendfile": _copy_in_the_kernel(1),
    "splice": _copy_in_the_kernel(0),
    "getrandom": _getrandom,
}
