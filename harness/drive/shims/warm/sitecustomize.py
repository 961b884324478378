"""Holds a Python that has started, just before it runs its program, and forks it for each run.

Each fork returns from this module, so CPython itself runs the script or module: tracebacks, `__main__`, `atexit` and
the exit status are those of a cold launch. It runs on the user's Python, and imports only what that has loaded.
"""

import marshal
import os
import sys

REQUESTS, REPLIES = 3, 4
SIGKILL = 9


def reply(number: int) -> None:
    os.write(REPLIES, number.to_bytes(4, "little", signed=True))


def receive(length: int) -> bytes:
    data = b""
    while len(data) < length:
        part = os.read(REQUESTS, length - len(data))
        if not part:
            os._exit(0)
        data += part
    return data


def become_the_program(
    arguments: "list[str]", changes: "dict[str, str | None]", cwd: str, stdin: str, stdout: "str | None"
) -> None:
    os.setsid()
    # With no separate output, `stdin` is a terminal, and opening it makes it the controlling one.
    source = os.open(stdin, os.O_RDWR if stdout is None else os.O_RDONLY)
    sink = os.dup(source) if stdout is None else os.open(stdout, os.O_WRONLY)
    for descriptor, target in ((source, 0), (sink, 1), (sink, 2)):
        os.dup2(descriptor, target)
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
    site = sys.modules["site"]
    vars(site).update(USER_BASE=None, USER_SITE=None)
    site.getusersitepackages()
    reply(os.getpid())
    for descriptor in (source, sink, REQUESTS, REPLIES):
        os.close(descriptor)


def spare_the_collector() -> None:
    """Keep a fork's garbage collector off the objects that exist now, or it would copy every page that holds one."""
    known = "gc" in sys.modules
    import gc

    gc.freeze()
    if not known:
        del sys.modules["gc"]
    # The program's globals must still be collected as it ends, since that closes its files and runs its __del__s.
    main = type(sys)("__main__")
    vars(main).update(vars(sys.modules["__main__"]))
    sys.modules["__main__"] = main


def serve() -> None:
    """Returns only in a fork. Each is made ahead of its request, while the run before it goes on."""
    spare_the_collector()
    while True:
        reply(0)
        middle = os.fork()
        if not middle:
            middle = os.getpid()
            if os.fork():
                os.wait()
                os._exit(0)
            try:
                request = marshal.loads(receive(int.from_bytes(receive(4), "little")))
                # With its parent gone, the worker adopts the program, and learns its status as usual.
                os.kill(middle, SIGKILL)
                become_the_program(*request)
            except BaseException:
                reply(-1)
                os._exit(0)
            return
        if not os.WIFSIGNALED(os.waitpid(middle, 0)[1]):
            os._exit(0)


sys.path.remove(os.path.dirname(__file__))
sys.path_importer_cache.pop(os.path.dirname(__file__), None)
# A wrapper script may run other Pythons before the one that was meant.
if os.environ.get("HARNESS_WARM") == str(os.getppid()):
    serve()
# The program's own sitecustomize comes next. If there is none, `site` passes over the ImportError.
del sys.modules[__name__]
__import__("sitecustomize")
