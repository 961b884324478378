"""Changes a user's YAML in place, so that its comments and layout stay as they were."""

import re
from collections.abc import Callable, Mapping

from harness.load import nodes, writing
from harness.load.settings import ALTERNATIVES
from harness.load.writing import Value
from harness.model.errors import Fault, InvalidFiles


def root_of(text: str, file: str) -> nodes.Mapping | None:
    """None if the text holds nothing but comments."""
    faults: list[Fault] = []
    root = nodes.parse(text, file, faults)
    if root is not None and not isinstance(root, nodes.Mapping):
        faults.append(Fault(root.place, 'expected settings such as "command: ./game"'))
    if faults:
        raise InvalidFiles(faults)
    return root if isinstance(root, nodes.Mapping) else None


def is_empty(node: nodes.Node) -> bool:
    """Whether it holds nothing, in any of the ways that YAML has to say so."""
    if isinstance(node, nodes.Scalar) and node.plain and node.text.lower() in ("null", "~"):
        return True
    return not writing.value_of(node)


def case_node(root: nodes.Mapping | None, name: str | None) -> nodes.Mapping | None:
    """The case of that name, or with no name the file itself."""
    if name is None or root is None:
        return root
    return named_cases(root).get(name)


def named_cases(root: nodes.Mapping) -> dict[str, nodes.Mapping]:
    """The items of the file's `cases`, by their names."""
    listed = root.entries["cases"][1] if "cases" in root.entries else None
    if not isinstance(listed, nodes.Sequence):
        return {}
    named = (case for case in listed.items if isinstance(case, nodes.Mapping) and "name" in case.entries)
    return {str(writing.value_of(case.entries["name"][1])): case for case in named}


def with_settings(text: str, file: str, name: str | None, settings: Mapping[str, Value], comment: str = "") -> str:
    """Set keys in the file itself or in one of its cases, which is added if it is new."""
    root = root_of(text, file)
    if name is not None and case_node(root, name) is None:
        return _with_case(text, file, root, {"name": name, **settings})
    for key, value in settings.items():
        text = _with_key(text, case_node(root_of(text, file), name), key, value, comment)
    return text


def _with_case(text: str, file: str, root: nodes.Mapping | None, case: Mapping[str, Value]) -> str:
    listed = root.entries["cases"][1] if root and "cases" in root.entries else None
    if not isinstance(listed, nodes.Sequence) or not listed.items:
        return with_settings(text, file, None, {"cases": [case]})
    above = text.split("\n")[: listed.spans[0][0].line]
    depth = next((len(found[1]) for line in reversed(above) if (found := re.match(r"( *)-(?: |$)", line))), 0)
    return _appended(text, listed, writing.flow(case), lambda: writing.item(case), depth)


def _with_key(text: str, mapping: nodes.Mapping | None, key: str, value: Value, comment: str) -> str:
    lines = writing.block({key: value})
    lines[0] += f"  # {comment}" if comment else ""
    if mapping is None:
        return _ended(text) + "".join(f"{line}\n" for line in lines)
    entry = writing.flow({key: value})[1:-1]
    depth = mapping.spans[0][0].column - 1 if mapping.spans else 0
    replaced = next((pair for pair in ALTERNATIVES if key in pair), (key,))
    for index in range(0, len(mapping.items), 2):
        if writing.value_of(mapping.items[index]) in replaced:
            place = mapping.spans[index][0]
            start, end = _offset(text, (place.line, place.column)), _end(text, mapping.spans[index + 1][1])
            if comment and not mapping.flow and (old := re.compile(" +#.*").match(text, end)):
                end = old.end()
            return text[:start] + (entry if mapping.flow else ("\n" + " " * depth).join(lines)) + text[end:]
    return _appended(text, mapping, entry, lambda: lines, depth)


def _appended(text: str, parent: nodes.Collection, entry: str, lines: Callable[[], list[str]], depth: int) -> str:
    if parent.flow:
        at = _offset(text, parent.spans[-1][1]) if parent.spans else _offset(text, parent.end) - 1
        comma = ", " if parent.spans else ""
        return text[:at] + comma + entry + text[at:]
    text = _ended(text)
    at = text.index("\n", _end(text, parent.end)) + 1
    # Comments stay with what they follow: all of them at the end of the file, and elsewhere those set further in.
    following = re.compile(rf"(?: *(?:#.*)?\n)*+\Z|(?: {{{depth + 1},}}#.*\n)*").match(text, at)
    at = following.end() if following else at
    return text[:at] + "".join(f"{line}\n" for line in writing.indented(lines(), depth)) + text[at:]


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def _offset(text: str, position: tuple[int, int]) -> int:
    line, column = position
    return sum(len(part) + 1 for part in text.split("\n", line - 1)[: line - 1]) + column - 1


def _end(text: str, position: tuple[int, int]) -> int:
    """A block scalar ends on the line after its last, and this is the end of its text."""
    return len(text[: _offset(text, position)].rstrip("\n"))
