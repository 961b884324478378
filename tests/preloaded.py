"""Runs the `harness` command in a fork of a Python that has already imported it.

Those imports are most of the time of a short run, and the tests make thousands. The fork has its own folder, arguments,
variables and pipes, and from `harness.cli.main` on it does all that the command does.
"""

import atexit
import contextlib
import gc
import importlib.util
import json
import os
import selectors
import signal
import socket
import subprocess
import sys

MODULES = (
    *(f"harness.cli.{name}" for name in ("app", "run", "record", "review", "mend", "suite", "explore")),
    "harness.workers.worker",
    "harness.drive.session.driver",
    "harness.compare.values",
    "harness.report.decoding",
    "harness.report.formats.html",
    "rapidfuzz.distance",
    "rich.progress",
    "wcwidth",
)
"""What only a few runs need is left for the fork to import."""
LONGEST_REQUEST = 1 << 17
LONGEST_INPUT = 4096
"""Any pipe holds this much before it is read."""


class Preloaded:
    """One such Python, which is started by the first call and serves one call at a time."""

    def __init__(self, env):
        self.env = env
        self.socket = None

    def _start(self):
        self.socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        # Python sets up its standard streams by what they are at its start, so they are pipes here as in each fork.
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with theirs:
            command = [sys.executable, "-P", __file__, str(theirs.fileno())]
            self.server = subprocess.Popen(command, env=self.env, pass_fds=[theirs.fileno()], **pipes)
        atexit.register(self._stop)

    def _stop(self):
        self.socket.close()
        self.server.communicate()

    def _answer(self):
        answer = self.socket.recv(99)
        assert answer, self.server.stderr.read().decode()
        return int(answer)

    def run(self, source, arguments, cwd, typed, env):
        """As `subprocess.run` of `python -c SOURCE ARGUMENTS`, with `typed` as its input and the output captured."""
        if self.socket is None:
            self._start()
        (their_stdin, stdin), (stdout, their_stdout), (stderr, their_stderr) = (os.pipe() for _ in range(3))
        os.write(stdin, typed)
        os.close(stdin)
        request = json.dumps([source, arguments, str(cwd), env], default=os.fspath).encode()
        socket.send_fds(self.socket, [request], [their_stdin, their_stdout, their_stderr])
        for descriptor in (their_stdin, their_stdout, their_stderr):
            os.close(descriptor)
        pid = self._answer()
        try:
            outputs = _read_all(stdout, stderr)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            raise
        finally:
            os.close(stdout)
            os.close(stderr)
            status = self._answer()
        return subprocess.CompletedProcess(arguments, status, *outputs)


def _read_all(*descriptors):
    parts = {descriptor: [] for descriptor in descriptors}
    with selectors.DefaultSelector() as selector:
        for descriptor in descriptors:
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map():
            for key, _ in selector.select():
                if part := os.read(key.fd, 1 << 16):
                    parts[key.fd].append(part)
                else:
                    selector.unregister(key.fd)
    return [b"".join(parts[descriptor]) for descriptor in descriptors]


def _serve(client):
    """Forks for each request, and answers with the fork's id and then its status. Only a fork returns."""
    while True:
        request, streams, _, _ = socket.recv_fds(client, LONGEST_REQUEST, 3)
        if not request:
            os._exit(0)
        if not (pid := os.fork()):
            return json.loads(request), streams
        for descriptor in streams:
            os.close(descriptor)
        client.send(b"%d" % pid)
        client.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _load_emulator():
    """pyghostty parses its C declarations as it is imported and first used, which takes longer than all the rest."""
    from harness.drive.capture.screen import Layout, Screen

    with contextlib.closing(Screen((9, 2), False, Layout())) as screen:
        screen.feed(b"a")
        screen.transcript()


def _main():
    for name in MODULES:
        importlib.import_module(name)
    if importlib.util.find_spec("pyghostty"):
        _load_emulator()
    gc.freeze()
    with socket.socket(fileno=int(sys.argv[1])) as client:
        (source, arguments, cwd, env), streams = _serve(client)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.path.insert(0, os.getcwd())
    sys.argv[1:] = arguments
    exec(source, {})


if __name__ == "__main__":
    _main()
