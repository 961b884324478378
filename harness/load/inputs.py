"""Finds where a case's steps are written, and gives that file's content with other steps. It writes nothing."""

import difflib
import functools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from harness.load import editing, nodes, steps, writing
from harness.load.layouts import Plan, rewritten
from harness.load.resolve import Loader
from harness.load.textfile import MAX_INPUT_BYTES, TextFile, decoded, lines_of, read_bytes, read_text
from harness.model.case import Case, relative_path
from harness.model.errors import Fault, HarnessError, InvalidFiles, Place
from harness.model.steps import Line, Secret, Step
from harness.model.text import SURROGATE, visible

Address = tuple[int, ...]
"""The way to a node from the root, as indexes of items. Unlike a line number, it outlasts an edit of another input."""

_INPUT_FILES = ("input_file", "stdin_file")


@dataclass(frozen=True)
class InputSource:
    """One written input. It is equal for exactly the cases that share it."""

    path: str
    """The real path of its file."""
    address: Address | None
    """Of the value of `input`, or of the case if it has no input yet. None if the whole file is the input."""
    case: Case = field(compare=False, repr=False)
    """One of the cases that use it."""


def source_of(case: Case) -> InputSource:
    """Where the case's steps are written. A case that has none would get an `input` of its own."""
    path = case.sources[0]
    document = _read(path)
    own = document.cases.get(case.name)
    if own is None:
        raise _changed_meanwhile(path)
    layers = [(path, document, own), (path, document, document.root)]
    if case.program:
        program = _read(case.sources[1])
        layers.append((case.sources[1], program, program.root))
    for file, holder, layer in layers:
        if "input" in layer.entries:
            return InputSource(os.path.realpath(file), holder.addresses[layer.entries["input"][1]], case)
        if not layer.entries.keys().isdisjoint(_INPUT_FILES):
            return InputSource(os.path.realpath(case.sources[2 if case.program else 1]), None, case)
    return InputSource(os.path.realpath(path), document.addresses[own], case)


def edited(source: InputSource, plan: Plan) -> bytes:
    """The new content of the source's file. In the plan, an int keeps the old step of that index, and a step is new."""
    return all_edited({source: plan})[source.path]


def all_edited(plans: Mapping[InputSource, Plan]) -> dict[str, bytes]:
    """The new content of each file, by its path. Raises unless it loads with the planned steps and no other change."""
    by_file: dict[str, dict[InputSource, Plan]] = {}
    for source, plan in plans.items():
        by_file.setdefault(source.path, {})[source] = plan
    contents = {path: _edited_file(path, its_plans) for path, its_plans in by_file.items()}
    for case_file in dict.fromkeys(source.case.sources[0] for source in plans):
        if (path := os.path.realpath(case_file)) in contents:
            loader = Loader()
            loader.cases(case_file, decoded(contents[path], relative_path(path)).text)
            if loader.faults:
                raise _refusal(path, _would_be_invalid(loader.faults))
    return contents


class _Document:
    """A case file or a program file, parsed."""

    def __init__(self, text: str, file: str) -> None:
        self.root = editing.root_of(text, file) or nodes.Mapping(Place(file), flow=False)
        self.cases: dict[str | None, nodes.Mapping] = {None: self.root}
        """Each mapping of settings, by the case's name. The file's own are under None."""
        self.cases.update(editing.named_cases(self.root).items())
        self.addresses: dict[nodes.Node, Address] = {}
        """Where each node is written out, which for an alias is at its anchor."""
        self._index(self.root, ())
        self.nodes = {address: node for node, address in self.addresses.items()}

    def _index(self, node: nodes.Node, address: Address) -> None:
        if node not in self.addresses:
            self.addresses[node] = address
            for index, item in enumerate(node.items if isinstance(node, nodes.Collection) else ()):
                self._index(item, (*address, index))


_parsed = functools.lru_cache(maxsize=4)(_Document)


def _read(path: str) -> _Document:
    return _parsed(read_text(path).text, relative_path(path))


def _planned(source: InputSource, plan: Plan) -> tuple[Step, ...]:
    """The steps that the plan gives. Raises if the case cannot have them."""
    old = source.case.steps
    if source.address is None and source.case.mode == "pipe":
        raise _refusal(source.path, "a pipe takes this file all at once, so it has no steps to change")
    if any(isinstance(entry, int) and not 0 <= entry < len(old) for entry in plan):
        raise ValueError("the plan keeps a step that the input does not have")
    planned = tuple(old[entry] if isinstance(entry, int) else entry for entry in plan)
    if problem := steps.misfit(planned, source.case.mode):
        raise _refusal(source.path, problem)
    if any(re.search(SURROGATE, step.text) for step in planned):
        raise _refusal(source.path, "a new step holds bytes that are not valid UTF-8")
    return planned


def _edited_file(path: str, plans: Mapping[InputSource, Plan]) -> bytes:
    name = relative_path(path)
    data = read_bytes(path, MAX_INPUT_BYTES)
    file = decoded(data, name)
    whole = next((source for source in plans if source.address is None), None)
    if whole is None:
        text = _with_inputs(file.text, path, plans)
    elif len(plans) == 1:
        text = _with_lines(file.text, whole, _planned(whole, plans[whole]))
    else:
        raise _refusal(path, "it is both an input_file and a file of settings")
    content = _saved(data, file, text)
    if decoded(content, name).text != text:
        raise _refusal(path, "it would be read back as other text")
    return content


def _with_lines(text: str, source: InputSource, planned: Sequence[Step]) -> str:
    """The new text of an `input_file`."""
    if tuple(map(Line, lines_of(text))) != source.case.steps:
        raise _changed_meanwhile(source.path)
    for step in planned:
        if not isinstance(step, Line) or "\n" in step.text:
            what = "a line with a line end in it" if isinstance(step, Line) else f"a {step.kind} step"
            raise _refusal(source.path, f"an input_file holds only plain lines, not {what}; move its lines to `input`")
    new = "".join(f"{step.text}\n" for step in planned)
    # An empty last line needs its line end.
    return new[:-1] if _is_unended(text) and planned and planned[-1].text else new


def _with_inputs(text: str, path: str, plans: Mapping[InputSource, Plan]) -> str:
    """The new text of a YAML file, once it has been read back."""
    name = relative_path(path)
    before = _parsed(text, name)
    wanted = {_target(before, source): _planned(source, plan) for source, plan in plans.items()}
    changes = {source: plan for source, plan in plans.items() if list(plan) != list(range(len(source.case.steps)))}
    try:
        new = _rewritten(text.removesuffix("\n") + "\n", name, changes)
        if _is_unended(text) and not any(_surprises(before, _parsed(new[:-1], name), wanted)):
            return new[:-1]
        problem = next(_surprises(before, _parsed(new, name), wanted), None)
    except InvalidFiles as error:
        problem = _would_be_invalid(error.faults)
    if problem:
        raise _refusal(path, problem)
    return new


def _target(document: _Document, source: InputSource) -> nodes.Node:
    """The source's node, if it still says what the case was read from."""
    node = None if source.address is None else document.nodes.get(source.address)
    if isinstance(node, nodes.Mapping):
        if node is document.cases.get(source.case.name) and node.entries.keys().isdisjoint(("input", *_INPUT_FILES)):
            return node
    elif node is not None and steps.steps(node) == source.case.steps:
        return node
    raise _changed_meanwhile(source.path)


def _rewritten(text: str, name: str, plans: Mapping[InputSource, Plan]) -> str:
    document = _parsed(text, name)
    edits = []
    missing = []
    for source, plan in plans.items():
        assert source.address is not None
        if isinstance(document.nodes[source.address], nodes.Mapping):
            missing.append(source)
        else:
            parent = document.nodes[source.address[:-1]]
            assert isinstance(parent, nodes.Collection)
            edits.append((parent, source.address[-1], plan))
    text = rewritten(text, edits)
    for source in missing:
        written = writing.steps(_planned(source, plans[source]))
        text = editing.with_settings(text, name, source.case.name, {"input": written})
    return text


def _surprises(before: _Document, after: _Document, wanted: Mapping[nodes.Node, Sequence[Step]]) -> Iterator[str]:
    """Each way in which the new file says something other than the old one with the wanted steps."""
    if list(before.cases) != list(after.cases):
        yield "the names of its cases would change too"
        return
    for name, old in before.cases.items():
        old_settings, new_settings = _settings(old), _settings(after.cases[name])
        if (target := old_settings.get("input", old)) in wanted:
            old_settings.pop("input", None)
            written = new_settings.pop("input", None)
            if not _are_planned(() if written is None else steps.steps(written), wanted[target]):
                yield "the steps would not be read back as they were meant; change them by hand"
        for key in old_settings | new_settings:
            if _value(old_settings, key) != _value(new_settings, key):
                owner = "" if name is None else f" of the case {name}"
                yield f'"{key}"{owner} would change too; write it out in place of its alias'


def _settings(layer: nodes.Mapping) -> dict[str, nodes.Node]:
    return {key: node for key, (_, node) in layer.entries.items() if key != "cases" and not key.startswith("x-")}


def _value(settings: Mapping[str, nodes.Node], key: str) -> writing.Value | None:
    return writing.value_of(settings[key]) if key in settings else None


def _are_planned(found: Sequence[Step], planned: Sequence[Step]) -> bool:
    """Whether they are the same steps. A line that repeats a secret is rightly read as one."""
    return len(found) == len(planned) and all(
        step == meant or (isinstance(meant, Line) and step == Secret(meant.value))
        for step, meant in zip(found, planned, strict=True)
    )


def _is_unended(text: str) -> bool:
    return bool(text) and not text.endswith("\n")


def _saved(data: bytes, file: TextFile, text: str) -> bytes:
    """The text in the file's form. Where the file mixes LF and CRLF, each line that stays keeps its own."""
    if file.saved(file.text) == data:
        return file.saved(text)
    ends = [*re.findall(r"\r?\n", data[len(file.mark) :].decode(file.encoding)), file.newline]
    *lines, rest = text.split("\n")
    ended = [line + file.newline for line in lines]
    for old, new, size in difflib.SequenceMatcher(None, file.text.split("\n"), lines).get_matching_blocks():
        ended[new : new + size] = [lines[new + offset] + ends[old + offset] for offset in range(size)]
    return file.mark + "".join([*ended, rest]).encode(file.encoding)


def _would_be_invalid(faults: Sequence[Fault]) -> str:
    return f"it would no longer load ({faults[0].message})"


def _refusal(path: str, reason: str) -> HarnessError:
    return HarnessError(visible(f"cannot change the steps in {relative_path(path)}: {reason}"))


def _changed_meanwhile(path: str) -> HarnessError:
    return _refusal(path, "the file has changed since its cases were read; run the command again")
