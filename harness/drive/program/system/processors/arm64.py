"""The system calls and the registers of arm64. riscv64 has the same numbers."""

import struct

from harness.drive.program.system.processors.types import Abi

NUMBERS = {
    "io_getevents": 4,
    "epoll_pwait": 22,
    "fcntl": 25,
    "ioctl": 29,
    "mknodat": 33,
    "mkdirat": 34,
    "unlinkat": 35,
    "symlinkat": 36,
    "linkat": 37,
    "renameat": 38,
    "truncate": 45,
    "faccessat": 48,
    "chdir": 49,
    "openat": 56,
    "getdents64": 61,
    "lseek": 62,
    "read": 63,
    "write": 64,
    "readv": 65,
    "writev": 66,
    "pread64": 67,
    "preadv": 69,
    "sendfile": 71,
    "pselect6": 72,
    "ppoll": 73,
    "signalfd4": 74,
    "splice": 76,
    "readlinkat": 78,
    "newfstatat": 79,
    "fstat": 80,
    "timerfd_create": 85,
    "timerfd_settime": 86,
    "timerfd_gettime": 87,
    "utimensat": 88,
    "exit_group": 94,
    "waitid": 95,
    "futex": 98,
    "nanosleep": 101,
    "getitimer": 102,
    "setitimer": 103,
    "timer_create": 107,
    "timer_gettime": 108,
    "timer_getoverrun": 109,
    "timer_settime": 110,
    "timer_delete": 111,
    "clock_gettime": 113,
    "clock_nanosleep": 115,
    "ptrace": 117,
    "sched_setparam": 118,
    "sched_setscheduler": 119,
    "sched_getscheduler": 120,
    "sched_getparam": 121,
    "sched_setaffinity": 122,
    "sched_getaffinity": 123,
    "restart_syscall": 128,
    "kill": 129,
    "tkill": 130,
    "tgkill": 131,
    "rt_sigsuspend": 133,
    "rt_sigtimedwait": 137,
    "rt_sigqueueinfo": 138,
    "setpriority": 140,
    "getpriority": 141,
    "times": 153,
    "setpgid": 154,
    "getpgid": 155,
    "getsid": 156,
    "setsid": 157,
    "uname": 160,
    "getrusage": 165,
    "gettimeofday": 169,
    "adjtimex": 171,
    "getpid": 172,
    "getppid": 173,
    "gettid": 178,
    "sysinfo": 179,
    "mq_timedsend": 182,
    "mq_timedreceive": 183,
    "semtimedop": 192,
    "semop": 193,
    "accept": 202,
    "connect": 203,
    "sendto": 206,
    "recvfrom": 207,
    "setsockopt": 208,
    "getsockopt": 209,
    "sendmsg": 211,
    "recvmsg": 212,
    "clone": 220,
    "rt_tgsigqueueinfo": 240,
    "accept4": 242,
    "recvmmsg": 243,
    "wait4": 260,
    "prlimit64": 261,
    "clock_adjtime": 266,
    "sendmmsg": 269,
    "renameat2": 276,
    "seccomp": 277,
    "getrandom": 278,
    "preadv2": 286,
    "statx": 291,
    "io_pgetevents": 292,
    "io_uring_setup": 425,
    "io_uring_enter": 426,
    "pidfd_open": 434,
    "faccessat2": 439,
    "epoll_pwait2": 441,
    "futex_waitv": 449,
    "futex_wait": 455,
}

_LANDING_PAD = 0xD503245F
"""`bti c`. A processor that checks branches lets a call through a pointer arrive only at this. Others ignore it."""
_SYSCALL, _RETURN = 0xD4000001, 0xD65F03C0
_LOAD_X8, _LOAD_X0_INVERTED, _JUMP = 0xD2800008, 0x92800000, 0x14000000
_INSTRUCTION_LENGTH = 4


def _code(*instructions: int) -> bytes:
    return struct.pack(f"{len(instructions)}I", *instructions)


def _calling(number: int) -> bytes:
    return _code(_LANDING_PAD, _LOAD_X8 | number << 5, _SYSCALL, _RETURN)


def _returning(error: int) -> bytes:
    return _code(_LANDING_PAD, _LOAD_X0_INVERTED | ~error << 5, _RETURN)


def _jumping(distance: int) -> bytes:
    instructions = distance // _INSTRUCTION_LENGTH - 1
    return _code(_LANDING_PAD, _JUMP | instructions & 0x3FFFFFF)


def _reading_loan(counter: int) -> bytes:
    """The count goes down in one step, so that a signal's handler cannot come between and have a recall undone."""
    read = _code(
        0x7100041F,  # cmp w0, #1
        0x54000228,  # b.hi call: only the first two clocks are lent
        0x10FFFE45,  # adr x5, loan
        0xA8C10CA2,  # ldp x2, x3, [x5], #16
        0xCB2263E2,  # sub x2, sp, x2
        0xEB03005F,  # cmp x2, x3
        0x54000182,  # b.hs call: the loan is not for this stack
        0x580001E2,  # ldr x2, counter
        0xC85F7C43,  # again: ldxr x3, [x2]
        0xF1000463,  # subs x3, x3, #1
        0xC8047C43,  # stxr w4, x3, [x2]
        0x35FFFFA4,  # cbnz w4, again
        0x540000C4,  # b.mi call: the loan is used up
        0x8B2050A2,  # add x2, x5, w0, uxtw #4
        0xA9400C42,  # ldp x2, x3, [x2]
        0xA9000C22,  # stp x2, x3, [x1]
        0xD2800000,  # mov x0, #0
        _RETURN,
    )
    return read + _calling(NUMBERS["clock_gettime"]) + struct.pack("Q", counter)


ABI = Abi(
    audit_id=0xC00000B7,
    register_count=34,
    number=8,  # x8
    number_set=0x404,  # NT_ARM_SYSTEM_CALL
    requested_number=8,  # x8
    arguments=(0, 1, 2, 3, 4, 5),  # x0 to x5
    result=0,  # x0
    instruction=32,  # pc
    stack=31,  # sp
    call_length=_INSTRUCTION_LENGTH,
    vdso_prefix="__kernel_",
    code_calling=_calling,
    code_returning=_returning,
    code_jumping=_jumping,
    code_reading_loan=_reading_loan,
)
