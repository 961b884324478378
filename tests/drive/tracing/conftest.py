import functools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
BUILDS = {
    "timers": ["cc", "-w", "-pthread", "-o", "timers", PROGRAMS / "timers.c", "-lrt"],
    "blocking": ["cc", "-w", "-o", "blocking", PROGRAMS / "blocking.c", "-lrt"],
    "python-glibc": ["cc", "-w", "-pthread", "-o", "python-glibc", PROGRAMS / "turns.c"],
    "python-musl": ["musl-gcc", "-w", "-o", "python-musl", PROGRAMS / "turns.c"],
    "watcher": ["cc", "-w", "-pthread", "-o", "watcher", PROGRAMS / "watcher.c"],
    "c": ["cc", "-w", "-o", "c", PROGRAMS / "dice.c"],
    "static": ["cc", "-w", "-static", "-o", "static", PROGRAMS / "dice.c"],
    "checked": ["cc", "-w", "-fsanitize=leak", "-o", "checked", PROGRAMS / "dice.c"],
    "rust": ["rustc", "-o", "rust", PROGRAMS / "dice.rs"],
    "go": ["go", "build", "-o", "go", PROGRAMS / "dice.go"],
    "java": ["javac", "-d", "java", PROGRAMS / "Dice.java"],
}


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Gives the path of a program, which is compiled when it is first asked for."""
    folder = tmp_path_factory.mktemp("built")

    @functools.cache
    def build(name):
        if not shutil.which(compiler := BUILDS[name][0]):
            pytest.skip(f"not installed: {compiler}")
        subprocess.run(BUILDS[name], cwd=folder, check=True, env=os.environ | {"CGO_ENABLED": "0"})
        return str(folder / name)

    return build
