"""A stream of random bytes for each thread, from the seed and the thread's place in the tree."""

import errno
import hashlib
import itertools
import os
import stat
import struct

from harness.drive.tracing import vdso
from harness.drive.tracing.call import Handler, TracedCall

_PATH, _LONGEST_PATH = 31, 4097
MAX_DRAW = 1 << 25
_DEVICES = (os.makedev(1, 8), os.makedev(1, 9))
_IGNORED, _RANDOM_BYTES = 1, 25


def is_source(file: os.stat_result | None) -> bool:
    """Whether it is /dev/random or /dev/urandom."""
    return file is not None and file.st_rdev in _DEVICES and stat.S_ISCHR(file.st_mode)


def _fill(call: TracedCall, address: int, length: int) -> int:
    thread, length = call.thread, min(length, MAX_DRAW)
    thread.draws += 1
    call.write(
        address, hashlib.shake_128(repr((call.world.pins.seed, thread.place, thread.draws)).encode()).digest(length)
    )
    return length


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
    _fill(call, values[_RANDOM_BYTES], 16)
    if vdso.KEY in values:
        # The kernel leaves eight bytes of zeros at the top of the stack, after the program's path.
        counter = values[_PATH] + call.read(values[_PATH], _LONGEST_PATH).index(0) + 1
        try:
            call.thread.process.loan = vdso.patch(call.write, values[vdso.KEY], counter)
        except OSError:
            # Some kernels let no tracer write to code. Hiding the vDSO serves nearly every program there.
            call.write(address + 16 * entries.index((vdso.KEY, values[vdso.KEY])), struct.pack("QQ", _IGNORED, 0))


def _getrandom(call: TracedCall) -> None:
    call.answer(_fill(call, call.argument(0), call.argument(1)))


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
