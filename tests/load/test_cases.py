"""Valid files: how settings are inherited, and which ids and goldens they make."""

import contextlib
import itertools
import os
import re

import jsonschema
import pytest
import yaml
from support import PROJECT

from harness.load.nodes import parse
from harness.load.settings import SETTINGS, json_schema, reference_table
from harness.load.suite import load
from harness.load.textfile import decoded
from harness.model.errors import InvalidFiles
from harness.model.steps import STEPS, Key, Resize, Secret, Signal, Text, Wait


@pytest.fixture
def cases(suite, monkeypatch):
    monkeypatch.chdir(suite.root)

    def loaded(text, *targets, name="cases/t.yaml"):
        suite.write(name, text)
        return load(targets or ["cases"])

    return loaded


def values(case):
    return [step.value for step in case.steps]


def test_scalars_stay_as_written(cases):
    words = ["no", "007", "1:30", "~", "null", "1e3", "0x1F", "2026-01-02", "-1", ".5", "yes", "<<", "="]
    (case,) = cases("command: cat\ninput:\n" + "".join(f"  - {word}\n" for word in words))
    assert values(case) == words


def test_a_block_gives_a_step_for_each_line(cases):
    (case,) = cases("command: cat\ninput: |\n  a\n\n   b # kept\n")
    assert values(case) == ["a", "", " b # kept"]


def test_steps(cases):
    steps = "[{text: a}, {key: Ctrl+C}, {key: escape}, {secret: s}, {wait: x+}, {resize: 9x4}, {signal: term}]"
    (case,) = cases(f"command: cat\ninput: {steps}")
    assert case.steps == (
        Text("a"),
        Key("ctrl-c"),
        Key("esc"),
        Secret("s"),
        Wait("x+"),
        Resize("9x4"),
        Signal("SIGTERM"),
    )


def test_a_case_overrides_its_file_which_overrides_its_program(suite, cases):
    program = "implementations: {one: {command: a, env: {A: own, B: own}}}\nenv: {A: p, C: p}\ntimeout: 1\nsettle: 1"
    suite.write("programs/p/program.yaml", program)
    first, second = cases(
        "program: p\ntimeout: 2\nenv: {B: file}\ninput: [x]\n"
        "cases:\n- {name: a, timeout: 3, env: {D: case}}\n- {name: b, command: other, input_file: t.yaml}"
    )
    assert (first.timeout, second.timeout, first.settle) == (3, 2, 1)
    assert dict(first.implementations[0].env) == {"A": "own", "B": "file", "C": "p", "D": "case"}
    assert (first.cwd, second.cwd) == (str(suite.root / "programs/p"), str(suite.root / "cases"))
    assert [one.command for one in second.implementations] == [("other",)]
    assert values(second)[0] == "program: p"


def test_a_path_is_relative_to_the_file_that_says_it(suite, cases):
    suite.write("programs/p/in.txt", "from the program\n")
    suite.write("programs/p/program.yaml", "command: cat\ninput_file: in.txt\ncwd: ..")
    (case,) = cases("program: p", name="cases/deep/t.yaml")
    assert (values(case), case.cwd) == (["from the program"], str(suite.root / "programs"))


def test_lists_add_to_ids_and_goldens(suite, cases):
    suite.write("seeds/t.yaml", "lucky: -7")
    found = cases(
        "command: cat\ncases:\n- {name: a, seed: [1, lucky], lang: [fr]}\n- {name: b, seed: 3, lang: [no]}\n- {name: c}"
    )
    assert [(case.id, os.path.relpath(case.golden), case.seed) for case in found] == [
        ("cases/t.yaml::a[seed=1,lang=fr]", "cases/t/a.1.fr.screen", 1),
        ("cases/t.yaml::a[seed=lucky,lang=fr]", "cases/t/a.lucky.fr.screen", -7),
        ("cases/t.yaml::b[lang=no]", "cases/t/b.no.screen", 3),
        ("cases/t.yaml::c", "cases/t/c.screen", 0),
    ]
    assert len(load(["cases/t.yaml::a"])) == 2
    assert len(load(["./cases/t.yaml::a[seed=1,lang=fr]"])) == 1
    assert len(load(["cases", "cases/t.yaml::c"])) == 4


def test_which_files_are_cases(suite, cases):
    for name in ("program.yaml", "seeds/x.yaml", "reports/x.yaml", "a/fixtures/x.yaml", ".hidden/x.yaml", "._t.yaml"):
        suite.write(f"cases/{name}", "not: a case")
    suite.write("cases/dé jà/vu.yml", "command: cat")
    (suite.root / "cases/loop").symlink_to(".")
    assert [case.id for case in cases("command: cat")] == ["cases/t.yaml", "cases/dé jà/vu.yml"]


def test_anchors_and_merge_keys(cases):
    first, second = cases(
        "---\nx-base: &base {command: cat, timeout: 5, input: &in [a]}\n"
        "cases:\n- {name: a, <<: *base, timeout: 6}\n- {name: b, command: ls, input: *in}\n...\n"
    )
    assert (first.timeout, values(first), values(second)) == (6, ["a"], ["a"])


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "no-final-newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("mode", ["pty", "pipe"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(suite, cases, form, mode):
    def all_saved(save):
        suite.write("programs/p/program.yaml", save("command: echo é\n"))
        suite.write("seeds/p.yaml", save("a: 1\nb: 2\n"))
        suite.write("cases/in.txt", save("été\n\nno\n"))
        text = f"program: p\nmode: {mode}\nseed: b\n"
        text += "cases:\n- name: f\n  input_file: in.txt\n- name: b\n  input: |\n    x\n"
        return [case._replace(notes=()) for case in cases(save(text))]

    assert all_saved(SAVED_AS[form]) == all_saved(str.encode)


def test_the_schema_accepts_our_files_and_refuses_a_typo():
    validator = jsonschema.Draft7Validator(json_schema())
    validator.check_schema(json_schema())
    files = [*PROJECT.glob("cases/*.yaml"), *PROJECT.glob("programs/*/program.yaml"), *PROJECT.glob("docs/*/*.yaml")]
    assert len(files) > 5
    for path in files:
        validator.validate(yaml.safe_load(path.read_bytes()))
    for bad in ({"inptu": []}, {"mode": "tty"}, {"input": [{"kye": "up"}]}, {"cases": [{"input": []}]}):
        assert not validator.is_valid(bad)


def test_the_reference_table_is_the_loaders_own():
    table = re.search(r"\| Key \| Meaning.*?\n\n", (PROJECT / "docs/cases.md").read_text(), re.DOTALL)
    assert table[0] == reference_table() + "\n", "paste harness.load.settings.reference_table() into docs/cases.md"


SCALARS = ["no", "Off", '"true"', "~", "1", '"7"', "1.5", "1e1", "007", "CTRL+c", "PgUp", "term", "80x24", "stop", "a"]
FORMS = [
    "{}",
    "[{}]",
    "{{a: {}}}",
    "{{a: {{command: a, optional: {}}}}}",
    *(f"[{{{{{kind}: {{}}}}}}]" for kind in STEPS),
]


def test_the_schema_accepts_all_that_the_loader_accepts(suite):
    validator = jsonschema.Draft7Validator(json_schema())
    for name in ("no", "1", "1.5", "~"):
        suite.write(name, "")
    accepted = 0
    for key, form, scalar in itertools.product(SETTINGS, FORMS, SCALARS):
        text = f"{key}: {form.format(scalar)}"
        with contextlib.suppress(InvalidFiles):
            SETTINGS[key].read(parse(text, str(suite.root / "t.yaml"), []).entries[key][1])
            accepted += 1
            # An editor reads YAML 1.2, in which `no` is a string.
            assert validator.is_valid(yaml.safe_load(text)) and validator.is_valid(yaml.load(text, yaml.BaseLoader)), (
                text
            )
    assert accepted > 300
    assert not any(map(validator.is_valid, [{"input": [{"key": "donw"}]}, {"echo": "maybe"}, {"timeout": "soon"}]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_file_is_saved_as_it_was_read(encoding, mark):
    data = f"{mark}a: é🙂\r\n".encode(encoding)
    file = decoded(data, "t.yaml")
    assert (file.text, file.saved(file.text)) == ("a: é🙂\n", data)
