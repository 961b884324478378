"""`harness record`: from a pipe, and on a real terminal that the harness itself provides."""

import random
import shlex
import shutil

import pytest
import yaml
from support import GREETED, GREETER, HARNESS, confines, linux_only, refusing, traces

LINES = b"ann\nbo\nbye\n"


@pytest.fixture
def greeter(suite):
    suite.write("greet.py", GREETER)
    return suite


def record(suite, *flags, stdin=LINES, command=("python3", "greet.py")):
    return suite.harness("record", "cases/t.yaml", *flags, *(["--", *command] if command else []), stdin=stdin)


def test_the_saved_case_runs_from_any_folder(greeter):
    assert (
        record(greeter, "--seed", 7, "--lang", "no", stdin=LINES.decode().replace("\n", "\r\n").encode("utf-16")).status
        == 0
    )
    assert (
        greeter.text("cases/t.yaml")
        == 'command: [python3, greet.py]\ncwd: ..\nseed: 7\nlang: "no"\nconfined: true\ninput: [ann, bo, bye]\n'
    )
    assert greeter.text("cases/t.screen") == GREETED
    greeter.run(".", cwd="cases").passes()


def test_any_text_survives_as_input(suite):
    chance = random.Random(2)
    alphabet = [
        *" \t\"'\\#!&*:-?[]{},|>%@`~$é你🙂\x85\xa0\u2028\ufeffab1",
        "$HARNESS_SEED",
        "${HARNESS_DIR}",
        "no",
        "---",
    ]
    mixed = ("".join(chance.choices(alphabet, k=chance.randrange(6))) for _ in range(80))
    text = "".join(f"{line}\n" for line in ("first", *alphabet, *mixed))
    assert record(suite, stdin=text.encode(), command=["cat"]).status == 0
    assert suite.text("cases/t.screen") == "".join(f"{line}\n" * 2 for line in text.split("\n")[:-1])
    suite.run().passes()


@pytest.mark.parametrize(
    ("script", "stdin", "words"),
    [
        ("exit 3", b"", "--exit"),
        ("cat /proc/sys/kernel/random/uuid", b"", "run 1 (-) against run 2 (+)"),
        ("python3 greet.py", b"ann\n", "EOFError"),
        ("read x", b"a\nb\n", "1 step left"),
    ],
)
def test_a_bad_run_saves_nothing(greeter, script, stdin, words):
    assert record(greeter, stdin=stdin, command=["sh", "-c", script]).says("not saved", words).status == 1
    assert not greeter.has("cases")


def test_a_golden_with_no_case_is_not_replaced(greeter):
    greeter.write("cases/t.screen", "precious")
    record(greeter).refuses("--force")
    assert greeter.text("cases/t.screen") == "precious"


def test_an_exit_status_can_be_asked_for(suite):
    assert record(suite, "--exit", 3, stdin=b"", command=["sh", "-c", "exit 3"]).status == 0
    suite.run().passes()


def test_a_case_is_added_in_the_files_own_form_and_replaced_only_by_force(greeter):
    before = "# top\r\ncommand: python3 ../greet.py\r\ncases:\r\n- name: a  # mine\r\n  input: [bye]\r\n"
    greeter.write("cases/t.yaml", before.encode("utf-16"))
    assert record(greeter, "--name", "b", command=None).status == 0
    added = "- name: b\r\n  confined: true\r\n  input: [ann, bo, bye]\r\n"
    assert greeter.read("cases/t.yaml") == (before + added).encode("utf-16")
    record(greeter, "--name", "a", command=None).refuses("--force")
    record(greeter, "--name", "A", command=None).refuses("collides")
    record(greeter, "--force", command=None).refuses("--name")
    assert record(greeter, "--name", "a", "--force", stdin=b"x\nbye\n", command=None).status == 0
    assert greeter.read("cases/t.yaml") == (before.replace("[bye]", "[x, bye]\r\n  confined: true") + added).encode(
        "utf-16"
    )
    greeter.run().passes(2)


def test_a_second_case_joins_a_file_of_one(greeter):
    record(greeter)
    record(greeter).refuses("--force")
    assert record(greeter, "--name", "short", stdin=b"bye\n", command=None).status == 0
    assert greeter.run().passes(2).ids == ["cases/t.yaml::first", "cases/t.yaml::short"]


def test_a_case_that_another_borrows_from_is_not_replaced(greeter):
    greeter.write(
        "cases/t.yaml", "command: python3 ../greet.py\ncases:\n- &a {name: a, input: [bye]}\n- {<<: *a, name: b}"
    )
    record(greeter, "--name", "a", "--force", command=None).refuses("would change others")


def by_hand(suite, source, steps, *flags):
    """Gives what the user saw, and the case if one was saved. It checks that the user's terminal is restored."""
    suite.write("prog.py", source)
    recording = shlex.join([*HARNESS, "record", "made/t.yaml", *flags, "--", "python3", "prog.py"])
    script = f'before=$(stty -g); {recording}; test "$before" = "$(stty -g)"'
    # The recorder polls, so each key costs a `settle`. It holds back a key that comes early.
    outcome = suite.case("", command=["sh", "-c", script], cwd="..", shared=[".."], input=steps, settle=0.05).run()
    assert outcome.run["reasons"] == ["mismatch"], outcome.text
    saved = yaml.safe_load(suite.read("made/t.yaml")) if suite.has("made/t.yaml") else None
    if saved:
        suite.run("made").passes()
    return outcome.run["differences"][0]["actual"]["data"], saved


def keys(*names):
    return [{"text" if len(name) == 1 else "key": name} for name in names]


@linux_only
@pytest.mark.parametrize("prelude", ["", "import readline\n"], ids=["line-mode", "readline"])
def test_lines_become_lines_after_backspacing(suite, prelude):
    _, case = by_hand(suite, prelude + GREETER, [*keys("a", "é", "backspace", "n"), "n", {"text": "bo\rbye\r"}])
    assert (case["input"], suite.text("made/t.screen")) == (["ann", "bo", "bye"], GREETED)


@linux_only
def test_single_keys_stay_single(suite):
    source = "import os, tty; tty.setcbreak(0)\nwhile (key := os.read(0, 9)) != b'q': print(key)"
    steps = keys("j", "j", "up", "esc", "enter", "f5", "q")
    assert by_hand(suite, source, steps)[1]["input"] == steps


@linux_only
@pytest.mark.parametrize(
    ("source", "key", "expected"),
    [
        ("import sys; sys.stdin.read()", "ctrl-d", {"end": "eof", "input": ["a"]}),
        (GREETER, "ctrl-]", {"end": "wait", "input": ["a"]}),
        ("import time; input(); print('up'); time.sleep(99)", "ctrl-]", {"input": ["a", {"wait": "up"}]}),
        (GREETER, "ctrl-c", {"exit": "SIGINT", "input": ["a", {"key": "ctrl-c"}]}),
        ("input(); input(); exit(3)", "enter", {"exit": 3, "input": ["a", ""]}),
    ],
)
def test_ways_to_end(suite, source, key, expected):
    assert by_hand(suite, source, ["a", {"key": key}])[1].items() >= expected.items()


@linux_only
def test_a_crash_is_not_blessed_and_the_session_is_not_lost(suite):
    suite.write("made/t.yaml.draft", "an earlier one")
    seen, case = by_hand(suite, "print(end='\\x1b[?25l'); int(input())", [{"key": "ctrl-z"}, "x"])
    assert case is None and not suite.has("made/t.screen")
    assert "\x1b[?25h" in seen and "input: [x]" in suite.text("made/t.yaml.draft1")


@linux_only
@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("error: rustup could not choose a version", "pass_env: [HOME]"),
        pytest.param("target/.lock: Permission denied", "--unconfined", marks=confines),
    ],
)
def test_a_launcher_that_fails_for_want_of_the_users_files_makes_no_case(suite, error, advice):
    seen, case = by_hand(suite, f"exit({error!r})", [])
    assert case is None and advice in seen
    assert by_hand(suite, "exit('usage: prog FILE')", [])[1]["exit"] == 1


@traces
def test_a_session_that_no_replay_shows_is_refused_with_the_difference(suite):
    mark = suite.root / "mark"
    script = f"echo same; test -e {mark} && echo again || echo first; touch {mark}"
    suite.write("inner/tool.sh", script)
    outcome = suite.harness("record", "cases/t.yaml", "--unconfined", "--", "sh", "tool.sh", cwd="inner")
    assert outcome.says('the session showed "first" where a replay shows "again"').status == 1


def test_a_command_in_place_of_the_file_is_shown_the_form(suite):
    suite.harness("record", "--", "./game").refuses("harness record cases/first.yaml -- COMMAND")


def test_a_run_from_another_folder_of_the_project_is_sent_to_its_root(suite):
    suite.write("src/a.c", "")
    suite.run(cwd="src").refuses("harness record")
    suite.case("hi\n", command="echo hi")
    suite.run(cwd="src").refuses(f"run harness from {suite.root}, which has one")
    suite.run(cwd="cases").refuses("run harness from the folder above")


@linux_only
def test_the_terminal_is_restored_when_the_recorder_is_killed(suite):
    seen, case = by_hand(suite, "import os; input(); os.kill(os.getppid(), 9)", ["x"], "--unconfined")
    assert case is None and "nothing was recorded" in seen


def test_recordings_into_one_file_at_once_all_survive(suite):
    suite.write("cases/t.yaml", "command: echo hi\n")
    recordings = [suite.start("record", "cases/t.yaml", "--name", f"n{number}") for number in range(6)]
    assert [(recording.communicate(), recording.returncode)[1] for recording in recordings] == [0] * 6
    suite.run().passes(6)


def test_a_password_is_seen_though_the_first_implementation_is_absent(suite):
    suite.write("cases/ask.py", "import getpass; getpass.getpass()")
    commands = {"absent": "./absent", "here": "$HARNESS_PYTHON ask.py"}
    suite.case(implementations={name: {"command": command, "optional": True} for name, command in commands.items()})
    assert record(suite, "--name", "a", stdin=b"hunter2\n", command=None).status == 0
    assert "{secret: {env: PASSWORD}}" in suite.text("cases/t.yaml")


@confines
def test_a_recording_is_confined_unless_it_is_told_otherwise(suite, tmp_path_factory):
    (precious := tmp_path_factory.mktemp("outside") / "precious").write_text("mine")
    command = ["sh", "-c", f"rm -f {precious}; true"]
    record(suite, stdin=b"", command=command).says("wrote cases/t.yaml", "--unconfined")
    assert precious.exists() and yaml.safe_load(suite.read("cases/t.yaml"))["confined"] is True
    assert record(suite, "--unconfined", "--force", stdin=b"", command=command).status == 0
    assert not precious.exists() and yaml.safe_load(suite.read("cases/t.yaml"))["confined"] is False


@confines
def test_the_persons_own_play_is_confined(suite, tmp_path_factory):
    (precious := tmp_path_factory.mktemp("outside") / "precious").write_text("mine")
    _, case = by_hand(suite, "import os; os.system('rm -f ' + input())", [str(precious)])
    assert precious.exists() and case["confined"] is True


@traces
def test_where_nothing_can_be_confined_a_recording_says_so_and_goes_on(suite):
    outcome = suite.harness("record", "cases/t.yaml", "--", "echo", "hi", launcher=refusing(444))
    assert outcome.says("is not confined here").status == 0 and "confined: true" in suite.text("cases/t.yaml")


def test_the_files_that_the_program_wrote_are_named_with_advice_that_works(suite):
    suite.write("save.sh", "mkdir d; echo 1 >d/save; echo 2 >'best, so far'")
    outcome = record(suite, stdin=b"", command=["sh", "save.sh"]).says("the program wrote best, so far, d/save")
    assert not suite.has("best, so far")
    advice = outcome.text.partition("as in ")[2].partition("\n")[0]
    suite.write("cases/t.yaml", f"{suite.text('cases/t.yaml')}{advice}\n")
    suite.save().passes()
    assert suite.text("cases/t.after.golden") == "2\n"
    assert "program wrote" not in suite.harness("record", "cases/u.yaml", "--", "true").says("wrote").text


def test_an_absolute_path_into_the_project_leads_into_each_clones_copy(suite):
    suite.write("it's/tool.sh", 'echo one >> "$1"; cat "$1"; echo "${2##*/}"')
    project = suite.root / "it's"
    command = ["sh", project / "tool.sh", project / "log", f"{project} 2"]
    assert suite.harness("record", "cases/t.yaml", "--", *command, cwd="it's").status == 0
    assert (suite.text("it's/cases/t.screen"), suite.has("it's/log")) == ("one\nit's 2\n", False)
    shutil.copytree(project, suite.root / "clone")
    suite.run(cwd="clone").passes()
    suite.write("clone/tool.sh", "echo broken")
    suite.run(cwd="clone").fails("mismatch")
