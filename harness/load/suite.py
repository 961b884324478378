"""Finds the case files that paths and ids name."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from harness.load.project import project_root
from harness.load.resolve import Loader, fold
from harness.model.case import Case, relative_path
from harness.model.errors import Fault, HarnessError, InvalidFiles, cause, suggestion
from harness.model.paths import YAML_SUFFIXES
from harness.model.steps import Secret
from harness.model.text import visible

DEFAULT_TARGET = "cases"
NOT_CASES = frozenset({"seeds", "reports", "fixtures"})


def is_case_file(name: str) -> bool:
    stem, suffix = os.path.splitext(name)
    # "._" and ".#" start the names of macOS's resource forks and of Emacs's locks.
    return suffix.lower() in YAML_SUFFIXES and stem != "program" and not name.startswith(("._", ".#"))


def _holds_no_cases(folder: str) -> bool:
    name = os.path.basename(folder)
    return name in NOT_CASES or name.startswith(".")


def walk(
    top: str, skip: Callable[[str], bool] = _holds_no_cases, *, strict: bool = True, links: bool = True
) -> Iterator[str]:
    """Every file under a folder, in an order that is the same on every machine. Links are followed once.

    `strict` makes a folder that cannot be read an error.
    """

    def unreadable(error: OSError) -> None:
        if strict:
            raise HarnessError(f"cannot read the folder {visible(relative_path(error.filename))}: {cause(error)}")

    seen: set[str] = set()
    pending = [top]
    while pending:
        folder = pending.pop()
        if (real := os.path.realpath(folder) if links else folder) in seen:
            continue
        seen.add(real)
        # One level at a time, since os.walk recurses before Python 3.12.
        _, folders, names = next(os.walk(folder, onerror=unreadable), (folder, [], []))
        inner = [os.path.join(folder, name) for name in sorted(folders, reverse=True)]
        pending += [path for path in inner if (links or not os.path.islink(path)) and not skip(path)]
        yield from (os.path.join(folder, name) for name in sorted(names))


def split_target(target: str) -> tuple[str, str]:
    """A path or an id, as an absolute path and the rest of the id."""
    if not os.path.lexists(target) and (found := re.fullmatch(r"(?is)(.*?\.ya?ml)(::.*|\[.*\])", target)):
        return os.path.abspath(found[1]), found[2]
    return os.path.abspath(target), ""


def case_files(path: str) -> list[str]:
    if os.path.isdir(path):
        return [file for file in walk(path) if is_case_file(os.path.basename(file))]
    if not os.path.lexists(path):
        folder, name = os.path.split(path)
        otherwise = _without_cases(folder) if name == DEFAULT_TARGET else "check the path"
        within = relative_path(path).removesuffix(name)
        advice = suggestion(name, os.listdir(folder) if os.path.isdir(folder) else [], otherwise, within)
        raise HarnessError(visible(f"there is no file or folder {relative_path(path)}; {advice}"))
    if not path.lower().endswith(YAML_SUFFIXES):
        raise HarnessError(f"{visible(relative_path(path))} is not a case file; give a .yaml file, a folder or an id")
    return [path]


def _without_cases(folder: str) -> str:
    """Advice for a folder that has no folder of cases."""
    if os.path.basename(folder) == DEFAULT_TARGET:
        return "run harness from the folder above"
    root = project_root(folder)
    if os.path.isdir(os.path.join(root, DEFAULT_TARGET)):
        return f"run harness from {root}, which has one"
    return "give the path of your cases, or make a first one with `harness record` or `harness init`"


def load(targets: Sequence[str]) -> list[Case]:
    """The cases that the paths and ids name, each once. Raises with every fault in their files."""
    loader = Loader()
    wanted = [(file, rest) for path, rest in map(split_target, targets) for file in case_files(path)]
    by_file = {file: loader.cases(file) for file in dict.fromkeys(file for file, _ in wanted)}
    if faults := loader.faults + collisions(case for cases in by_file.values() for case in cases):
        raise InvalidFiles(faults)
    chosen = {case.id: case for file, rest in wanted for case in _named(by_file[file], rest)}
    return _told_of_secrets(list(chosen.values()), [case for cases in by_file.values() for case in cases])


def loaded(path: str, text: str) -> list[Case]:
    """The cases of a text, as if it stood at the path. Raises with its faults."""
    loader = Loader()
    cases = loader.cases(path, text)
    if faults := loader.faults + collisions(cases):
        raise InvalidFiles(faults)
    return cases


def _told_of_secrets(chosen: list[Case], everyone: list[Case]) -> list[Case]:
    """The cases, each knowing the secrets of all, if there is a build. One that fails may print any of them."""
    if not any(one.build for case in chosen for one in case.implementations):
        return chosen
    secrets = tuple(dict.fromkeys(step for case in everyone for step in case.steps if isinstance(step, Secret)))
    return [case._replace(suite_secrets=secrets) for case in chosen]


def _named(cases: list[Case], rest: str) -> list[Case]:
    """The cases of one file that an id names. Without its brackets, it names every seed and language."""
    if not rest:
        return cases
    wanted = cases[0].place.file + rest
    if named := [case for case in cases if case.id == wanted or f"::{case.name}" == rest]:
        return named
    advice = suggestion(wanted, (case.id for case in cases), "`harness list` shows the ids")
    raise HarnessError(visible(f"there is no case {wanted}; {advice}"))


def collisions(cases: Iterable[Case]) -> list[Fault]:
    """Cases whose goldens would be one file, here or on macOS, though they did not ask to share."""
    faults = []
    users: dict[str, tuple[Case, str | None, str]] = {}
    for case in cases:
        views = case, *map(case.with_goldens_of, case.differing)
        for output, path in (golden for view in views for golden in view.goldens.items()):
            other, other_output, other_path = users.setdefault(key := fold(path), (case, output, path))
            if (output, path) == (other_output, other_path) and (
                other is case or case.shares_golden or other.shares_golden
            ):
                if not case.shares_golden:
                    users[key] = case, output, path
                continue
            message = f"the golden {relative_path(path)} collides with that of {other.id}; rename one of them"
            faults.append(Fault(case.place, message))
    return faults
