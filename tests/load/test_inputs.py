"""Finding where steps are written, and changing them without disturbing the rest of the file."""

import codecs
import random

import pytest

from harness.load.answers import parsed_steps
from harness.load.inputs import all_edited, edited, source_of
from harness.load.suite import load
from harness.model.errors import HarnessError
from harness.model.steps import Click, Key, Line, Pause, Secret, Text

X, SEVEN, EMPTY, UP = Line("x"), Line("7"), Line(""), Key("up")
HEAD = "command: cat\n"


@pytest.fixture
def saved(tmp_path):
    """Saves files, and gives the cases of t.yaml."""

    def save(content, **others):
        for name, data in {"t.yaml": content, **others}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return load([str(tmp_path / "t.yaml")])

    return save


@pytest.mark.parametrize(
    ("before", "plan", "after"),
    [
        ("input: [1, 'b',   c]  # z\n", [0, SEVEN, 1, 2], "input: [1, 7, 'b',   c]  # z\n"),
        ('input: [ "1","b" ]', [1, X, SEVEN], 'input: [ "b","x","7" ]'),
        ("input: [a]\n", [X, 0, UP], "input: [x, a, {key: up}]\n"),
        ("input: [a, b,]\n", [], "input: []\n"),
        ("input: []\n", [X, EMPTY], 'input: [x, ""]\n'),
        ("input: [key: up , é, b]\n", [2, 1, 0], "input: [b, é, key: up]\n"),
        (
            "input: [  # all\n  a,  # A\n  # on B\n  b  # B\n]\n",
            [1, X, 0],
            "input: [  # all\n  # on B\n  b,  # B\n  x,\n  a  # A\n]\n",
        ),
        (
            "input: [1, 2,  # year 1\n        3, 4]  # year 2\n",
            [0, SEVEN, 1, 3, SEVEN, 2],
            "input: [1, 7, 2,  # year 1\n        4, 7, 3]  # year 2\n",
        ),
        ("input: [a,  # A\n  b]\n", [1, 0], "input: [b,\n  a  # A\n  ]\n"),
        (
            "input:\n  # on A\n  - 'a'  # A\n    # more\n  - key: up\n    times: 2\n# next\nseed: 1\n",
            [1, X, 0],
            "input:\n  - key: up\n    times: 2\n  - \"x\"\n  # on A\n  - 'a'  # A\n    # more\n# next\nseed: 1\n",
        ),
        ("input:\n- a\n\n# year 2\n- b  # B\n- c", [0, 2, UP], "input:\n- a\n\n# year 2\n- c\n- {key: up}"),
        ("input:\n  - text: |\n      - a\n  -\n    b\n", [1, 0], "input:\n  -\n    b\n  - text: |\n      - a\n"),
        ("input: &i  # all\n  - a\nseed: 1\n", [], "input: &i []  # all\nseed: 1\n"),
        ("input: |  # c\n    a\n\n    # b\n\nseed: 1\n", [2, 1, X], "input: |  # c\n    # b\n\n    x\n\nseed: 1\n"),
        ("input: |-\n  a\n\nseed: 1\n", [0, EMPTY], "input: |+\n  a\n\nseed: 1\n"),
        ("input: |+\n  a\n\nseed: 1\n", [1, 0, X], "input: |+\n\n  a\n  x\nseed: 1\n"),
        ("input: |\n  a", [0, EMPTY], "input: |+\n  a\n\n"),
        ("input: |2\n   a\n  b\n", [0, X], "input: |2\n   a\n  x\n"),
        ("input: |\n  a\n   b\n", [1, 0], 'input:\n  - " b"\n  - a\n'),
        ("input: | # c\n  1\n  no\n\nseed: 1\n", [0, UP, 1], 'input: # c\n  - 1\n  - {key: up}\n  - "no"\n\nseed: 1\n'),
        ("input: |\n  a\n", [], "input: []\n"),
        ("input: >\n  a\n  b\n", [0, X], "input:\n  - a b\n  - x\n"),
        ("input: go north  # c\n", [X, 0], "input: [x, go north]  # c\n"),
        ("input: 1,2\n", [0, X], 'input: ["1,2", x]\n'),
        ("input: a\n", [X], "input: x\n"),
        ('input: "a\\nb\\n"\n', [0, X, 1], 'input: "a\\nx\\nb\\n"\n'),
        ("seed: 1\n", [X], "seed: 1\ninput: [x]\n"),
        ("input: [{secret: x}]\n", [0, X], "input: [{secret: x}, x]\n"),
    ],
)
def test_an_edit_keeps_the_layout(saved, before, plan, after):
    (case,) = saved(HEAD + before)
    assert edited(source_of(case), plan).decode() == HEAD + after


@pytest.mark.parametrize(
    ("before", "plan", "after"),
    [
        (b"a\nb\n", [1, X, 0], b"b\nx\na\n"),
        (b"a\r\nb", [0, 1, X], b"a\r\nb\r\nx"),
        (b"a", [0, EMPTY], b"a\n\n"),
        (b"a\nb\r\nc\n", [0, 1, X, 2], b"a\nb\r\nx\r\nc\n"),
        (b"", [X], b"x\n"),
        ("é\r\n".encode("utf-16"), [X, 0], "x\r\né\r\n".encode("utf-16")),
    ],
)
def test_an_input_file_keeps_its_form(saved, before, plan, after):
    (case,) = saved(HEAD + "input_file: in.txt\n", **{"in.txt": before})
    assert edited(source_of(case), plan) == after


SHARING = """\
program: p
x-base: &base {input: [m]}
cases:
  - {name: program-1}
  - {name: program-2, seed: [1, 2]}
  - {name: anchor-1, input: &i [a]}
  - {name: anchor-2, input: *i}
  - {name: own-1, input: [a]}
  - {name: merged-1, <<: *base}
  - {name: merged-2, <<: *base}
  - {name: file-1, input_file: in.txt}
  - {name: file-2, input_file: ./in.txt}
"""


def test_cases_share_a_source_exactly_when_they_share_a_written_input(saved, tmp_path):
    cases = saved(SHARING, **{"programs/p/program.yaml": HEAD + "input: [p]\n", "in.txt": "f\n"})
    groups = {}
    for case in cases:
        groups.setdefault(source_of(case), set()).add(case.name[:-2])
    assert list(groups.values()) == [{"program"}, {"anchor"}, {"own"}, {"merged"}, {"file"}]
    assert all_edited({source: [0, X] for source in groups}) == {
        str(tmp_path / "programs/p/program.yaml"): b"command: cat\ninput: [p, x]\n",
        str(tmp_path / "t.yaml"): SHARING.replace("[a]", "[a, x]").replace("[m]", "[m, x]").encode(),
        str(tmp_path / "in.txt"): b"f\nx\n",
    }
    assert (tmp_path / "t.yaml").read_text() == SHARING


def test_a_default_is_shared_and_a_missing_input_is_not(saved):
    cases = "cases: [{name: a}, {name: b}]\n"
    assert len(set(map(source_of, saved(HEAD + "input: [a]\n" + cases)))) == 1
    assert len(set(map(source_of, saved(HEAD + cases)))) == 2


@pytest.mark.parametrize(
    ("before", "plan", "reason"),
    [
        ("input_file: in.txt\n", [0, UP], "only plain lines, not a key step"),
        ("input_file: in.txt\n", [Line("a\nb")], "a line end"),
        ("input_file: in.txt\n", [Line("a\r")], "read back as other text"),
        ("input_file: in.txt\nmode: pipe\n", [0], "all at once"),
        ("input: &i [a]\ntags: *i\n", [X], '"tags" would change too'),
        ("input: [&a a, *a]\n", [1], "would no longer load"),
        ("input: [{secret: a}, a]\n", [1], "would not be read back"),
        ("input: [a]\n", [Click("a")], "needs the emulator"),
        ("input: [a]\n", [Line("\udcff")], "not valid UTF-8"),
        ("input: [{wait: a}]\ngolden: false\n", [X], "nothing would judge"),
        ("cases:\n- &a {name: a}\n- {<<: *a, name: b}\n", [X], '"input" of the case b would change too'),
    ],
)
def test_an_edit_that_would_say_something_else_is_refused(saved, before, plan, reason):
    source = source_of(saved(HEAD + before, **{"in.txt": "a\n"})[0])
    with pytest.raises(HarnessError, match=reason):
        edited(source, plan)


@pytest.mark.parametrize("setting", ["input: [{}]", "input_file: in.txt", "x-was: {}"])
def test_a_file_that_has_changed_meanwhile_is_left(saved, setting):
    source = source_of(saved(HEAD + setting.format("a"), **{"in.txt": "a\n"})[0])
    saved(HEAD + "input: [b]", **{"in.txt": "b\n"})
    with pytest.raises(HarnessError, match="has changed since"):
        edited(source, [X])


ITEMS = ["1", "go north", "'it''s'", '"a, #b]"', '""', "{key: up}", "text: é", "日本😀", "{key: down, times: 2}"]
LINES = ["1", "go north", "", "# not a comment", "- a: b", "é😀", " indented"]
NEW = [X, SEVEN, EMPTY, UP, Line("no"), Line(" a"), Line("a: #b,"), Line("\t"), Text("a\n"), Pause("0.5"), Secret("s")]
FORMS = [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")]


def random_input(chance, name):
    """The text after `input:`, and for each step the pieces of text that must stay if it does."""
    indent = " " * chance.choice([5, 6, 8])
    count = chance.randint(1, 6)
    layout = chance.choice(["flow", "rows", "block", "lines", "text"])
    if layout == "text":
        return f" {chance.choice(ITEMS[:4])}\n", []
    if layout == "lines":
        lines = ["first", *chance.choices(LINES, k=count)]
        return f" |{chance.choice(['', '-', '+'])}\n" + "".join(f"{indent}{line}\n" for line in lines), []
    text = "\n" if layout == "block" else " ["
    pieces = []
    for number, item in enumerate(chance.choices(ITEMS, k=count)):
        above = chance.choice(["", "", "\n", f"{indent}# above, {name}{number}\n"])
        after = chance.choice(["", f"  # after, {name}{number}]"])
        comma = "," if number < count - 1 else chance.choice(["", ","])
        if layout == "block":
            text += f"{above}{indent}- {item}{after}\n"
        elif layout == "rows" and chance.random() < 0.7:
            text = text.rstrip(" \n") + f"\n{above}{indent}{item}{comma}{after}\n{indent}"
        else:
            text += item + comma + chance.choice(["", " "])
            above = after = ""
        pieces.append([item, above.strip(), after.strip()])
    return text + ("" if layout == "block" else "]\n"), pieces


@pytest.mark.parametrize("seed", range(4))
def test_any_plan_in_any_layout_gives_its_steps_and_keeps_the_rest(saved, seed):
    chance = random.Random(seed)
    for _ in range(40):
        inputs = {name: random_input(chance, name) for name in "ab"}
        spacing = chance.choice(["", "\n", "  # between\n"])
        text = "".join(f"  - name: {name}\n    input:{written}{spacing}" for name, (written, _) in inputs.items())
        text = f"# top\n{HEAD}cases:\n{text}"
        (mark, encoding), newline = chance.choice(FORMS), chance.choice(["\n", "\r\n"])
        cases = saved(mark + text.removesuffix(chance.choice(["", "\n"])).replace("\n", newline).encode(encoding))
        plans = {}
        for case in cases:
            plan = [index for index in range(len(case.steps)) if chance.random() < 0.8]
            if chance.random() < 0.4:
                chance.shuffle(plan)
            for step in chance.choices([*NEW, *plan], k=chance.randint(0, 2)):
                plan.insert(chance.randint(0, len(plan)), step)
            plans[source_of(case)] = plan

        (content,) = all_edited(plans).values()

        new = content.removeprefix(mark).decode(encoding)
        assert content.startswith(mark + f"# top{newline}".encode(encoding))
        assert new.count("\n") == new.count(newline)
        assert new.count("# between") == text.count("# between")
        for old, case, plan in zip(cases, saved(content), plans.values(), strict=True):
            assert list(case.steps) == [old.steps[entry] if isinstance(entry, int) else entry for entry in plan]
            for index, (item, above, after) in enumerate(inputs[case.name][1]):
                assert above in new
                assert index not in plan or (item in new and after in new)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("7", [SEVEN]),
        ("", [EMPTY]),
        *((line, [Line(line)]) for line in (" a: b # c", "-5", "-", "'q'", '{"a": 1}', "no")),
        ("[x, 7, {key: up}]", [X, SEVEN, UP]),
        ("- x\n- key: up\n", [X, UP]),
        ('["[x]"]', [Line("[x]")]),
    ],
)
def test_an_answer_is_a_line_or_a_list(text, steps):
    assert parsed_steps(text) == tuple(steps)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[a, b", "column 1: .*close the bracket"),
        ("[a, {kye: up}]", 'column 5: unknown step "kye"; did you mean "key"'),
        ("[x] done", "quote it in a list"),
        ("[]", "no steps"),
        ("a\nb", "several lines"),
        ("{key: up}", "put it in a list"),
        ("[\udcff]", "not valid UTF-8"),
    ],
)
def test_a_bad_answer_says_what_is_wrong(text, message):
    with pytest.raises(HarnessError, match=message):
        parsed_steps(text)
