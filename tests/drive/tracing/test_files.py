"""Files in the run's own folders show program times, and every folder is listed by name."""

import os
import shutil

import pytest
from support import python, traces

from harness.drive.tracing.listing import Listing

pytestmark = traces

AGES = """
import os, time
def age(path): return round(time.time() - os.lstat(path).st_mtime)
def wait(): time.sleep(100)
print("fixture", age("old"), age("."), age(os.environ["HOME"]))
log = open("log", "wb", 0); os.mkdir("d"); open("d/f", "w").close(); os.symlink("old", "link"); wait()
log.write(b"a"); os.rename("d", "e"); wait()
print("written", age("log"), age("e"), age("e/f"), age("link"), age("."), age("old"))
log.seek(0); log.write(b"b"); wait(); log.seek(0); log.write(b"c"); os.unlink("e/f"); wait(); wait()
print("in place", age("log"), age("e"), round(time.time() - os.fstat(log.fileno()).st_ctime))
os.utime("old", (5, 7)); os.utime("log"); wait()
print("set", os.stat("link")[7:9], age("log"))
open("old", "a").write("more"); wait()
print("added", age("old"))
"""


def test_files_age_by_program_time(suite):
    golden = "fixture 60 60 60\nwritten 100 200 200 200 100 260\nin place 200 200 200\nset (5, 7) 100\nadded 100\n"
    suite.case(golden, command=python(AGES), files={"old": ""}, pin="system").run().passes()


def test_a_file_outside_keeps_its_time_even_through_a_link(suite):
    source = "import os; os.symlink(os.__file__, 'link'); print(os.stat('link').st_mtime_ns)"
    suite.case(f"{os.stat(os.__file__).st_mtime_ns}\n", command=python(source), files={}, pin="system").run().passes()


@pytest.mark.skipif(not shutil.which("make"), reason="not installed: make")
@pytest.mark.parametrize("pin", [["system"], ["system", "pid"]])
def test_make_sees_the_order_of_writes_with_no_sleep(suite, pin):
    files = {"Makefile": "b: a\n\t@cp a b; echo built\n", "a": ""}
    script = "make; make -q && echo fresh; touch a; make; echo >a; make; date -r b +%FT%T"
    golden = "built\nfresh\nbuilt\nbuilt\n2024-01-01T12:00:00\n"
    suite.case(golden, command=["sh", "-c", script], files=files, pin=pin).run().passes()


@pytest.mark.skipif(not shutil.which("make"), reason="not installed: make")
@pytest.mark.parametrize("folder", ["cases", "node_modules"], ids=["copied", "linked"])
@pytest.mark.parametrize(("age", "shown"), [(100, "new\n"), (-100, "old\n")], ids=["stale", "fresh"])
def test_make_does_not_take_an_old_build_for_fresh(suite, folder, age, shown):
    suite.write("cases/Makefile", f"play: ../{folder}/built\n\t@cat $<\n../{folder}/built: source\n\t@cp $< $@\n")
    source, built = suite.write("cases/source", "new\n"), suite.write(f"{folder}/built", "old\n")
    edited = source.stat().st_mtime - 1000
    os.utime(source, (edited, edited))
    os.utime(built, (edited - age, edited - age))
    suite.case(shown, command="make", pin="system").run().passes()


def test_a_large_folder_is_listed_by_name_while_it_is_emptied(suite):
    source = """import os
names = [f"{number * 7 % 300:0200}" for number in range(300)]
for name in names: os.mkdir(name)
folder = os.open(".", os.O_RDONLY)
print(os.listdir(folder) == os.listdir(folder) == sorted(names))
print([os.rmdir(one) or one.name for one in os.scandir()] == sorted(names), os.listdir(folder))"""
    suite.case("True\nTrue []\n", command=python(source), files={}, pin="system").run().passes()


def test_a_position_in_a_listing_outlasts_changes_to_the_folder(tmp_path):
    for name in "db":
        (tmp_path / name).touch()
    listing = Listing()
    listing.refresh(str(tmp_path))
    _, after_b = listing.read(0, 3 * 24)
    (tmp_path / "b").rename(tmp_path / "c")
    listing.refresh(str(tmp_path))
    assert listing.read(after_b, 1000)[0][19::24] == b"cd"
    with pytest.raises(ValueError):
        listing.read(0, 10)


def test_ls_shows_a_new_file_as_recent_and_no_real_date(suite):
    script = "touch new; ls -la | grep -c 'Jan  1 1[12]:'"
    suite.case("3\n", command=["sh", "-c", script], files={}, pin="system").run().passes()
