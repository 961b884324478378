"""The system calls and the registers of x86-64."""

import struct

from harness.drive.program.system.processors.types import Abi

NUMBERS = {
    "read": 0,
    "write": 1,
    "open": 2,
    "stat": 4,
    "fstat": 5,
    "lstat": 6,
    "poll": 7,
    "lseek": 8,
    "ioctl": 16,
    "pread64": 17,
    "readv": 19,
    "writev": 20,
    "access": 21,
    "select": 23,
    "pause": 34,
    "nanosleep": 35,
    "getitimer": 36,
    "alarm": 37,
    "setitimer": 38,
    "getpid": 39,
    "sendfile": 40,
    "connect": 42,
    "accept": 43,
    "sendto": 44,
    "recvfrom": 45,
    "sendmsg": 46,
    "recvmsg": 47,
    "setsockopt": 54,
    "getsockopt": 55,
    "clone": 56,
    "wait4": 61,
    "kill": 62,
    "uname": 63,
    "semop": 65,
    "fcntl": 72,
    "truncate": 76,
    "chdir": 80,
    "rename": 82,
    "mkdir": 83,
    "rmdir": 84,
    "creat": 85,
    "link": 86,
    "unlink": 87,
    "symlink": 88,
    "readlink": 89,
    "gettimeofday": 96,
    "getrusage": 98,
    "sysinfo": 99,
    "times": 100,
    "ptrace": 101,
    "setpgid": 109,
    "getppid": 110,
    "getpgrp": 111,
    "setsid": 112,
    "getpgid": 121,
    "getsid": 124,
    "rt_sigtimedwait": 128,
    "rt_sigqueueinfo": 129,
    "rt_sigsuspend": 130,
    "utime": 132,
    "mknod": 133,
    "getpriority": 140,
    "setpriority": 141,
    "sched_setparam": 142,
    "sched_getparam": 143,
    "sched_setscheduler": 144,
    "sched_getscheduler": 145,
    "adjtimex": 159,
    "gettid": 186,
    "tkill": 200,
    "time": 201,
    "futex": 202,
    "sched_setaffinity": 203,
    "sched_getaffinity": 204,
    "io_getevents": 208,
    "getdents64": 217,
    "restart_syscall": 219,
    "semtimedop": 220,
    "timer_create": 222,
    "timer_settime": 223,
    "timer_gettime": 224,
    "timer_getoverrun": 225,
    "timer_delete": 226,
    "clock_gettime": 228,
    "clock_nanosleep": 230,
    "exit_group": 231,
    "epoll_wait": 232,
    "tgkill": 234,
    "utimes": 235,
    "mq_timedsend": 242,
    "mq_timedreceive": 243,
    "waitid": 247,
    "openat": 257,
    "mkdirat": 258,
    "mknodat": 259,
    "futimesat": 261,
    "newfstatat": 262,
    "unlinkat": 263,
    "renameat": 264,
    "linkat": 265,
    "symlinkat": 266,
    "readlinkat": 267,
    "faccessat": 269,
    "pselect6": 270,
    "ppoll": 271,
    "splice": 275,
    "utimensat": 280,
    "epoll_pwait": 281,
    "timerfd_create": 283,
    "timerfd_settime": 286,
    "timerfd_gettime": 287,
    "accept4": 288,
    "signalfd4": 289,
    "preadv": 295,
    "rt_tgsigqueueinfo": 297,
    "recvmmsg": 299,
    "prlimit64": 302,
    "clock_adjtime": 305,
    "sendmmsg": 307,
    "renameat2": 316,
    "seccomp": 317,
    "getrandom": 318,
    "preadv2": 327,
    "statx": 332,
    "io_pgetevents": 333,
    "io_uring_setup": 425,
    "io_uring_enter": 426,
    "pidfd_open": 434,
    "faccessat2": 439,
    "epoll_pwait2": 441,
    "futex_waitv": 449,
    "futex_wait": 455,
}

_LOAD_EAX, _LOAD_RAX, _SYSCALL, _RETURN = b"\xb8", b"\x48\xc7\xc0", b"\x0f\x05", b"\xc3"
_JUMP, _JUMP_LENGTH, _LOAN_SIZE = b"\xe9", 5, 48


def _calling(number: int) -> bytes:
    return _LOAD_EAX + struct.pack("i", number) + _SYSCALL + _RETURN


def _reading_loan(counter: int) -> bytes:
    point = bytes.fromhex("488d05") + struct.pack("i", -(_LOAN_SIZE + 7))  # rax = the loan
    # Each test ends in a jump to the real call, whose distance is still to be added.
    tests = [
        bytes.fromhex("83ff01 77"),  # if edi > 1: only the first two clocks are lent
        bytes.fromhex("4889e1 482b08 483b4808 73"),  # if rsp - rax->start >= rax->size
        b"\x48\xb9" + struct.pack("Q", counter) + bytes.fromhex("48ff09 78"),  # if --*counter < 0
    ]
    # *rsi = rax->times[edi]; return 0
    code = bytes.fromhex("89f9 c1e104 488b540810 488916 488b540818 48895608 31c0 c3")
    for test in reversed(tests):
        code = test + bytes([len(code)]) + code
    return point + code + _calling(NUMBERS["clock_gettime"])


ABI = Abi(
    audit_id=0xC000003E,
    register_count=27,
    number=15,  # orig_rax
    number_set=None,
    requested_number=10,  # rax
    arguments=(14, 13, 12, 7, 9, 8),  # rdi, rsi, rdx, r10, r8, r9
    result=10,  # rax
    instruction=16,  # rip
    stack=19,  # rsp
    call_length=len(_SYSCALL),
    vdso_prefix="__vdso_",
    code_calling=_calling,
    code_returning=lambda value: _LOAD_RAX + struct.pack("i", value) + _RETURN,
    code_jumping=lambda distance: _JUMP + struct.pack("i", distance - _JUMP_LENGTH),
    code_reading_loan=_reading_loan,
)
