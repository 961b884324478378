"""Joins a case with its file, its program and its seeds into finished records."""

import glob
import itertools
import os
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from harness.load import values
from harness.load.nodes import Mapping, Node, Scalar, Sequence, parse
from harness.load.ports import Given, Layer, implementations
from harness.load.project import programs_above, project_root, seeds_path
from harness.load.settings import ALTERNATIVES, ONLY_IN_MODE, SETTINGS
from harness.load.steps import lines, misfit
from harness.load.textfile import MAX_INPUT_BYTES, read_bytes, read_text
from harness.model.case import Case, relative_path
from harness.model.errors import Fault, InvalidFiles, Place, invalid, suggestion
from harness.model.paths import YAML_SUFFIXES
from harness.model.steps import Step, Text
from harness.model.text import decode, quoted
from harness.model.variables import literal

T = TypeVar("T")

MAX_MATRIX = 10_000
MAX_CASES_IN_FILE = 100_000

_AS_READ = (SETTINGS.keys() & Case._fields) - {"implementations", "seed", "lang", "cwd", "golden", "stderr"}
"""The settings whose values go into a `Case` just as they were read."""


class Loader:
    """Reads case files, each program and seed file once, and gathers every fault in `faults`."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self._memo: dict[tuple[object, ...], Any] = {}

    def cases(self, path: str, text: str | None = None) -> list[Case]:
        """The cases of the file at the absolute `path`, or of `text` as if it stood there."""
        cases: list[Case] = []
        try:
            root = self._document(path, text)
            if root is None:
                raise invalid(Place(relative_path(path)), 'the file is empty; give it a "command", or remove it')
            shared = self._layer(root, "cases")
            for name, place, layers in self._entries(root, shared):
                cases += self._attempt(self._resolve, path, name, place, layers) or []
                if len(cases) > MAX_CASES_IN_FILE:
                    raise invalid(place, f"the file makes more than the limit of {MAX_CASES_IN_FILE:,} cases; split it")
        except InvalidFiles as error:
            self.faults += error.faults
        return cases

    def check_programs_and_seeds(self, root: str) -> None:
        """Also read the files of a suite that no case may happen to name."""
        for pattern, read in (("programs/*/program", self._program), ("seeds/*", self.seeds)):
            for suffix in YAML_SUFFIXES:
                for path in glob.glob(pattern + suffix, root_dir=root):
                    self._attempt(self._once, read, os.path.join(root, path))

    def _attempt(self, read: Callable[..., T], *arguments: object) -> T | None:
        """What `read` gives, or None once its faults are noted."""
        try:
            return read(*arguments)
        except InvalidFiles as error:
            self.faults += error.faults
            return None

    def _once(self, read: Callable[..., T], *arguments: object) -> T:
        """What `read` gives, remembered. If it failed, this raises with no fault, since those are noted already."""
        key = (read, *arguments)
        if key not in self._memo:
            self._memo[key] = self._attempt(read, *arguments)
        if self._memo[key] is None:
            raise InvalidFiles([])
        value: T = self._memo[key]
        return value

    def _document(self, path: str, text: str | None = None) -> Node | None:
        return parse(read_text(path).text if text is None else text, relative_path(path), self.faults)

    def _layer(self, node: Node, own_key: str | None) -> Layer:
        """The settings of a program, a file or a case. `own_key` may stand among them, and is left to the caller."""
        layer: Layer = {}
        for name, (key, value) in values.mapping(node, 'settings such as "command: ./game"').items():
            if name in SETTINGS:
                layer[name] = Given(self._attempt(SETTINGS[name].read, value), key.place)
            elif name == own_key or name.startswith("x-"):
                continue
            elif name in ("name", "cases"):
                where = 'in an item of "cases"' if name == "name" else "at the top of a case file"
                self.faults.append(Fault(key.place, f'"{name}" belongs {where}; move it, or remove it'))
            else:
                self.faults.append(values.unknown_key(key, [*SETTINGS, *filter(None, [own_key])]))
        for one, other in (pair for keys in ALTERNATIVES for pair in itertools.combinations(keys, 2)):
            if one in layer and other in layer:
                self.faults.append(Fault(layer[other].place, f'"{one}" and "{other}" are both given; keep one'))
        return layer

    def _entries(self, root: Node, shared: Layer) -> Iterator[tuple[str | None, Place, list[Layer]]]:
        """The name, the place and the layers of each case that is written in a file."""
        assert isinstance(root, Mapping)
        if "cases" not in root.entries:
            yield None, root.place, [shared]
            return
        listed = root.entries["cases"][1]
        if not isinstance(listed, Sequence) or not listed.items:
            raise invalid(listed.place, '"cases" must list at least one case; start each with "- name: NAME"')
        lines: dict[str, int] = {}
        for item in listed.items:
            if not isinstance(item, Mapping):
                self.faults += values.wrong(item, 'a case that starts with "name:"').faults
                continue
            own = self._layer(item, "name")
            if "name" not in item.entries:
                self.faults.append(Fault(item.place, 'this case has no "name"; give it one'))
                continue
            key, value = item.entries["name"]
            name = self._attempt(values.name, value)
            if name is None:
                continue
            if (folded := fold(name)) in lines:
                message = f"the name {quoted(name)} collides with that on line {lines[folded]}, letter case aside"
                self.faults.append(Fault(key.place, f"{message}; rename one"))
                continue
            lines[folded] = key.place.line
            yield name, key.place, [shared, own]

    def _resolve(self, path: str, name: str | None, place: Place, layers: list[Layer]) -> list[Case]:
        """A written case with its program's settings under its own, once for each of its seeds and languages."""
        sources = [path]
        if program := _merged(layers).get("program"):
            sources.append(self._program_path(os.path.dirname(path), program))
            layers = [self._once(self._program, sources[-1]), *layers]
        given = _merged(layers)
        settings = {key: value for key, (value, _) in given.items() if value is not None}
        launch = given.get("command") or given.get("implementations")
        if launch is None:
            raise invalid(place, 'the case has nothing to run; give it "command", "implementations" or "program"')
        folder = self._once(os.path.realpath, os.path.dirname(launch.place.file) or ".")
        root = self._once(project_root, os.path.dirname(path))
        steps = settings.get("input", ())
        notes: tuple[str, ...] = ()
        if "input_file" in settings:
            sources.append(settings["input_file"])
            steps, notes = self._once(_input_file, settings["input_file"], settings.get("mode") == "pipe")
        elif "stdin_file" in settings:
            sources.append(settings["stdin_file"])
            steps = self._once(_stdin_file, settings["stdin_file"])
        elif problem := misfit(steps, settings.get("mode", "pty")):
            self.faults.append(Fault(given["input"].place, problem))
        self.faults += _misplaced(layers[-1], given, settings.get("mode", "pty"))
        self.faults += _now_without_a_clock(layers[-1], given)
        variants = self._variants(path, given, sources)
        stem = os.path.splitext(path)[0]
        stem = stem if name is None else os.path.join(stem, name)
        base = Case(
            id=place.file if name is None else f"{place.file}::{name}",
            place=place,
            golden=settings.get("transcript", ""),
            shares_golden="transcript" in settings,
            folder=folder,
            root=root,
            cwd=settings.get("cwd", folder),
            name=name,
            sources=tuple(sources),
            steps=steps,
            notes=notes,
            implementations=implementations(layers, folder, root),
            has_golden=settings.get("golden", True),
            stderr=settings.get("stderr", "merged") if settings.get("mode") == "pipe" else "merged",
            **{key: settings[key] for key in settings.keys() & _AS_READ},
        )
        if base.mode == "screen" and base.rearranging_filter:
            cause = f"the filter {base.rearranging_filter} would mix up the frames of mode: screen"
            raise invalid(given["mode"].place, f"{cause}; remove the filter, or use mode: pty")
        if _unjudged(base):
            advice = "give it a wait step, an absent step, after or a second implementation"
            raise invalid(given["golden"].place, f"with no golden, nothing would judge this case; {advice}")
        return [
            base._replace(
                id=base.id + (f"[{','.join(f'{k}={v}' for k, v in listed.items())}]" if listed else ""),
                golden=base.golden or ".".join([stem, *listed.values(), "screen"]),
                seed=seed,
                seed_name=seed_name,
                lang=lang,
            )
            for listed, seed, seed_name, lang in variants
        ]

    def _variants(self, path: str, given: Layer, sources: list[str]) -> list[tuple[dict[str, str], int, str, str]]:
        """Each pair of a seed and a language, with those of the two that came from a list, as they were written."""
        axes: dict[str, list[Scalar]] = {}
        listed = []
        for key, default in (("seed", "0"), ("lang", "en")):
            value = (given[key].value if key in given else None) or Scalar(Place(path), default, True)
            axes[key] = value if isinstance(value, list) else [value]
            if isinstance(value, list):
                listed.append(key)
        if (count := len(axes["seed"]) * len(axes["lang"])) > MAX_MATRIX:
            message = f"these seeds and languages make {count:,} cases, past the limit of {MAX_MATRIX:,}; list fewer"
            raise invalid(given[listed[0]].place, message)
        for key in listed:
            if len({node.text for node in axes[key]}) < len(axes[key]):
                raise invalid(given[key].place, f"a {key} is listed twice; remove one")
        program = given["program"].value if "program" in given else None
        seeds = values.each(lambda node: self._seed(node, path, program, sources), axes["seed"])
        return [
            ({key: {"seed": node, "lang": lang}[key].text for key in listed}, seed, node.text, lang.text)
            for node, seed in zip(axes["seed"], seeds, strict=True)
            for lang in axes["lang"]
        ]

    def _seed(self, node: Scalar, case_file: str, program: str | None, sources: list[str]) -> int:
        if (number := values.integer(node.text)) is not None:
            return number
        path = self._once(seeds_path, case_file, program)
        named = self._once(self.seeds, path)
        if node.text not in named:
            advice = suggestion(node.text, named, f"use an integer, or name it in {relative_path(path)}")
            raise invalid(node.place, f"unknown seed {quoted(node.text)}; {advice}")
        if path not in sources:
            sources.append(path)
        return named[node.text]

    def seeds(self, path: str, text: str | None = None) -> dict[str, int]:
        def one(entry: tuple[Scalar, Node]) -> tuple[str, int]:
            number = values.integer(values.scalar(entry[1], "an integer"))
            if number is None:
                raise values.wrong(entry[1], "an integer")
            return entry[0].text, number

        root = self._document(path, text) if text is not None or os.path.exists(path) else None
        return {} if root is None else dict(values.each(one, values.mapping(root, "NAME: INTEGER pairs").values()))

    def _program_path(self, folder: str, program: Given) -> str:
        if program.value is None:
            raise InvalidFiles([])
        programs = self._once(programs_above, folder)
        if program.value not in programs:
            advice = suggestion(program.value, programs, f"create programs/{program.value}/program.yaml")
            raise invalid(program.place, f"unknown program {quoted(program.value)}; {advice}")
        return programs[program.value]

    def _program(self, path: str) -> Layer:
        root = self._document(path)
        layer = {} if root is None else self._layer(root, None)
        if "program" in layer:
            raise invalid(layer["program"].place, 'a program cannot name another; remove "program"')
        return layer


def fold(name: str) -> str:
    """Equal for names that macOS takes for one file."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFD", name).casefold()


def _merged(layers: list[Layer]) -> Layer:
    merged: Layer = {}
    for layer in layers:
        for pair in ALTERNATIVES:
            if not layer.keys().isdisjoint(pair):
                merged = {key: given for key, given in merged.items() if key not in pair}
        merged |= layer
    return merged


def _stdin_file(path: str) -> tuple[Step, ...]:
    data = read_bytes(path, MAX_INPUT_BYTES)
    return (Text(literal(decode(data))),) if data else ()


def _misplaced(own: Layer, given: Layer, mode: str) -> Iterator[Fault]:
    """A setting for another mode may be a default for a file's other cases, but a case's own is a mistake."""
    for key, needed in ONLY_IN_MODE.items():
        if key in (given if key == "stdin_file" else own) and mode != needed and given[key].value != "merged":
            yield Fault(given[key].place, f'"{key}" needs mode: {needed}; add that, or remove it')


def _now_without_a_clock(own: Layer, given: Layer) -> Iterator[Fault]:
    """A case that chooses another pin may inherit a `now` that is meant for its neighbours."""
    if "now" not in given:
        return
    if "pin" in given:
        pins = given["pin"].value
        if "now" not in own or pins is None or "system" in pins or "clock" in pins:
            return
    yield Fault(given["now"].place, '"now" needs pin: system or pin: clock; add one, or remove it')


def _unjudged(case: Case) -> bool:
    compared = len(case.implementations) - len(case.differing)
    return not case.has_golden and compared == 1 and not case.has_checks


def _input_file(path: str, piped: bool) -> tuple[tuple[Step, ...], tuple[str, ...]]:
    """Its steps, and any note on how it was read."""
    text, mark, encoding, _ = read_text(path, MAX_INPUT_BYTES)
    note = (
        f"{relative_path(path)} has NUL bytes, so it was read as {encoding.upper()} text; to say so, save it with a BOM"
    )
    notes = (note,) if encoding != "utf-8" and not mark else ()
    if not piped:
        return lines(text, Place(relative_path(path))), notes
    # A pipe takes its input all at once, so one step can hold millions of lines.
    return ((Text(text.removesuffix("\n") + "\n"),) if text else ()), notes
