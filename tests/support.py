"""A suite in a temporary folder, and the `harness` command run on it as a user would."""

import itertools
import json
import os
import platform
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from preloaded import LONGEST_INPUT, Preloaded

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


_MAIN = "\nimport harness.cli\nharness.cli.main()  # as adjusted"
_WITH_TIMING = """
from harness.model.policy import Policy
from harness.model.timing import Timing
Policy.__new__.__defaults__ = tuple(Policy(timing=Timing(**%r)))
"""
_WITHOUT_PIN_HINTS = """
from harness.workflows.updating import update
assert update.with_pin_hints
update.with_pin_hints = lambda played: played
"""
_WITHOUT_TRIALS = """
from harness.workflows.updating import refusals
assert refusals.from_trials
refusals.from_trials = lambda *_: None
"""
_IN_TWO_WORLDS = """
from harness.workflows.updating import worlds
assert worlds.CHANCE and worlds.FEW == 2
worlds.CHANCE = frozenset()
"""


def _source_of(launcher):
    """The Python code that does what the launcher does. None unless it is HARNESS or comes from `_adjusted`."""
    if launcher == HARNESS:
        return _MAIN
    return launcher[-1] if str(launcher[-1]).endswith(_MAIN) else None


def _adjusted(statements, launcher=HARNESS):
    """A launcher that carries out the statements first."""
    return [sys.executable, "-c", statements + _source_of(launcher)]


def waiting(seconds, **others):
    """A launcher of the harness whose waits of 3.5 s last `seconds`. `others` are further fields of `Timing`.

    Use `suite.run(launcher=waiting(0.5))`, or `suite.waits(0.5)` for every call, rather than sit out a real wait. A
    program's timer counts as short only below `seconds`. tests/drive/waiting/test_real_time.py has the real lengths.
    """
    fields = ("short_timer", "child", "heartbeat", "confirmation", "patience", "rest")
    return _adjusted(_WITH_TIMING % (dict.fromkeys(fields, seconds) | others))


def brief(launcher=HARNESS):
    """A launcher that tries a new golden in two other worlds of twelve, and looks for no pin hint."""
    return _adjusted(_IN_TWO_WORLDS + _WITHOUT_PIN_HINTS, launcher)


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")


def environment(**extra):
    return {name: value for name, value in os.environ.items() if name not in _AMBIENT} | extra


def _apart_from_pytest(env):
    return {name: value for name, value in env.items() if not name.startswith("PYTEST_")}


# In another encoding, the harness starts its Python anew.
_CAN_PRELOAD = sys.platform == "linux" and sys.getfilesystemencoding() == "utf-8"
_USUAL_ENVIRONMENT = _apart_from_pytest(environment())
# They take turns, so that two calls which a test compares differ in their hash seeds, as two launches do.
_PRELOADED = itertools.cycle([Preloaded(_USUAL_ENVIRONMENT) for _ in range(3)])


_READ_AT_START = ("PYTHON", "LC_", "LANG", "LD_", "TZ")


def _starts_as_usual(env):
    """Whether Python and the C library would start as they did in the preloaded one."""
    changed = {name for name, _ in env.items() ^ _USUAL_ENVIRONMENT.items()}
    return not any(name.startswith(_READ_AT_START) for name in changed)


def _call(launcher, arguments, cwd, stdin, env, options):
    """An ordinary call goes to a preloaded Python. One with anything unusual about its start is launched cold."""
    source = _source_of(launcher)
    is_usual = source and len(stdin) <= LONGEST_INPUT and not options and _starts_as_usual(env)
    has_own_harness = (cwd / "harness").exists()
    is_main_thread = threading.current_thread() is threading.main_thread()
    if _CAN_PRELOAD and is_usual and is_main_thread and not has_own_harness:
        return next(_PRELOADED).run(source, arguments, cwd, stdin, _apart_from_pytest(env))
    command = [*launcher, *arguments]
    return subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, env=env, timeout=300, **options)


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
        words = list(map(str, arguments))
        done = _call(launcher or self.launcher, words, self.root / cwd, stdin, environment(**(env or {})), options)
        new = results.stat() if results.is_file() else None
        written = new and (not old or (old.st_ino, old.st_mtime_ns) != (new.st_ino, new.st_mtime_ns))
        return Outcome(done, json.loads(results.read_bytes()) if written else None)

    def run(self, *arguments, **options):
        return self.harness("run", *arguments, **options)

    def save(self, *arguments, **options):
        """`run --update` without its trials: the goldens come from one sound run, or from as many as `--repeat` says.

        For a test that needs a golden or a transcript, and is not about what an update accepts.
        """
        launcher = _adjusted(_WITHOUT_TRIALS + _WITHOUT_PIN_HINTS, self.launcher)
        return self.run("--update", *arguments, launcher=launcher, **options)

    def update_briefly(self, *arguments, **options):
        """`run --update` with every rule for a refusal, but in fewer worlds. See `brief`."""
        return self.run("--update", *arguments, launcher=brief(self.launcher), **options)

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
