"""Whether a run waits on a connection to something outside it, which keeps real time."""

import contextlib
import glob
import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

_LISTENING = "0A"


class _Socket(NamedTuple):
    local: str
    remote: str
    state: str
    inode: int


def _table(pid: int) -> list[_Socket]:
    sockets = []
    for name in ("tcp", "tcp6", "udp", "udp6"):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/net/{name}") as file:
            rows = [line.split() for line in file][1:]
            sockets += [_Socket(row[1], row[2], row[3], int(row[9])) for row in rows]
    return sockets


def _port(address: str) -> str:
    return address.rpartition(":")[2]


def _held_by(pids: Iterable[int]) -> set[int]:
    inodes = set()
    for path in (path for pid in pids for path in glob.glob(f"/proc/{pid}/fd/*")):
        with contextlib.suppress(OSError):
            inodes.add(os.stat(path).st_ino)
    return inodes


class Network:
    def __init__(self) -> None:
        self._leads_outside: dict[int, bool] = {}

    def leads_outside(self, inodes: Collection[int], pids: Collection[int]) -> bool:
        """`pids` are the run's processes. A socket is judged once, when it is first waited on."""
        if pids and (new := set(inodes) - self._leads_outside.keys()):
            table, held = _table(min(pids)), _held_by(pids)
            # A connection within the run has its other end there, or still waits at a port that the run listens on.
            own_ports = {_port(one.local) for one in table if one.inode in held}
            outside = {
                one.inode
                for one in table
                if one.state != _LISTENING and _port(one.remote) != "0000" and _port(one.remote) not in own_ports
            }
            self._leads_outside |= {inode: inode in outside for inode in new}
        return any(self._leads_outside.get(inode) for inode in inodes)
