"""`import`: turns an EML project file or a run-and-diff folder into a program and its cases. It runs nothing."""

import json
import os
import re
import shlex
from typing import Any

from harness.compare.secrets import holds_secret
from harness.eml.api import EmlError, transpile
from harness.goldens import store
from harness.load import writing
from harness.load.resolve import fold
from harness.load.suite import is_case_file
from harness.load.survey import Survey
from harness.load.textfile import MAX_INPUT_BYTES, TextFile, lines_of, read_bytes, read_text
from harness.load.values import integer, name_problem
from harness.load.writing import Value
from harness.model.case import relative_path
from harness.model.errors import HarnessError, Place, invalid
from harness.model.paths import is_golden
from harness.model.steps import Line, Step, Text
from harness.model.text import counted, quoted, visible
from harness.workflows.recording import command_secrets, secret_steps

MAX_INLINE_LINES = 1000
EXPECTED = ("expected", "expected_output", "expected-output", "output", "golden")
"""The names that the expected screen of input.txt may have, each before ".txt" or ".LANG.txt"."""


class Imported:
    """The files to write, by their paths under the target, and what to tell the user."""

    def __init__(self, source: str, name: str) -> None:
        self.source = source
        self.name = self.checked(name, "the program's name")
        if not is_case_file(f"{name}.yaml"):
            raise HarnessError(visible(f"{source}: a case file cannot be called {name}.yaml; rename the program"))
        self.files: dict[str, bytes] = {}
        self.cases: list[Value] = []
        self.notes: list[str] = []
        self.without_golden: list[str] = []

    def checked(self, name: str, what: str) -> str:
        if problem := name_problem(name):
            raise HarnessError(visible(f"{self.source}: {what}: {problem}"))
        return name

    def add(self, path: str, content: str | bytes) -> None:
        if any(fold(path) == fold(other) for other in self.files):
            raise HarnessError(visible(f"{self.source}: two things would be written to {path}; rename one"))
        self.files[path] = content if isinstance(content, bytes) else content.encode()

    def add_case(self, name: str, text: str, golden: bytes | None, piped: bool, **settings: Value) -> None:
        stem = f"{self.name}/{self.checked(name, 'a case')}"
        steps: list[Step] = [Line(line) for line in lines_of(text)]
        # The expected output came from these very bytes, so a missing final newline stays missing.
        if piped and not text.endswith("\n"):
            steps[-1:] = [Text(step.value) for step in steps[-1:]]
        if len(steps) > MAX_INLINE_LINES and isinstance(steps[-1], Line) and "HARNESS_" not in text:
            self.add(f"cases/{stem}.txt", text)
            settings["input_file"] = f"{stem}.txt"
        else:
            settings["input"] = writing.steps(writing.as_typed(steps))
        self.cases.append({"name": name, **settings})
        if golden is None:
            self.without_golden.append(name)
        else:
            self.add(f"cases/{stem}.screen", golden)

    def write(self, target: str, force: bool, locked: bool) -> None:
        names = [fold(str(case["name"])) for case in self.cases if isinstance(case, dict)]
        if len(set(names)) < len(names):
            raise HarnessError(visible(f"{self.source}: two cases would have the same name; rename one"))
        for case in self.cases:
            if locked and isinstance(case, dict) and case["name"] not in self.without_golden:
                case["locked"] = True
        self.add(f"cases/{self.name}.yaml", writing.document({"program": self.name, "cases": self.cases}))
        files = {os.path.join(target, path): content for path, content in self.files.items()}
        inside = os.path.join(os.path.realpath(target), "")
        if outside := [path for path in files if not os.path.realpath(path).startswith(inside)]:
            raise HarnessError(
                visible(f"{relative_path(outside[0])} is a link to outside {target}; nothing was written")
            )
        if not force and (existing := [path for path in files if os.path.lexists(path)]):
            more = f" and {counted(len(existing) - 1, 'more file')}" if len(existing) > 1 else ""
            raise HarnessError(
                visible(f"this would overwrite {relative_path(existing[0])}{more}; use --into DIR, or --force")
            )
        kept = Survey([os.path.abspath(target)]).cases if force and os.path.isdir(target) else []
        replaced = {os.path.realpath(path): content for path, content in files.items()}
        for golden in (golden for case in kept if case.locked for golden in case.all_goldens):
            if (old := store.read(golden)) is not None and replaced.get(os.path.realpath(golden), old) != old:
                raise HarnessError(visible(f"{relative_path(golden)} is locked, so nothing was written"))
        goldens = {path: files.pop(path) for path in list(files) if is_golden(path)}
        store.write(goldens, along_with=files)


def eml_project(source: str) -> Imported:
    try:
        project = json.loads(read_text(source).text)
    except json.JSONDecodeError as error:
        message = f"this is not JSON: {error.msg.lower()}; give an EML project file, or a folder"
        raise invalid(Place(source, error.lineno, error.colno), message) from None
    except (RecursionError, ValueError):
        raise invalid(Place(source), "the JSON is nested too deeply, or holds too long a number") from None

    def field(owner: Any, key: str, kind: type = str, where: str = "the project", default: Any = None) -> Any:
        value = owner.get(key, default) if isinstance(owner, dict) else None
        if not isinstance(value, kind) or not (value or kind is str):
            wanted = "text" if kind is str else "a list that is not empty"
            raise HarnessError(visible(f'{source}: {where} needs "{key}", as {wanted}'))
        if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
            raise HarnessError(visible(f'{source}: "{key}" of {where} holds half a surrogate pair'))
        return value

    plan = Imported(source, field(project, "slug", default=os.path.splitext(os.path.basename(source))[0]))
    modules: dict[str, tuple[str, str | None]] = {}
    for number, module in enumerate(field(project, "modules", list), 1):
        where = f"module {number}"
        name = plan.checked(field(module, "name", where=where), where)
        if not name.endswith(".eml"):
            raise HarnessError(visible(f"{source}: the name {quoted(name)} of {where} must end in .eml"))
        python = None if module.get("python") is None else field(module, "python", where=where)
        modules[name] = field(module, "eml", where=where), python
        plan.add(f"programs/{plan.name}/{name}", modules[name][0])
    entry = field(project, "entry", default="main.eml")
    if entry not in modules:
        raise HarnessError(visible(f"{source}: the entry {quoted(entry)} is not one of its modules"))
    _add_eml_program(plan, modules, entry)
    for number, session in enumerate(field(project, "sessions", list), 1):
        name, text = (field(session, key, where=f"session {number}") for key in ("name", "input"))
        screen = None if session.get("screen") is None else field(session, "screen", where=f"session {number}").encode()
        plan.add_case(name, text.replace("\r\n", "\n"), screen, piped=False)
    return plan


def _add_eml_program(plan: Imported, modules: dict[str, tuple[str, str | None]], entry: str) -> None:

    run, main = "$HARNESS_PYTHON -m harness.eml run", "$HARNESS_DIR/" + shlex.quote(entry)
    implementations = {"interpreter": f"{run} {main}", "python": f"{run} --python {main}"}
    stored = {name: python for name, (_, python) in modules.items() if python is not None}
    if len(stored) < len(modules):
        plan.notes.append("not every module has its Python stored, so there is no third implementation")
    else:
        implementations["stored"] = "$HARNESS_PYTHON $HARNESS_DIR/stored/" + shlex.quote(entry[:-4] + ".py")
        for name, python in stored.items():
            plan.add(f"programs/{plan.name}/stored/{name[:-4]}.py", python)
    differing = []
    for name, python in stored.items():
        try:
            differing += [name] if transpile(modules[name][0], name) != python else []
        except EmlError as error:
            differing.append(name)
            plan.notes.append(str(error).partition("\n")[0])
    if differing:
        plan.notes.append(f"our projection differs from the stored Python in {', '.join(differing)}")
    elif stored:
        plan.notes.append(f"our projection equals the stored Python in {counted(len(stored), 'module')}")
    plan.add(f"programs/{plan.name}/program.yaml", writing.document({"implementations": implementations}))


def folder(source: str, command: str | None, target: str) -> Imported:
    plan = Imported(source, os.path.basename(os.path.abspath(source)).lstrip("."))
    names = sorted(name for name in os.listdir(source) if os.path.isfile(os.path.join(source, name)))
    inputs = {name: found[1] for name in names if (found := re.fullmatch(r"input(?:\.([^.]+))?\.txt", name))}
    pairs = [name.removesuffix(".in") for name in names if name.endswith(".in") and not name.startswith(".")]
    if not inputs and not pairs:
        raise HarnessError(
            visible(f"{source} holds no input.txt, input.LANG.txt or NAME.in, so there is nothing to import")
        )
    words = _words(command)
    program = _program(source, words, os.path.join(target, "programs", plan.name))

    def add(name: str, file: str, expected: list[str], **settings: Value) -> None:
        found = [os.path.join(source, one) for one in expected if one in names]
        saved = read_text(os.path.join(source, file), MAX_INPUT_BYTES)
        if saved != TextFile(saved.text):
            plan.notes.append(f"{file} has a BOM, CRs or another encoding; the program gets it as UTF-8 with LF")
        plan.add_case(name, saved.text, read_bytes(found[0], 1 << 30) if found else None, True, **settings)

    if inputs:
        program["env"] = {"BIGBOOK_SEED": "$HARNESS_SEED", "BIGBOOK_LANG": "$HARNESS_LANG"}
    if "seed.txt" in names:
        seed = integer(read_text(path := os.path.join(source, "seed.txt")).text.strip())
        if seed is None:
            raise invalid(Place(relative_path(path)), "expected one integer, the seed")
        program["seed"] = seed
    for file, lang in sorted(inputs.items(), key=lambda entry: entry[1] or ""):
        name = lang or ("default" if "en" in inputs.values() else "en")
        add(name, file, [stem + file.removeprefix("input") for stem in EXPECTED], **({"lang": lang} if lang else {}))
    for name in pairs:
        add(name, f"{name}.in", [f"{name}.out"])
    plan.notes += [
        f"{n} has no .in file, and was left out" for n in names if n.endswith(".out") and n[:-4] not in pairs
    ]
    plan.add(f"programs/{plan.name}/program.yaml", writing.document(program | _without_secrets(words, plan)))
    return plan


def _without_secrets(words: list[str], plan: Imported) -> dict[str, Value]:
    """The settings by which the command takes its secrets from variables. None are needed if it has no secret."""
    stems, saved = command_secrets.found_in(words, os.environ), b"\n".join(plan.files.values())
    for text, stem in list(stems.items()):
        if command_secrets.is_in_sight(text, words, saved):
            plan.notes.append(command_secrets.IN_SIGHT.format(stems.pop(text)))
        elif holds_secret(saved, (text,)):
            raise HarnessError(visible(f"{plan.source} holds the command's {stem}; replace it with a made-up word"))
    if not (texts := secret_steps.named(stems, (), os.environ)):
        return {}
    plan.notes += [f"a secret in the command is not saved; before a run, set it: export {name}=..." for name in texts]
    return {"command": command_secrets.without_texts(words, texts), "pass_env": list(texts)}


def _words(command: str | None) -> list[str]:
    try:
        words = shlex.split(command or "")
    except ValueError as error:
        raise HarnessError(f"cannot split --command into words: {str(error).lower()}") from None
    if not words:
        raise HarnessError('a folder does not say how to start its program; add --command "python3 game.py"')
    return words


def _program(source: str, words: list[str], home: str) -> dict[str, Value]:
    def finds_files(base: str) -> bool:
        return any(not os.path.isabs(word) and os.path.isfile(os.path.join(base, word)) for word in words)

    # By the convention, the command runs in the folder, unless its paths make sense only from here.
    cwd = "." if finds_files(".") and not finds_files(source) else source
    return {"command": words, "cwd": os.path.relpath(cwd, home), "mode": "pipe"}
