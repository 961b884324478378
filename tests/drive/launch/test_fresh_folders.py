"""A run's folders are fresh, whatever the run before it did to its own."""

import os
from types import SimpleNamespace

import pytest
from support import python

from harness.drive import temporary
from harness.drive.launch import fresh_folders

LOOK = """
import os
for folder in (os.environ[name] for name in ("HARNESS_WORK", "HOME", "TMPDIR")):
    status = os.stat(folder)
    print(oct(status.st_mode), status.st_mtime, status.st_atime, os.listdir(folder))
print(sorted(os.listdir(os.environ["HARNESS_WORK"] + "/..")))
"""
DEEDS = {
    "nothing": "pass",
    "writes": "open(home + '/notes', 'w')",
    "hides-a-write": "was = os.stat(home); open(home + '/notes', 'w'); os.utime(home, (was.st_atime, was.st_mtime))",
    "changes-rights": "os.chmod(home, 0o700)",
    "removes": "os.rmdir(home)",
    "writes-beside": "open(home + '/../notes', 'w')",
    "lists": "os.listdir(home)",
}


def in_turn(suite, **first):
    fresh = "0o40755 1704110340.0 1704110340.0 []\n" * 3 + "['work', 'work.home', 'work.tmp']\n"
    suite.case("", stem="a", **first)
    suite.case(fresh, stem="b", command=python(LOOK))
    suite.run("-j", 1).passes(2)


@pytest.mark.parametrize("deed", DEEDS.values(), ids=DEEDS)
def test_the_next_run_sees_nothing_of_it(suite, deed):
    source = f"import os; home = os.environ['HOME']; {deed}"
    in_turn(suite, command=python(source))


def test_the_next_run_gets_none_of_its_files(suite):
    in_turn(suite, command="true", files={"notes": "hello"})


def test_the_next_run_has_its_own_time(suite):
    in_turn(suite, command="true", pin="clock", now="2010-01-01T00:00:00Z")


def test_the_next_run_sees_nothing_that_came_between_the_two(tmp_path, monkeypatch):
    names = iter(["first", "second"])
    monkeypatch.setattr(temporary, "new_path", lambda *_: str(tmp_path / next(names)))
    monkeypatch.setattr(fresh_folders, "_spares", {})
    first, second = (fresh_folders.FreshFolders(SimpleNamespace(mode="pty", files=None, now=1000)) for _ in range(2))
    first.make(may_reuse=True)
    first.remove()
    (tmp_path / "first/work.home/late").touch()
    second.make(may_reuse=True)
    assert list(map(os.listdir, [*second.paths, tmp_path])) == [[], [], [], ["second"]]
