"""Finds the project that a case file belongs to, and its programs and seeds."""

import itertools
import os

from harness.model.paths import YAML_SUFFIXES, upwards


def suite_root(path: str) -> str:
    """How far up to look for other case files: to the current folder, or the nearest that looks like a project."""
    return _suite_root(path if os.path.isdir(path) else os.path.dirname(path))


def _suite_root(start: str) -> str:
    folders = _candidates(start)
    marks = ("cases", "programs", "seeds", ".git")
    marked = (folder for folder in folders if any(os.path.exists(os.path.join(folder, mark)) for mark in marks))
    nearest = next(marked, folders[0])
    return min(nearest, os.getcwd(), key=len) if os.getcwd() in folders else nearest


def project_root(folder: str) -> str:
    """The real path of the git work tree that holds a folder of case files or, with none, of the suite's root."""
    folder = os.path.realpath(folder)
    work_trees = (one for one in _candidates(folder) if os.path.lexists(os.path.join(one, ".git")))
    return next(work_trees, None) or _suite_root(folder)


def _candidates(folder: str) -> list[str]:
    """The folder and those above it, but not those that hold much besides a project."""
    too_wide = {os.sep, os.path.expanduser("~"), os.path.realpath("/tmp")}
    return [folder, *(one for one in upwards(os.path.dirname(folder)) if one not in too_wide)]


def seeds_path(case_file: str, program: str | None) -> str:
    """The file of named seeds for a case, or where a new one belongs. With no program, it is named as the case file."""
    stem = program or os.path.splitext(os.path.basename(case_file))[0]
    folders = list(upwards(os.path.dirname(os.path.abspath(case_file))))
    for folder, suffix in itertools.product(folders, YAML_SUFFIXES):
        if os.path.isfile(path := os.path.join(folder, "seeds", stem + suffix)):
            return path
    marks = ("seeds", "programs", "cases")
    roots = (folder for folder in folders if any(os.path.isdir(os.path.join(folder, mark)) for mark in marks))
    return os.path.join(next(roots, folders[0]), "seeds", stem + ".yaml")


def programs_above(start: str) -> dict[str, str]:
    """The file of each program that a case in this folder can name. Of two with one name, the nearer counts."""
    found: dict[str, str] = {}
    for folder in upwards(start):
        try:
            names = sorted(os.listdir(os.path.join(folder, "programs")))
        except OSError:
            continue
        for name, suffix in itertools.product(names, YAML_SUFFIXES):
            if os.path.isfile(path := os.path.join(folder, "programs", name, "program" + suffix)):
                found.setdefault(name, path)
    return found
