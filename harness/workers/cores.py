"""How many programs this process can really run at once."""

import contextlib
import math
import os
from collections.abc import Iterator


def allowed() -> int:
    """The cores that it may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usable() -> int:
    """A container may see all of the machine's cores, and have the time of only a few."""
    return min([allowed(), *quotas("/proc/self/cgroup", "/sys/fs/cgroup")])


def quotas(membership: str, mount: str) -> Iterator[int]:
    """The CPU quota of this process's control group and of each above it, in cores, under either version."""
    for line in _text(membership).splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        parts = list(filter(None, group.split("/")))
        for depth in range(len(parts) + 1):
            folder = os.path.join(mount, controllers, *parts[:depth])
            words = " ".join(_text(os.path.join(folder, name)) for name in files).split()
            if len(words) == 2 and words[0].isdecimal():
                yield math.ceil(int(words[0]) / int(words[1]))


def _text(path: str) -> str:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return os.fsdecode(file.read())
    return ""
