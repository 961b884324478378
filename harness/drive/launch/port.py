"""Finds a free port for a run's server, and keeps every other run from taking it."""

import errno
import random
import socket

from harness.model.command import LaunchError
from harness.model.errors import cause

LOOPBACK = "127.0.0.1"
PORTS = range(20000, 26000)
"""All have five digits, and lie below those that systems give to outgoing connections."""
_TRIES = 200


def reserve() -> tuple[int, socket.socket]:
    """A port, and a socket that reserves it until it is closed.

    The server must be able to bind the port itself, so the socket holds a twin of it, which any run would need too.
    """
    for port in random.SystemRandom().sample(PORTS, _TRIES):
        try:
            return port, _reservation(port)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise LaunchError(f"cannot find a port for it: {cause(error)}", stage="server") from None
    raise LaunchError(f"found no free port from {PORTS[0]} to {PORTS[-1]}", stage="server")


def _reservation(port: int) -> socket.socket:
    twin = socket.socket()
    try:
        twin.bind((LOOPBACK, port + len(PORTS)))
        for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
            with socket.socket(type=kind) as trial:
                trial.bind((LOOPBACK, port))
    except OSError:
        twin.close()
        raise
    return twin
