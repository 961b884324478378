"""The filter `words`."""

import pytest
from support import sh

from harness.compare.marked import Marked
from harness.compare.words import only_words
from harness.model.text import decode, encode


def words(text):
    return decode(only_words(Marked(encode(text))).data)


@pytest.mark.parametrize(
    ("printed", "stored"),
    [
        ("  Score: -1.5,\r\n\nGO on!", "score -1.5\ngo on\n"),
        ("1-10, +3 .5 -.5 -$4 \u22122 1E-5 7.", "1 10 +3 .5 -.5 -4 -2 1e-5 7\n"),
        ("Wait...5 No.6 guess#7", "wait 5\nno 6\nguess 7\n"),
        ("Don't, DON\u2019T 'go'", "dont dont go\n"),
        ("ÉTÉ e\u0301te\u0301 ДА", "été été да\n"),
        ("नमस्ते, दुनिया!", "नमस्ते दुनिया\n"),
        ("你好。世\n界 OK得分-5", "你好世界 ok 得分 -5\n"),
        ("caf\udce9!", "caf\udce9\n"),
        ("\x1b[1;31mR\x1b[0med\x1b[5Csky\x1b]0;title\x07 -\x1b[1m3", "red sky -3\n"),
        ("*** ---\n", ""),
    ],
)
def test_what_is_kept(printed, stored):
    assert words(printed) == stored
    assert words(stored) == stored


def test_a_new_word_does_not_reflow_the_lines_after_it():
    text = " ".join(first + second + "ing" for first in "bcdfghlmprst" for second in "aeiouy")
    old, new = words(text).splitlines(), words("some more " + text).splitlines()
    assert len(old) > 5
    assert old[2:] == new[2 - len(old) :]


def test_marks_stay_with_the_echo():
    assert only_words(Marked("Été? Bob\n> ".encode(), (7, 13))) == Marked("été bob\n".encode(), (6, 10))


def test_a_change_is_located_and_is_no_wrong_prompt(suite):
    program = sh('printf "Age? "; read a; printf "Name? "; read b; echo Hello')
    suite.case("name 7\nage bob hello\n", command=program, input=["7", "Bob"], filters="words").run().fails("mismatch")
    before = (suite.root / "cases/t.yaml").read_text()
    suite.harness("mend", "cases")
    assert (suite.root / "cases/t.yaml").read_text() == before
    outcome = suite.case("age 7\nname bob bye\n", command=program, input=["7", "Bob"], filters="words").run()
    outcome.fails("mismatch")
    assert "step 2" in outcome.text


@pytest.mark.parametrize("shown", ["$s", "$s | tr a-z A-Z"])
def test_a_secret_stays_hidden(suite, shown):
    program = sh(f"stty -echo; read s; echo {shown}")
    outcome = suite.case("", command=program, input=[{"secret": "sword-fish7"}], filters="words").run()
    assert "secret-echoed" in outcome.text
    assert "fish" not in outcome.text
