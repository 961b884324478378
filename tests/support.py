"""A suite in a temporary folder, and the `harness` command run on it as a user would."""

import json
import os
import platform
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness.drive.program.system import confinement

PROJECT = Path(__file__).resolve().parents[1]
HARNESS = [sys.executable, "-m", "harness"]
PYTEST = [sys.executable, "-m", "pytest"]

GREETER = 'while (name := input("name? ")) != "bye": print("hello", name)'
NAMES = ["ann", "bo", "bye"]
GREETED = "name? ann\nhello ann\nname? bo\nhello bo\nname? bye\n"

# Variables by which the surroundings of the tests would change what the harness prints or writes.
_AMBIENT = ("CI", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "NO_COLOR", "FORCE_COLOR", "PYTHONDONTWRITEBYTECODE")


def python(source):
    return ["$HARNESS_PYTHON", "-c", source]


def sh(source):
    return ["sh", "-c", source]


_WITH_TIMING = """
import harness.cli
from harness.model.policy import Policy
from harness.model.timing import Timing
Policy.__new__.__defaults__ = tuple(Policy(timing=Timing(**%r)))
harness.cli.main()
"""


def waiting(seconds, **others):
    """A launcher of the harness whose waits of 3.5 s last `seconds`. `others` are further fields of `Timing`.

    Use `suite.run(launcher=waiting(0.5))`, or `suite.waits(0.5)` for every call, rather than sit out a real wait. A
    program's timer counts as short only below `seconds`. tests/drive/waiting/test_real_time.py has the real lengths.
    """
    fields = ("short_timer", "child", "heartbeat", "confirmation", "patience", "rest")
    return [sys.executable, "-c", _WITH_TIMING % (dict.fromkeys(fields, seconds) | others)]


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")


def environment(**extra):
    return {name: value for name, value in os.environ.items() if name not in _AMBIENT} | extra


def is_alive(pid):
    if sys.platform == "linux":
        try:
            return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return False
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class Outcome:
    """What one call of the command gave. `results` is None unless the call wrote results.json."""

    def __init__(self, done, results):
        self.status = done.returncode
        self.stdout = done.stdout.decode(errors="replace")
        self.text = self.stdout + done.stderr.decode(errors="replace")
        self.results = results
        assert "a fault in the harness itself" not in self.text, self.text

    @property
    def cases(self):
        return self.results["cases"]

    @property
    def ids(self):
        return [case["id"] for case in self.cases]

    @property
    def run(self):
        return self.cases[0]["runs"][0]

    def passes(self, count=1):
        assert (self.status, self.results and self.results["summary"]["passed"]) == (0, count), self.text
        return self

    def fails(self, *reasons):
        """The first run failed for at least these reasons."""
        assert self.status == 1, self.text
        assert set(reasons) <= set(self.run["reasons"]), self.text
        return self

    def refuses(self, *words):
        assert self.status == 2, self.text
        assert "Traceback" not in self.text
        return self.says(*words)

    def says(self, *words):
        for word in words:
            assert word in self.text, self.text
        return self


class Suite:
    def __init__(self, root):
        self.root = root
        self.launcher = HARNESS

    def waits(self, seconds, **others):
        """From now on, the harness's waits of 3.5 s last `seconds`. See `waiting`."""
        self.launcher = waiting(seconds, **others)
        return self

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes()

    def text(self, name):
        return self.read(name).decode()

    def has(self, name):
        return (self.root / name).exists()

    def case(self, golden=None, stem="t", **settings):
        """Write cases/<stem>.yaml, and its golden if one is given."""
        self.write(f"cases/{stem}.yaml", json.dumps(settings, ensure_ascii=False, indent=1))
        if golden is not None:
            self.write(f"cases/{stem}.screen", golden)
        return self

    def harness(self, *arguments, stdin=b"", env=None, launcher=None, cwd=".", **options):
        results = self.root / cwd / "reports/results.json"
        old = results.stat() if results.is_file() else None
        done = subprocess.run(
            [*(launcher or self.launcher), *map(str, arguments)],
            cwd=self.root / cwd,
            input=stdin,
            capture_output=True,
            env=environment(**(env or {})),
            timeout=300,
            **options,
        )
        new = results.stat() if results.is_file() else None
        written = new and (not old or (old.st_ino, old.st_mtime_ns) != (new.st_ino, new.st_mtime_ns))
        return Outcome(done, json.loads(results.read_bytes()) if written else None)

    def run(self, *arguments, **options):
        return self.harness("run", *arguments, **options)

    def start(self, *arguments, env=None, **options):
        """The command in the background, with its output piped."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
        command = [*self.launcher, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.root, env=environment(**(env or {})), **pipes | options)


IS_ARM64 = platform.machine() == "aarch64"
# The numbers of what Docker's default profile refuses: unshare, setns, pidfd_getfd, io_uring_setup.
# It also refuses `personality` with any flag that turns address randomisation off.
REFUSED_BY_DOCKER = [97, 268, 438, 425, 92] if IS_ARM64 else [272, 308, 438, 425, 135]
AS_IN_DOCKER = f"""
import ctypes, os, struct, sys
refused = {REFUSED_BY_DOCKER}
rows = [(0x20, 0, 0, 0), *((0x15, len(refused) - n, 0, call) for n, call in enumerate(refused))]
rows += [(6, 0, 0, 0x7FFF0000), (6, 0, 0, 0x50001)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *row) for row in rows))
libc, word = ctypes.CDLL(None), ctypes.c_ulong
assert libc.prctl(38, word(1), word(0), word(0), word(0)) == 0
assert libc.prctl(22, word(2), struct.pack("HP", len(rows), ctypes.addressof(code))) == 0
os.execv(sys.executable, [sys.executable, "-m", "harness", *sys.argv[1:]])
"""
IN_DOCKER = [sys.executable, "-c", AS_IN_DOCKER]
traces = pytest.mark.skipif(
    sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"), reason="needs Linux on x86-64 or arm64"
)
x86_only = pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="needs Linux on x86-64")
confines = pytest.mark.skipif(bool(confinement.why_unavailable()), reason="needs Landlock")


def refusing(*calls):
    """A launcher of the harness on a system that refuses these calls. 444 to 446 are Landlock's."""
    return [sys.executable, "-c", AS_IN_DOCKER.replace(str(REFUSED_BY_DOCKER), str(list(calls)))]


UNTRACEABLE = refusing(117 if IS_ARM64 else 101)
"""A launcher of the harness on a system that refuses ptrace."""
HOME_ELSEWHERE = {"HOME": "/nowhere"}
"""For a golden that shows the paths of Python or of PATH, which may lie in the real home folder."""


# The interpreter and the checkout may lie where only root can read, so it keeps the right to read any file. A program
# that it starts loses that right.
AS_NOBODY = """
import ctypes, os, struct, sys
if os.getuid() == 0:
    libc, word = ctypes.CDLL(None), ctypes.c_ulong
    KEEP_RIGHTS, DUMPABLE, READ_ANY_FILE = 8, 4, 1 << 2
    libc.prctl(KEEP_RIGHTS, word(1))
    os.setgroups([]); os.setgid(65534); os.setuid(65534)
    libc.capset(struct.pack("Ii", 0x20080522, 0), struct.pack("6I", READ_ANY_FILE, READ_ANY_FILE, 0, 0, 0, 0))
    libc.prctl(DUMPABLE, word(1))
import harness.cli.app
sys.exit(harness.cli.app.status_of(sys.argv[1:]))
"""
