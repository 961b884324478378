"""A secret reaches no golden and no report, whatever shape the program gives it."""

import base64
import json
import textwrap

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import python, sh

from harness.compare.secrets import hide, hide_in_message, holds_secret
from harness.drive.capture.prompts import secret_asked, variable_for
from harness.drive.launch.secrets import is_secret_variable
from harness.model import folders
from harness.model.text import quoted

SECRET = "made-up-horse staple-battery"
ASKS = "import getpass; word = getpass.getpass(); "
TYPES = [{"secret": {"env": "PW"}}]


def everything(suite, outcome):
    return outcome.text + "".join(path.read_text() for path in suite.root.rglob("*") if path.is_file())


@given(
    st.binary(max_size=90),
    st.text("ab?>~é", min_size=4, max_size=70),
    st.binary(max_size=9),
    st.sampled_from([base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes]),
)
def test_base64_is_found_at_any_offset(before, secret, after, encode):
    encoded = encode(before + secret.encode() + after)
    assert holds_secret(encoded, (secret,)) and holds_secret(json.dumps(encoded.decode()).encode(), (secret,))


@pytest.mark.parametrize("width", range(5, 40, 3))
def test_a_wrapped_secret_is_hidden_whole(width):
    lines = textwrap.wrap(f"it is {SECRET}", width)
    shapes = ["\n".join(lines), "\r\n".join(f"│ {line:{width}} │" for line in lines)]
    shapes += [yaml.safe_dump({"c": f"a {SECRET}\t"}, width=width), yaml.safe_dump({"c": f"a {SECRET}"}, width=width)]
    for shape in map(str.encode, shapes):
        for data in (shape, folders.as_text([folders.Entry("f", content=shape)])):
            hidden = hide(data, (SECRET,))
            assert b"<secret>" in hidden and b"made" not in hidden and b"ery" not in hidden


def test_a_short_secret_is_not_pieced_together_from_two_lines():
    assert not holds_secret(b"score 12\n34 left", ("1234",))


@pytest.mark.parametrize("kept", range(3, len(SECRET)))
def test_a_quotation_that_is_cut_inside_a_secret_shows_none_of_it(kept):
    before = "x" * (60 - kept)
    assert hide_in_message(f"step 2 ({quoted(before + SECRET)})", (SECRET,)) == f'step 2 ("{before}<secret>...")'


@pytest.mark.parametrize("mode", ["pty", "screen"])
def test_a_long_step_that_holds_a_secret_is_in_no_message_and_no_frame(suite, mode):
    steps = [{"secret": SECRET}, *["x" * 45 + SECRET] * 2]
    outcome = suite.case(command=python(ASKS * 2), input=steps, mode=mode).run("--update").fails("unread-input")
    assert "made-up" not in outcome.text + suite.text("reports/results.json")


@pytest.mark.parametrize("mode", ["pty", "pipe", "screen"])
def test_a_passed_token_is_in_no_golden_report_or_cast(suite, mode):
    suite.case(command="printenv API_TOKEN", pass_env=["API_TOKEN"], mode=mode)
    outcome = suite.run("--update", "--html", "r.html", "--junit", "r.xml", env={"API_TOKEN": SECRET})
    shown = suite.harness("show", "cases/t.yaml", "--cast", "t.cast", env={"API_TOKEN": SECRET})
    assert "made-up" not in everything(suite, outcome.fails("secret-echoed")) + shown.text


@pytest.mark.parametrize("filler", [0, (32 << 10) - 15], ids=["whole", "cut"])
def test_a_failed_build_shows_no_other_cases_secret(suite, filler):
    build = sh(f"echo $MY_TOKEN $PW; printf %{filler}s; exit 1")
    suite.case(command="true", build=build, cases=[{"name": "plain"}, {"name": "asks", "input": TYPES}])
    outcome = suite.run("cases/t.yaml::plain", env={"PW": SECRET, "MY_TOKEN": "zq-battery-token"}).fails("build")
    assert "battery" not in everything(suite, outcome)


def test_explore_saves_no_secret_that_it_read_off_the_screen(suite):
    source = """import os
word = os.environ["API_TOKEN"]
while (line := input(f"Commands: {word}, quit. > ")) != "quit":
    assert word not in line"""
    suite.case(command=python(source), pass_env=["API_TOKEN"], input=["quit"])
    outcome = suite.harness("explore", "cases", "--save", "--keep", "--runs", 20, env={"API_TOKEN": "zqhunter"})
    assert outcome.status in (0, 1) and "zqhunter" not in everything(suite, outcome).lower()


def test_enter_must_be_true_or_false(suite):
    suite.case(command="cat", input=[{"secret": "abc", "enter": "maybe"}]).run().refuses("true or false")


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        *((name, "zq-12345", True) for name in ("API_TOKEN", "apiKey", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "KEY2")),
        *((name, "zq-12345", False) for name in ("KEYBOARD", "MONKEY", "TOKENIZER", "SSH_KEY_FILE", "PUBLIC_KEY", "_")),
        ("USE_TOKEN", "true", False),
        ("SSH_KEY", __file__, False),
        ("SSH_KEY", "/zq/1+2/345=", True),
    ],
)
def test_which_variables_are_secrets(name, value, is_secret):
    assert is_secret_variable(name, value) == is_secret


@pytest.mark.parametrize(
    ("prompt", "name"),
    [
        ("Password:", "PASSWORD"),
        ("[sudo] password for ann:", "SUDO_PASSWORD"),
        ("Enter passphrase for key '/home/ann/id':", "PASSPHRASE"),
        ("? Paste your API token (hidden)", "API_TOKEN"),
        ("User: ann  PIN: ____", "PIN"),
    ],
)
def test_a_variable_is_named_for_its_prompt(prompt, name):
    assert secret_asked(prompt) and variable_for(prompt) == name


@pytest.mark.parametrize("prompt", ["Spin:", "Show the password? [y/N]", "the token bucket is full", "Press a key:"])
def test_other_prompts_ask_for_no_secret(prompt):
    assert not secret_asked(prompt)
