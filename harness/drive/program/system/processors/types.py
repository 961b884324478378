"""What the tracer must know of a processor, beside the numbers of its calls."""

from collections.abc import Callable
from typing import NamedTuple


class Abi(NamedTuple):
    """How a program makes a system call. A register is given by its place in the set that ptrace reads."""

    audit_id: int
    """How a seccomp filter knows the processor."""
    register_count: int
    number: int
    """The register that shows the number of the call that a thread is in."""
    number_set: int | None
    """The register set through which a tracer changes that number. None if it writes to the register itself."""
    requested_number: int
    """The register in which a program names the call that it makes."""
    arguments: tuple[int, ...]
    result: int
    """It may be the register of the first argument, which the kernel then puts back when it restarts a call."""
    instruction: int
    stack: int
    call_length: int
    """The length of the instruction that makes a call."""
    vdso_prefix: str
    """What stands before a call's name in the name of its function in the vDSO."""
    code_calling: Callable[[int], bytes]
    """The machine code of a function that makes the call of this number."""
    code_returning: Callable[[int], bytes]
    """The machine code of a function that returns this negative error number."""
    code_jumping: Callable[[int], bytes]
    """The machine code of a jump to this distance from its own start."""
    code_reading_loan: Callable[[int], bytes]
    """A `clock_gettime` that answers by itself while the count at this address lasts.

    Just before it stand the start and the size of the part of a stack on which it does so, and two timespecs to copy.
    """
