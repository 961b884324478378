"""Invalid files: each fault has a place, a cause and a next step."""

import os
import resource

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.load.resolve import Loader
from harness.load.settings import SETTINGS

FAULTS = [
    ("inptu: [a]", '2:1: unknown key "inptu"; did you mean "input"?'),
    ("seed: 1\nseed: 2", '3:1: the key "seed" is given twice, first on line 2'),
    ("timeout: soon", "2:10: expected a number of seconds"),
    ("timeout: 0", "2:10: expected a number of seconds"),
    ("echo: [a]", "2:7: expected true or false, found a list"),
    ("prompt: [a]", "found a list; if it is meant as text, put it in quotes"),
    ("differs: {zed: a, abe: b, max: c}", 'unknown implementation "zed"'),
    ("mode: pie", '2:7: unknown mode "pie"; did you mean "pipe"?'),
    ("exit: 256", "2:7: expected a status from 0 to 255"),
    ("exit: SIGINTT", 'did you mean "SIGINT"?'),
    ("size: 80", "2:7: expected columns by rows"),
    ("input:\n\t- a", "3:1: this line is indented with a tab"),
    ("input:\n  - !quit", '3:5: YAML reads text that starts with "!" as a tag; put it in quotes'),
    ("input: [a, ! b]", "2:12: YAML reads text"),
    ("input:\n  - #1", "3:4: expected a line of text or a step, found nothing"),
    ("input:\n  - take #1", '3:5: YAML drops what follows " #"'),
    ("input:\n  a\n  b", "3:3: YAML joins these lines into one"),
    ("input:\n  - a\n    - b", "3:5: YAML joins the next list item"),
    ("input:\n  - &co", "quotes"),
    ("input:\n  - &go north", '3:5: YAML reads text that starts with "&" as an anchor'),
    ("input:\n  - *star", "put it in quotes"),
    ("input:\n  - ?", "put it in quotes"),
    ("input:\n  - say: hi", '3:5: unknown step "say"'),
    ("input: [a, #1]", "2:8: invalid YAML"),
    ('input: "a', "2:8: invalid YAML"),
    ('prompt: "\\d"', "use single quotes"),
    ("input: [{key: ctrl-cc}]", 'did you mean "ctrl-c"?'),
    ("input: [{wait: (}]", "2:16: bad regex"),
    ("filters: [{replace: a**, with: b}]", "2:21: bad regex"),
    ("filters: [{replace: a}]", '"with" is missing'),
    ("input: [\x1b]", "2:9: the character U+001B"),
    ('env: {A: "\\0"}', "NUL"),
    ("program: nope", '2:1: unknown program "nope"'),
    ("seed: lucky", '2:7: unknown seed "lucky"; use an integer, or name it in seeds/t.yaml'),
    ("seed: []", "an empty list"),
    ("seed: [1, 1]", "listed twice"),
    ("lang: [../x]", "outside its folder"),
    ("cwd: nowhere", '2:6: there is no folder "nowhere"'),
    ("input_file: none.txt", '2:13: there is no file "none.txt"'),
    ("input: [a]\ninput_file: t.yaml", '3:1: "input" and "input_file" are both given'),
    ("mode: pipe\ninput: [{resize: 2x2}]", "needs a terminal"),
    ("outputs: [/etc/passwd]", "reaches outside"),
    ("files: {a/../../b: x}", "reaches outside"),
    ("transcript: t.yaml", "cannot be a folder or a YAML file"),
    ("cases: []", "at least one case"),
    ("cases:\n- input: [a]", '3:3: this case has no "name"'),
    ("cases:\n- name: é\n- name: É", '4:3: the name "É" collides with that on line 3'),
    ("cases:\n- name: a/b", '3:9: the name "a/b" could reach outside'),
    ("name: a", '"name" belongs in an item of "cases"'),
    ("---\ncommand: ls", "3:1: a second YAML document"),
    ("x-a: &a [*a]", "no anchor"),
]


@pytest.mark.parametrize(("text", "message"), FAULTS, ids=[text for text, _ in FAULTS])
def test_a_fault_is_placed_and_explained(suite, monkeypatch, text, message):
    monkeypatch.chdir(suite.root)
    loader = Loader()
    loader.cases(str(suite.write("cases/t.yaml", f"command: cat\n{text}\n")))
    assert any(message in str(fault) for fault in loader.faults), loader.faults


def test_all_faults_come_at_once_and_nothing_runs(suite):
    suite.case("", stem="good", command="touch ran")
    suite.write("programs/p/program.yaml", "command: cat\ntimeuot: 1")
    suite.write("cases/a.yaml", "program: p\nmode: x\ninput: [!a b, {kye: up}]")
    suite.write("cases/b.yaml", "command: café".encode("latin-1"))
    suite.write("cases/c.yaml", "# nothing\n")
    places = ["program.yaml:2:1", "a.yaml:2:7", "a.yaml:3:9", "a.yaml:3:15", "b.yaml:1:13", "c.yaml:1:1"]
    suite.run().refuses(*places, "Latin-1", "save it as UTF-8")
    assert not suite.has("cases/ran")


def test_goldens_that_would_collide_across_files(suite):
    suite.write("cases/t.yml", "command: cat")
    suite.case(command="cat").run().refuses("collides with that of cases/t.y")


def test_a_named_pipe_is_refused_and_not_waited_on(suite):
    suite.case(command="cat")
    os.mkfifo(suite.root / "cases/pipe.yaml")
    suite.run().refuses("not a regular file")


def numbers(count):
    return f"[{', '.join(map(str, range(count)))}]"


LIMITS = {
    "nesting": lambda: "input: " + "[" * 100_000,
    "size limit": lambda: "#" * (33 << 20),
    "alias": lambda: "x-0: &a0 [x]\n" + "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)),
    "aliases": lambda: f"x-a: &a {'x' * 1_000_000}\ninput: [{'*a, ' * 10_000}]",
    "25,000,000 cases": lambda: f"seed: {numbers(5000)}\nlang: {numbers(5000)}",
    "100,000 cases": lambda: f"seed: {numbers(9999)}\ncases:\n" + "".join(f"- name: n{n}\n" for n in range(9999)),
}


@pytest.mark.parametrize("word", LIMITS)
def test_limits_hold_under_a_memory_cap(suite, word):
    suite.write("cases/t.yaml", "command: cat\n" + LIMITS[word]())
    outcome = suite.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))
    outcome.refuses("cases/t.yaml:", word, "limit")


WORDS = [*SETTINGS, "cases", "name", "key", "wait", "replace", "with", "<<", "cat", "1", "-1", "1e999", "", "a/b", "é"]
PIECES = [*WORDS, *"\n[]{}!#'\"\\>\t%", ": ", "- ", "\n  ", ", ", "&a ", "*a", "? ", "---", "\\ud800", "\\0"]
TREES = st.recursive(
    st.sampled_from(WORDS).map('"{}"'.format),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(st.sampled_from(WORDS), inner, max_size=4).map(
            lambda entries: "{" + ", ".join(f'"{key}": {value}' for key, value in entries.items()) + "}"
        )
    ),
)
SETTING = st.builds("command: cat\n{}: {}".format, st.sampled_from([*SETTINGS, "cases"]), TREES)


@settings(max_examples=300)
@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join) | TREES | SETTING)
def test_any_yaml_gives_cases_or_a_fault(tmp_path, text):
    loader = Loader()
    assert loader.cases(str(tmp_path / "t.yaml"), text) or loader.faults


def test_only_free_text_is_told_to_use_quotes(tmp_path):
    loader = Loader()
    loader.cases(str(tmp_path / "t.yaml"), "command: x\nmode: screen\nmask: [[1]]")
    assert [fault.message for fault in loader.faults] == [
        "expected {rows: 1, columns: 70-80} or {text: REGEX}, found a list"
    ]
