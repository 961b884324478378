"""`harness record` saves a variable's name for each secret, and its text nowhere."""

import shlex

import pytest
import yaml
from support import HARNESS, linux_only

from harness.model.steps import Line, Pause, Secret, Text
from harness.workflows.recording.echoed_secrets import echoed, to_hide
from harness.workflows.recording.secret_steps import without_texts

WORD = "zq7-hunter"
FIELD = """
import os, tty
tty.setcbreak(0)
def say(text): os.write(1, text.encode())
def ask(prompt, answer, size=99):
    typed = ""
    say(prompt)
    while len(typed) < size and (key := os.read(0, 1).decode()) not in "\\n\\t":
        typed = typed[:-1] if key == "\\x7f" else typed + key
        say(answer(typed))
    return typed
"""
MASKS = {
    "star": '"*"',
    "bullets": '"\\rPassword: " + "•" * len(typed)',
    "count": 'f"\\rPassword: [{len(typed)} chars]"',
    "count-alone": 'f"\\r[{len(typed)} chars] "',
    "nothing": '""',
}
FORM = (
    FIELD
    + r"""
say("\x1b[2J\x1b[HUser:\r\nAPI token:\r\n\r\nTab moves on")
user = ask("\x1b[1;7H", lambda typed: typed[-1])
token = ask("\x1b[2;12H", lambda typed: f"\x1b[2;12H[{len(typed)} chars]")
say(f"\x1b[5;1H{user} {len(token)}")
"""
)
ENTER, TAB = {"key": "enter"}, {"key": "tab"}


def masked(mask):
    return FIELD + f"word = ask('Password: ', lambda typed: {MASKS[mask]}); print(); print(len(word))"


def secret(name, **options):
    return {"secret": {"env": name}, **options}


def each(text):
    return [{"text": key} for key in text]


def assert_nowhere(suite, text, folder="made"):
    assert not [path for path in (suite.root / folder).rglob("*") if path.is_file() and text in path.read_text()]


def piped(suite, source, typed, *flags, file="made/t.yaml", **variables):
    """The saved steps. It checks that the case passes with those variables, and that no file holds their texts."""
    suite.write("prog.py", source)
    outcome = suite.harness("record", file, *flags, "--", "python3", "prog.py", stdin=typed.encode())
    assert outcome.status == 0, outcome.text
    suite.run(file, env=variables).passes()
    for name, text in variables.items():
        assert text not in outcome.says(f"export {name}=").text
        assert_nowhere(suite, text, ".")
    return yaml.safe_load(suite.read(file))["input"]


def play(suite, source, steps, *flags):
    suite.write("prog.py", source)
    command = shlex.join([*HARNESS, "record", "made/t.yaml", *flags, "--", "python3", "prog.py"])
    # The recorder polls, so each key costs a `settle`. It holds back a key that comes early.
    suite.case("", command=command, cwd="..", shared=[".."], input=steps, settle=0.05).run()


def by_hand(suite, source, steps, *flags, **variables):
    play(suite, source, steps, *flags)
    suite.run("made", env=variables).passes()
    for text in variables.values():
        assert_nowhere(suite, text)
    return yaml.safe_load(suite.read("made/t.yaml"))["input"]


def test_each_text_gets_one_name_from_its_prompt(suite):
    prompts = ["Enter the database password: ", "Password: ", "Again: ", "Password: ", "Code: "]
    source = f"import getpass\nfor prompt in {prompts}: print(len(getpass.getpass(prompt)))"
    texts = {
        "DATABASE_PASSWORD": "zq-one",
        "PASSWORD": "zq-two",
        "PASSWORD_2": "zq-$HARNESS_SEED",
        "CODE_SECRET": "zq4",
    }
    steps = piped(suite, source, "zq-one\nzq-two\nzq-two\nzq-$HARNESS_SEED\nzq4\n", **texts)
    assert steps == list(map(secret, ["DATABASE_PASSWORD", "PASSWORD", "PASSWORD", "PASSWORD_2", "CODE_SECRET"]))


def test_another_cases_variable_is_left_to_it(suite):
    source = "import getpass; print(len(getpass.getpass()))"
    piped(suite, source, "zq-right\n", file="made/right.yaml", PASSWORD="zq-right")
    assert piped(suite, source, "zq-wrong-one\n", PASSWORD_2="zq-wrong-one") == [secret("PASSWORD_2")]


@pytest.mark.parametrize("mode", ["pty", "screen"])
@pytest.mark.parametrize("mask", MASKS)
def test_a_piped_password_is_a_secret_however_it_is_masked(suite, mask, mode):
    assert piped(suite, masked(mask), f"{WORD}\n", "--mode", mode, PASSWORD=WORD) == [secret("PASSWORD")]


@linux_only
@pytest.mark.parametrize(("mask", "mode"), [*((mask, "pty") for mask in MASKS), ("count", "screen")])
def test_a_typed_password_is_a_secret_however_it_is_masked(suite, mask, mode):
    steps = [*each(WORD + "x"), {"key": "backspace"}, ENTER]
    assert by_hand(suite, masked(mask), steps, "--mode", mode, PASSWORD=WORD) == [secret("PASSWORD")]


@linux_only
def test_a_line_read_with_echo_off_is_a_secret(suite):
    source = "import getpass; input('user: '); getpass.getpass()"
    assert by_hand(suite, source, ["me", WORD], PASSWORD=WORD) == ["me", secret("PASSWORD")]


@linux_only
def test_tab_ends_a_field_of_a_form(suite):
    steps = by_hand(suite, FORM, [*each("ann"), TAB, *each(WORD), TAB], "--mode", "screen", API_TOKEN=WORD)
    assert steps == [{"type": "ann"}, TAB, secret("API_TOKEN", enter=False), TAB]


def test_tab_ends_a_piped_field_too(suite):
    steps = piped(suite, FORM, f"ann\t{WORD}\t", "--mode", "screen", API_TOKEN=WORD)
    assert steps == [{"text": "ann"}, TAB, secret("API_TOKEN", enter=False), TAB]


@linux_only
def test_a_pin_of_a_fixed_length_needs_no_key_to_end_it(suite):
    source = FIELD + "ask('PIN: ', lambda typed: '', 4); ask('\\nName: ', lambda typed: typed[-1])"
    steps = by_hand(suite, source, [*each("7391"), *each("bo"), ENTER], PIN="7391")
    assert steps == [secret("PIN", enter=False), {"type": "bo"}, ENTER]


@linux_only
def test_text_that_shows_is_no_secret_whatever_the_prompt(suite):
    source = FIELD + "ask('Token name: ', lambda typed: typed[-1])"
    assert by_hand(suite, source, [*each("mine"), ENTER]) == ["mine"]


@linux_only
def test_a_draft_holds_no_secret_though_it_was_typed_again_in_sight(suite):
    play(suite, "import getpass; getpass.getpass(); input('> ')", [WORD, f"say {WORD} now"])
    steps = yaml.safe_load(suite.read("made/t.yaml.draft"))["input"]
    assert steps == [secret("PASSWORD"), {"text": "say "}, secret("PASSWORD", enter=False), " now"]
    assert_nowhere(suite, WORD)


def test_pauses_between_its_keys_do_not_let_a_secret_into_the_steps():
    keys = [step for key in "hunter2" for step in (Pause("0.1"), Text(key))]
    assert without_texts(keys, {"PASSWORD": "hunter2"}) == [Pause("0.7"), Secret("", variable="PASSWORD", enter=False)]


ASKS_IN_SIGHT = "user = input('User: '); token = input('API token [none]: '); print(user, len(token))"


@pytest.mark.parametrize("source", [ASKS_IN_SIGHT, "import getpass; input(); getpass.getpass('API token: ')"])
def test_a_pipe_has_secrets_too(suite, source):
    quiet = "import warnings; warnings.simplefilter('ignore'); "
    assert piped(suite, quiet + source, f"ann\n{WORD}\n", "--mode", "pipe", API_TOKEN=WORD) == [
        "ann",
        secret("API_TOKEN"),
    ]


def test_a_piped_token_is_not_saved_though_it_was_echoed(suite):
    assert piped(suite, ASKS_IN_SIGHT, f"ann\n{WORD}\n", API_TOKEN=WORD) == ["ann", secret("API_TOKEN")]
    assert suite.text("made/t.screen") == "User: API token [none]: ann 10\n"


@linux_only
def test_a_typed_token_is_not_saved_though_it_was_echoed(suite):
    assert by_hand(suite, ASKS_IN_SIGHT, ["ann", WORD], API_TOKEN=WORD) == ["ann", secret("API_TOKEN")]


def test_a_short_password_is_not_saved_though_it_was_echoed(suite):
    assert piped(suite, "print(len(input('Password: ')))", "zqx\n", PASSWORD="zqx") == [secret("PASSWORD")]


@pytest.mark.parametrize("source", ["input('What is the password? ')", "print(input('Password: '), 'is right')"])
def test_a_games_password_stays_in_sight_and_is_pointed_out(suite, source):
    outcome = suite.harness("record", "made/t.yaml", "--", "python3", "-c", source, stdin=b"swordfish")
    assert outcome.says("is saved as it is").status == 0
    assert "swordfish" in suite.text("made/t.screen")


@pytest.mark.parametrize(
    ("prompt", "text", "is_hidden"),
    [("Choose your token: ", "player1", False), ("Pin: ", "GPIO17", False), ("Password: ", "hunter2", True)],
)
def test_a_short_name_that_the_program_prints_is_no_key(prompt, text, is_hidden):
    assert bool(to_hide({text: prompt}, f"{prompt}{text}\r\nYou chose {text}\r\n".encode())) == is_hidden


def test_a_real_password_that_the_program_prints_is_refused(suite):
    outcome = suite.harness(
        "record", "made/t.yaml", "--", "python3", "-c", "print(input('Password: '))", stdin=WORD.encode()
    )
    assert outcome.says("printed a secret", "write the case by hand").status == 1
    assert_nowhere(suite, WORD, ".")


@linux_only
def test_a_plain_word_that_the_program_echoes_itself_can_be_recorded(suite):
    source = FIELD + "ask('Password: ', lambda typed: typed[-1]); ask('\\nNext: ', lambda typed: '', 1)"
    by_hand(suite, source, [*each("tulip"), ENTER, *each("x")])
    assert "Password: tulip" in suite.text("made/t.screen")


@linux_only
def test_the_draft_of_a_crash_holds_no_echoed_password(suite):
    play(suite, "input('Password: '); 1 / 0", [WORD])
    assert yaml.safe_load(suite.read("made/t.yaml.draft"))["input"] == [secret("PASSWORD")]


@pytest.mark.parametrize(
    ("prompt", "is_hidden"),
    [
        ("Password: ", True),
        ("Enter the database password: ", True),
        ("[sudo] password for ann: ", True),
        ("ann@example.org's password: ", True),
        ("Confirm passphrase (again): ", True),
        ("PIN: ", True),
        ("API key [none]: ", True),
        ("Token: ", False),
        ("Secret: ", False),
        ("Guess the password: ", False),
        ("Enter password (4 tries left): ", False),
        ("The troll blocks the bridge, and wants a password: ", False),
    ],
)
def test_a_plain_word_is_hidden_only_where_it_is_plainly_asked_for(prompt, is_hidden):
    assert bool(to_hide({"tulip": prompt}, f"{prompt}tulip\r\nok".encode())) == is_hidden


@pytest.mark.parametrize(
    ("prompt", "is_secret"),
    [("Token for example.org: ", True), ("Secret Access Key [None]: ", True), ("Token name: ", False), ("> ", False)],
)
def test_only_a_prompt_for_the_secret_itself_counts(prompt, is_secret):
    found = echoed(f"hello\r\n{prompt}{WORD}\r\n".encode(), [Line("r"), Line(WORD)])
    assert found == ({WORD: prompt} if is_secret else {})
