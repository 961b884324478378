"""A Python program that is installed with `pip install -e` runs from the project's copy."""

import sys
import venv

import pytest

APP = """
import pathlib
notes = pathlib.Path(__file__).with_name("notes.txt")
print(notes.read_text())
notes.write_text("lost")
"""
FINDER = """
import importlib.util, sys
MAPPING = {{"app": {path!r}}}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py") if name in MAPPING else None
sys.meta_path.append(Finder)
"""
PACKAGES = ".venv/lib/python{}.{}/site-packages".format(*sys.version_info)


def install(suite, by):
    venv.create(suite.root / ".venv", symlinks=True)
    suite.write("src/app/__init__.py", APP)
    suite.write("src/app/notes.txt", "mine")
    if by == "path":
        suite.write(f"{PACKAGES}/app.pth", f"{suite.root}/src\n")
    else:
        suite.write(f"{PACKAGES}/__editable___app_finder.py", FINDER.format(path=f"{suite.root}/src/app"))
        suite.write(f"{PACKAGES}/app.pth", "import __editable___app_finder\n")
    return [str(suite.root / ".venv/bin/python"), "-c", "import app"]


@pytest.mark.parametrize("by", ["path", "finder"])
def test_what_it_saves_beside_its_code_stays_in_the_copy(suite, by):
    suite.case("mine\n", command=install(suite, by)).run("--repeat", "2").passes()
    assert suite.read("src/app/notes.txt") == b"mine"


def test_shared_code_is_still_the_real_one(suite):
    suite.case("mine\n", command=install(suite, "path"), shared=["../src"]).run().passes()
    assert suite.read("src/app/notes.txt") == b"lost"
