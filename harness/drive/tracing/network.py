"""Whether a run waits on a connection to something outside it, which keeps real time, or on data in transit."""

import contextlib
import glob
import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

_LISTENING, _CONNECTED, _AWAITS_RECEIPT = "0A", "01", "01"


class _Socket(NamedTuple):
    local: str
    remote: str
    state: str
    inode: int
    timer: str


def _table(pid: int, names: Iterable[str] = ("tcp", "tcp6", "udp", "udp6")) -> list[_Socket]:
    sockets = []
    for name in names:
        with contextlib.suppress(OSError), open(f"/proc/{pid}/net/{name}") as file:
            rows = [line.split() for line in file][1:]
            sockets += [_Socket(row[1], row[2], row[3], int(row[9]), row[5][:2]) for row in rows]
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
        self._far_ends: dict[int, tuple[str, str]] = {}
        """For each connection within the run, the local and the remote port as its other end has them."""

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
            self._far_ends |= {
                one.inode: (_port(one.remote), _port(one.local))
                for one in table
                if one.inode in new and one.inode not in outside and one.state == _CONNECTED
            }
        return any(self._leads_outside.get(inode) for inode in inodes)

    def leads_inside(self, inodes: Collection[int], pids: Collection[int]) -> bool:
        self.leads_outside(inodes, pids)
        return not self._far_ends.keys().isdisjoint(inodes)

    def is_delivering(self, inodes: Collection[int], pid: int) -> bool:
        """Whether more may be on its way to one of these. TCP holds small writes back for a moment of real time."""
        ends = {self._far_ends.get(inode) for inode in inodes}
        senders = (one for one in _table(pid, ("tcp", "tcp6")) if one.timer == _AWAITS_RECEIPT)
        return any((_port(one.local), _port(one.remote)) in ends for one in senders)
