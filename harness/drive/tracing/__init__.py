"""`pin: system`: owns a program's clock, timers and entropy, in any language. It needs Linux on x86-64 or arm64.

A seccomp filter stops the program at the few system calls that matter, and the worker, as its ptrace tracer, answers
them. When to move the clock is decided elsewhere, in `waiting/`. Handlers go by the names of calls, whose
numbers and registers are in `program/system/processors/`.
"""
