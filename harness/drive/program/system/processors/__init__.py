"""All that differs between processors on Linux, in one table for each. Elsewhere, a system call goes by its name."""

import os

from harness.drive.program.system.processors import arm64, x86_64

_TABLES = {
    "x86_64": (x86_64.NUMBERS, x86_64.ABI),
    "aarch64": (arm64.NUMBERS, arm64.ABI),
    "riscv64": (arm64.NUMBERS, None),
}

NUMBERS, ABI = _TABLES.get(os.uname().machine, ({}, None))
"""This machine's call numbers, by name, and its conventions. The tracer cannot run where those are None."""
NAMES = {number: name for name, number in NUMBERS.items()}
