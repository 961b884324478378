"""Secrets and paths are found however a program spells them."""

import html
import json
import shlex
import urllib.parse

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harness.compare.normalise import normalised
from harness.compare.secrets import hide
from harness.model.case import Case
from harness.model.transcript import Transcript

CASE = Case("t", None, "", (), "", "")
SPELLINGS = [
    str,
    repr,
    ascii,
    json.dumps,
    html.escape,
    shlex.quote,
    urllib.parse.quote,
    urllib.parse.quote_plus,
    lambda text: urllib.parse.quote(urllib.parse.quote(text)),
    lambda text: json.dumps(json.dumps(text)),
    lambda text: repr(text.encode()),
    lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    lambda text: yaml.dump({"k": text}, width=10),
    lambda text: yaml.dump({"k": text}, width=10, allow_unicode=True, default_style="'"),
]


PIECES = ["a b", *"1/+&<%\\'\"ä你🙂\t\xa0"]


# Each secret has a large regex compiled, so each is tried in all the spellings.
@settings(max_examples=12)
@example(PIECES)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_a_secret_is_hidden_in_every_spelling(middle):
    secret = f"start{''.join(middle)}end"
    for spell in SPELLINGS:
        hidden = hide(spell(secret).encode(), (secret,))
        assert b"<secret>" in hidden and b"start" not in hidden and b"end" not in hidden


def test_a_secret_may_be_quoted_as_latin_1():
    assert hide(b"?word=gr%FCn-und-blau", ("grün-und-blau",)) == b"?word=<secret>"


def test_other_text_is_no_secret():
    assert hide(b"pass word, PASS-WORD, pass%2word", ("pass-word",)) == b"pass word, PASS-WORD, pass%2word"


@pytest.mark.parametrize(
    ("printed", "stored"),
    [
        ("file://host.example/my é/app/a", "file://host.example$HARNESS_DIR/a"),
        ("file:///my%20%C3%A9/app", "file://$HARNESS_DIR"),
        ("?at=%2Fmy%20%C3%A9%2Fapp&not=%2Fhome%2Fmy%20é%2Fapp", "?at=$HARNESS_DIR&not=%2Fhome%2Fmy%20é%2Fapp"),
        ("file://vm/my%20%c3%a9/app", "file://vm$HARNESS_DIR"),
        (r'"/my \u00e9/app" /my\ é/app', '"$HARNESS_DIR" $HARNESS_DIR'),
        ("https://host/my é/app /home/my é/app /my é/apple", "https://host/my é/app /home/my é/app /my é/apple"),
    ],
)
def test_a_folder_is_named_in_every_spelling(printed, stored):
    transcript = Transcript(printed.encode(), folders=(("/my é/app", "$HARNESS_DIR"),))
    assert normalised(transcript, CASE).screen.decode() == stored
