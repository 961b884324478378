"""The games' modules and commands, for tests. The games are scripts beside their modules, not installed packages."""

import importlib
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).resolve().parents[2]


def import_game(name):
    """Import a game's modules without leaving names as common as `words` behind for other tests to meet."""
    folder = ROOT / "programs" / name
    names = [path.stem for path in folder.glob("*.py")]
    displaced = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        modules = {name: importlib.import_module(name) for name in names}
    for name in names:
        del sys.modules[name]
    sys.modules.update(displaced)
    return SimpleNamespace(**modules)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def bagels():
    return import_game("bagels")


@pytest.fixture(scope="session")
def poker():
    return import_game("poker")


@pytest.fixture(scope="session")
def run_python():
    """Run Python in `programs/` on piped bytes, with only the given variables set."""

    def run(*arguments, typed=b"", **env):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=ROOT / "programs", input=typed, env=env, capture_output=True, timeout=60)

    return run
