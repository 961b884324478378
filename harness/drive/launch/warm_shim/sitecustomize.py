"""Holds a Python just before the first line that is not its own, and forks it for each run.

Each fork returns to CPython, which runs the script or module that it has already compiled: tracebacks, `__main__`,
`atexit` and the exit status are those of a cold launch. This runs on the user's Python, and imports only what that has.

On a terminal, a cold launch is a job in the worker's session. A fork can only get a controlling terminal by leading a
session, so its group is orphaned and ignores stop signals. A fork gives up its run when that could show.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

ORDERS, TURNS, REQUESTS, REPLIES = PIPES = 3, 4, 5, 6
"""The template reads an order for some forks. A fork reads its turn, which is the length of its request."""
LIBRARY = os.path.dirname(os.__file__) + os.sep
HOME = os.environ.get("HOME", "")
CORES = os.sched_getaffinity(0)

JOB_CALLS = "getsid", "setpgid", "setpgrp", "tcsetpgrp", "login_tty"
"""These answer a session's leader differently, and raise no audit event."""
JOB_SIGNALS = "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGCHLD"
"""The last tells of a child that was started with no audit event."""
UNWATCHED = "os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen", "ctypes.dlsym"
"""The audit events that lead to code which cannot be watched from here."""
PLAIN_IOCTLS = 0x5413, 0x541B
"""TIOCGWINSZ and FIONREAD."""
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
RULE_PATH_BENEATH, SET_NO_NEW_PRIVS = 1, 38


def receive(pipe: int, length: int) -> bytes:
    data = b""
    while len(data) < length:
        part = os.read(pipe, length - len(data))
        if not part:
            os._exit(0)
        data += part
    return data


def c_function(name: str) -> "Callable[..., int]":
    """A function of the C library, which raises if it fails. The program finds no trace of it in `sys.modules`."""
    known = "_ctypes" in sys.modules
    ctypes = __import__("_ctypes")
    if not known:
        del sys.modules["_ctypes"]
    address = ctypes.dlsym(ctypes.dlopen(None), name)

    def call(*arguments: "int | bytes") -> int:
        result: int = ctypes.call_function(address, arguments)
        if result < 0:
            raise OSError(name)
        return result

    return call


def confine(attributes: bytes, grants: "list[tuple[str, int]]") -> None:
    """Restrict this process by what `confinement.rules` gave."""
    ruleset = syscall(CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in grants:
        try:
            descriptor = os.open(path, os.O_PATH)
        except FileNotFoundError:
            continue
        rule = rights.to_bytes(8, sys.byteorder) + descriptor.to_bytes(4, sys.byteorder)
        syscall(ADD_RULE, ruleset, RULE_PATH_BENEATH, rule, 0)
        os.close(descriptor)
    prctl(SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    syscall(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def become_the_program(
    arguments: "list[str]",
    changes: "dict[str, str | None]",
    cwd: str,
    rules: "tuple[bytes, list[tuple[str, int]]] | None",
    stdin: str,
    stdout: "str | None",
) -> None:
    os.setsid()
    # With no separate output, `stdin` is a terminal, and opening it makes it the controlling one.
    source = os.open(stdin, os.O_RDWR if stdout is None else os.O_RDONLY)
    sink = source if stdout is None else os.open(stdout, os.O_WRONLY)
    os.dup2(source, 0)
    os.dup2(sink, 1)
    os.dup2(sink, 2)
    os.chdir(cwd)
    for name, value in changes.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    if hasattr(sys, "orig_argv"):
        sys.orig_argv += arguments
    sys.argv += arguments
    # These were worked out from the HOME of the first run.
    site = vars(sys.modules["site"])
    for name in ("USER_BASE", "USER_SITE"):
        site[name] = site[name] and site[name].replace(HOME, changes.get("HOME") or HOME, 1)
    os.sched_setaffinity(0, CORES)
    if rules:
        confine(*rules)
    os.write(REPLIES, b"%10d" % os.getpid())
    os.closerange(ORDERS, sink + 1)


def watch_the_job() -> None:
    """Have each fork give up before its program can tell that it leads a session. The template sets this up once.

    The functions here also run while Python shuts down and empties its modules, so they hold on to what they call.
    """
    signals, template = sys.modules["_signal"], os.getpid()
    watched = tuple(getattr(signals, name) for name in JOB_SIGNALS)
    getpid, getsid, kill, open_file, write, show = os.getpid, os.getsid, os.kill, os.open, os.write, repr
    flags, sigkill = os.O_WRONLY | os.O_NONBLOCK, signals.SIGKILL

    def give_up(*_: object, **__: object) -> None:
        # The template, and the process between it and the forks, have children of their own.
        if getsid(0) == template:
            return
        try:
            # This fails even a case that expects SIGKILL.
            write(open_file("/dev/tty", flags), b"\nharness: this program needs a cold launch\n")
        finally:
            kill(getpid(), sigkill)

    def guarded(call: "Callable[..., object]") -> "Callable[..., object]":
        return lambda number, *rest: give_up() if number in watched else call(number, *rest)

    tests: dict[str, Callable[[Any], bool]] = dict.fromkeys(UNWATCHED, lambda _: True)
    tests["fcntl.ioctl"] = lambda details: details[1] not in PLAIN_IOCTLS
    tests["open"] = lambda details: "/proc/" in show(details[0]) and "/stat" in show(details[0])
    # Python takes its handlers away before the last __del__s run.
    tests["os.kill"] = tests["os.killpg"] = tests["signal.pthread_kill"] = lambda details: details[1] in watched

    def audit(event: str, details: "tuple[object, ...]") -> None:
        if event in tests and tests[event](details):
            give_up()

    for number in watched:
        signals.signal(number, give_up)
    for name in ("signal", "getsignal", "raise_signal"):
        setattr(signals, name, guarded(getattr(signals, name)))
    for module in (os, sys.modules["posix"]):
        vars(module).update({name: give_up for name in JOB_CALLS if hasattr(module, name)})
    sys.addaudithook(audit)


def leave_forks(count: int) -> None:
    """Returns only in a fork. Its parent ends, so that the worker adopts it, and learns its status as usual."""
    try:
        for _ in range(count):
            if not os.fork():
                return
    except OSError:
        pass
    os._exit(0)


def can_fork() -> bool:
    """Forks would share their place in any open file, and would lose other threads. The listing itself is open too."""
    return len(os.listdir("/proc/self/fd")) == 3 + len(PIPES) + 1 and len(os.listdir("/proc/self/task")) == 1


def serve(held: str) -> None:
    """Returns only in a fork."""
    if not can_fork():
        os._exit(0)
    # On pipes, a cold launch leads a session too.
    if os.isatty(0):
        watch_the_job()
    os.write(REPLIES, os.fsencode(os.path.abspath(held)))
    while True:
        count = receive(ORDERS, 1)[0]
        # A search for no module has the folders on sys.path listed once, and not in each fork.
        sys.modules["_frozen_importlib_external"].PathFinder.find_spec("<nothing>")
        middle = os.fork()
        if not middle:
            break
        os.waitpid(middle, 0)
        os.write(REPLIES, b"made")
    leave_forks(count)
    try:
        become_the_program(*marshal.loads(receive(REQUESTS, int.from_bytes(receive(TURNS, 4), "little"))))
    except BaseException:
        os.write(REPLIES, b"failed")
        os._exit(0)


def is_start_up(module: str, file: str) -> bool:
    """Whether Python runs this for itself: a distribution's sitecustomize, or what `-m` or a coding line needs."""
    if not file.startswith(("<", LIBRARY)) or "-packages" in file[len(LIBRARY) :]:
        return False
    return module in ("sitecustomize", "io") or (
        "runpy" in sys.modules and not hasattr(sys.modules["runpy"], "run_path")
    )


def loads_a_codec(frame: "FrameType | None") -> bool:
    """A `coding:` line has Python do that while it is still reading the program."""
    while frame and frame.f_globals.get("__name__") != "encodings":
        frame = frame.f_back
    return frame is not None


def hold(frame: "FrameType", event: str, _: object) -> None:
    code, names = frame.f_code, frame.f_globals
    if event != "call" or code.co_name != "<module>":
        return
    if not is_start_up(names.get("__name__", ""), code.co_filename) and not loads_a_codec(frame):
        sys.setprofile(None)
        serve(names.get("__file__") or code.co_filename)
        if pins:
            pins.install()


def take_pins() -> "Any":
    """The pins' package, if the case has any. It is loaded once, and each fork applies it with its own seed."""
    if not os.environ.get("HARNESS_PIN_RANDOM") or sys.version_info[:2] < (3, 8):
        return None
    folder = next((entry for entry in sys.path if entry.endswith("-0shims/python")), None)
    if folder is None:
        return None
    package = __import__("_harness_pin", fromlist=["editable", "imports", "seeds"])
    sys.path.remove(folder)
    sys.path_importer_cache.pop(folder, None)
    return package


def spare_the_collector() -> None:
    """Keep a fork's garbage collector off the objects that exist now, or it would copy every page that holds one."""
    known = "gc" in sys.modules
    import gc

    if hasattr(gc, "freeze"):
        gc.freeze()
    if not known:
        del sys.modules["gc"]
    # The program's globals must still be collected as it ends, since that closes its files and runs its __del__s.
    main = type(sys)("__main__")
    vars(main).update(vars(sys.modules["__main__"]))
    sys.modules["__main__"] = main


sys.path.remove(os.path.dirname(__file__))
sys.path_importer_cache.pop(os.path.dirname(__file__), None)
# A wrapper script may run other Pythons before the one that was meant.
if os.environ.get("HARNESS_WARM") == str(os.getppid()):
    if sys.getprofile():
        os._exit(0)
    if os.environ.get("HARNESS_WARM_CONFINES"):
        try:
            syscall, prctl = c_function("syscall"), c_function("prctl")
        except (ImportError, OSError):
            os._exit(0)
    pins = take_pins()
    spare_the_collector()
    sys.setprofile(hold)
# The program's own sitecustomize comes next. If there is none, `site` passes over the ImportError.
del sys.modules[__name__]
__import__("sitecustomize")
