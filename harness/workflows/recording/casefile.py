"""A case file that is about to gain or change one case."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from harness.files import locked, require_writable, write
from harness.goldens import store
from harness.load import editing, nodes
from harness.load.resolve import Loader, fold
from harness.load.suite import is_case_file, loaded
from harness.load.textfile import read_text, read_text_or_empty
from harness.load.values import name_problem
from harness.load.writing import Value
from harness.model.case import Case, relative_path
from harness.model.errors import HarnessError
from harness.model.paths import YAML_SUFFIXES
from harness.model.text import quoted, visible
from harness.workflows.updating.sharing import Sharing


class CaseFile:
    def __init__(self, path: str, name: str | None, force: bool) -> None:
        self.path, self.name, self._force = os.path.abspath(path), name, force
        self.label = visible(relative_path(path))
        if not is_case_file(os.path.basename(path)):
            raise HarnessError(
                f"{self.label} cannot be a case file, whose name ends in {YAML_SUFFIXES[0]} and is not program.yaml; "
                "name the file and then the command, as in: harness record cases/first.yaml -- COMMAND"
            )
        if name is not None and (problem := name_problem(name)):
            raise HarnessError(problem)
        self.saved = read_text_or_empty(self.path)
        self._text = self.saved.text
        self._own: dict[str, Value] = {}
        root = editing.root_of(self._text, relative_path(path))
        self.is_new = root is None
        listed = root.entries.get("cases") if root else None
        # A file may stand ready for its first case, with only settings in it.
        has_cases = listed is not None and not editing.is_empty(listed[1])
        self._others = [case for case in loaded(self.path, self._text) if case.name != name] if has_cases else []
        if name is None and listed:
            raise HarnessError(f"{self.label} holds named cases; give the new one a name with --name")
        if editing.case_node(root, name) and not force:
            what = "a case" if name is None else f"the case {quoted(name)}"
            raise HarnessError(
                f"{self.label} already holds {what}; add another with --name, or replace it with --force"
            )
        if root and not listed and name is not None and self._is_a_case(root):
            self._name_the_first(name)

    def _is_a_case(self, root: nodes.Mapping) -> bool:
        """Whether a file with no list of cases is one itself, and not only settings: it has input or a golden."""
        if {"input", "input_file", "stdin_file"} & root.entries.keys():
            return True
        return any(os.path.exists(case.golden) for case in Loader().cases(self.path, self._text))

    def _name_the_first(self, name: str) -> None:
        """The file's one case becomes the first of a list, and keeps its golden."""
        first, *rest = loaded(self.path, self._text)
        if rest or first.id != first.place.file:
            raise HarnessError(
                f'{self.label} is one case with a list of seeds or languages; first move it under "cases:"'
            )
        folder, file = os.path.split(self.path)
        stem = os.path.splitext(file)[0]
        old: dict[str, Value] = {"transcript": os.path.relpath(first.golden, folder)}
        old_name = "first" if fold(name) != "first" else "original"
        self._text = editing.with_settings(self._text, relative_path(self.path), old_name, old)
        self._others = loaded(self.path, self._text)
        if first.shares_golden:
            self._own["transcript"] = f"{stem}/{name}.screen"
        if first.skip:
            self._own["skip"] = False

    def edited(self, launch: Mapping[str, Value], settings: Mapping[str, Value]) -> tuple[str, list[Case]]:
        """The file's new text, and the cases that the settings make. In a new file, `launch` serves later cases too."""
        text, file = self._text, relative_path(self.path)
        if self.is_new:
            text, launch = editing.with_settings(text, file, None, launch), {}
        text = editing.with_settings(text, file, self.name, {**launch, **settings, **self._own})
        cases = loaded(self.path, text)
        kept = [
            case._replace(place=old.place) for case, old in zip(_without(cases, self.name), self._others, strict=False)
        ]
        if kept != self._others:
            raise HarnessError(
                f"changing this case would change others in {self.label}, through an anchor; edit it by hand"
            )
        return text, [case for case in cases if case.name == self.name]

    def require_savable(self, cases: list[Case]) -> None:
        """Raise now for what would keep these cases from being saved after someone has played them."""
        for path in (self.path, *(golden for case in cases for golden in case.all_goldens)):
            require_writable(path)
        Sharing(cases).groups(cases)

    def given(self, text: str, case: Case) -> set[str]:
        """The settings that this text of the file, or the program, gives the case."""
        root = editing.root_of(text, self.label)
        layers = [root, editing.case_node(root, self.name)]
        programs = (path for path in case.sources[1:] if os.path.splitext(os.path.basename(path))[0] == "program")
        layers += [editing.root_of(read_text(path).text, path) for path in programs if path.endswith(YAML_SUFFIXES)]
        return {key for layer in layers if layer for key in layer.entries}

    def save(
        self,
        launch: Mapping[str, Value],
        settings: Mapping[str, Value],
        goldens: Mapping[str, bytes],
        still_holds: Callable[[], bool] | None = None,
    ) -> bool:
        """Make the edit in the file as it is now, which may have gained a case while this one was played.

        `still_holds` is asked while the edit is in place. If it says no, nothing is saved, and the result is False.
        """
        played = self.edited(launch, settings)[1]
        with locked(self.path):
            now = CaseFile(self.path, self.name, self._force)
            text, cases = now.edited(launch, settings)
            if [case._replace(place=old.place) for case, old in zip(cases, played, strict=False)] != played:
                raise HarnessError(f"{self.label} has changed meanwhile, so it is left as it is")
            content = now.saved.saved(text)
            if still_holds:
                with _replaced(self.path, content):
                    if not still_holds():
                        return False
            store.write(goldens, along_with={self.path: content})
        return True


@contextlib.contextmanager
def _replaced(path: str, content: bytes) -> Iterator[None]:
    """Give a file this content for a while."""
    file = Path(path).resolve()
    old = file.read_bytes() if file.exists() else None
    try:
        write({path: content})
        yield
    finally:
        if old is None:
            file.unlink(missing_ok=True)
        else:
            write({path: old})


def _without(cases: list[Case], name: str | None) -> list[Case]:
    return [case for case in cases if case.name != name]
