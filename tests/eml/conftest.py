"""Runs the EML toolchain as its users do, in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from harness.eml.api import transpile

ROOT = Path(__file__).resolve().parents[2]


class Result(NamedTuple):
    status: int
    screen: str


class Workspace:
    """A folder of modules. Output is buffered as it is for a user, with stdout and stderr in one pipe."""

    command = (sys.executable, "-m", "harness.eml")

    def __init__(self, folder):
        self.folder = folder
        self.env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT), "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}

    def write(self, **modules):
        for name, source in modules.items():
            (self.folder / f"{name}.eml").write_bytes(source if isinstance(source, bytes) else source.encode())

    def launch(self, *command, stdin=""):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.env,
            input=stdin.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=60,
        )
        return Result(done.returncode, done.stdout.decode())

    def eml(self, *arguments, stdin=""):
        return self.launch(*self.command, *arguments, stdin=stdin)

    def both(self, main, stdin="", **siblings):
        """What both back ends give, which must be the same."""
        self.write(main=main, **siblings)
        interpreted = self.eml("run", "main.eml", stdin=stdin)
        assert interpreted == self.eml("run", "--python", "main.eml", stdin=stdin)
        return interpreted

    def cpython(self):
        """What CPython gives for the projected files, with none of our runtime around it."""
        (self.folder / "projected").mkdir()
        for path in self.folder.glob("*.eml"):
            projection = transpile(path.read_text(encoding="utf-8"), path.name)
            (self.folder / "projected" / f"{path.stem}.py").write_text(projection, encoding="utf-8")
        return self.launch(sys.executable, "-W", "ignore", "projected/main.py")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)
