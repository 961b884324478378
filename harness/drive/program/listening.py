"""Whether a server is listening."""

import contextlib
import glob
import os
import socket
from collections.abc import Iterable
from pathlib import Path

_LISTENING = "0A"
_ACCEPTS_CONNECTIONS = 0x10000


def is_shown(pids: Iterable[int], port: int) -> bool:
    """Whether /proc shows the port in use by a server, or one of the processes listening on any TCP or Unix socket."""
    stream = [row for row in _rows("tcp", "tcp6") if row[3] == _LISTENING]
    if any(row[1].endswith(f":{port:04X}") for row in stream + _rows("udp", "udp6")):
        return True
    inodes = [row[9] for row in stream] + [row[6] for row in _rows("unix") if _accepts(row)]
    return not _open_files(pids).isdisjoint(f"socket:[{inode}]" for inode in inodes)


def is_found(port: int, folders: Iterable[str]) -> bool:
    """Without /proc: whether the port takes a connection, or a Unix socket lies in one of the folders."""
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return any(Path(path).is_socket() for folder in folders for path in glob.glob(glob.escape(folder) + "/*"))


def _accepts(row: list[str]) -> bool:
    # A socket's name may hold a newline, and the rest of it then looks like a row.
    return row[3:4] == [f"{_ACCEPTS_CONNECTIONS:08X}"] and len(row) > 6


def _rows(*tables: str) -> list[list[str]]:
    rows = []
    for table in tables:
        with contextlib.suppress(OSError), open(f"/proc/self/net/{table}", errors="replace") as file:
            rows += [line.split() for line in file][1:]
    return rows


def _open_files(pids: Iterable[int]) -> set[str]:
    names = set()
    for path in (path for pid in pids for path in glob.glob(f"/proc/{pid}/fd/*")):
        with contextlib.suppress(OSError):
            names.add(os.readlink(path))
    return names
