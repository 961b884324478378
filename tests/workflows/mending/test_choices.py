"""`mend` keeps a case on the item that it chose."""

import sys

import pexpect
from support import environment

BAR = """
drinks = %r.split()
print(*(f"{number}) {drink}" for number, drink in enumerate(drinks, 1)), sep="  ")
print(drinks[int(input("Drink? ")) - 1])
"""
CASE = "command: python3 bar.py\ninput: [2]  # milk\n"
LIST = """
import os, tty
tty.setcbreak(0)
items, at = %r.split(), 0
while True:
    rows = [f"\\x1b[7m{item}\\x1b[m" if item == items[at] else item for item in items]
    print("\\x1b[H\\x1b[2JFramework?", *rows, sep="\\n")
    if os.read(0, 9) == b"\\n":
        break
    at += 1
print("made", items[at])
"""


def bar(suite, drinks):
    suite.write("cases/bar.py", BAR % drinks)
    suite.write("cases/t.yaml", CASE)
    suite.write("cases/t.screen", "1) tea  2) milk  3) juice\nDrink? 2\nmilk\n")
    return suite


def test_a_numbered_menu(suite):
    call = bar(suite, "juice tea milk").harness("mend")
    assert call.status == 0, call.text
    assert 'used to choose "milk", and now chooses "tea"; changed it to "3"' in call.text
    assert suite.text("cases/t.yaml") == CASE.replace("2", "3")


def test_an_item_that_is_gone_is_left(suite):
    call = bar(suite, "tea juice").harness("mend")
    assert (call.status, suite.text("cases/t.yaml")) == (1, CASE)
    assert "does not show the old item" in call.text


def test_a_person_may_refuse_the_keys(suite):
    root = bar(suite, "juice tea milk").root
    command = ["-m", "harness", "mend"]
    child = pexpect.spawn(sys.executable, command, cwd=root, env=environment(), encoding="utf-8", timeout=50)
    for question in ("choose the old items again?", "so that this is the new golden?"):
        child.expect_exact(question)
        child.sendline("n")
    child.expect(pexpect.EOF)
    child.close()
    assert (child.exitstatus, suite.text("cases/t.yaml")) == (1, CASE)


def framework(suite, source):
    suite.write("cases/list.py", LIST % "react vue svelte")
    suite.write("cases/t.yaml", "command: python3 list.py\nmode: screen\ninput: [{key: down}, {key: enter}]\n")
    suite.save().passes()
    suite.write("cases/list.py", source)
    return suite


def test_a_highlighted_row(suite):
    framework(suite, LIST % "svelte react vue").run("--update").fails("wrong-prompt")
    assert suite.harness("mend").status == 0
    assert "[{key: down, times: 2}, {key: enter}]" in suite.text("cases/t.yaml")


def test_keys_that_miss_the_item_are_not_written(suite):
    call = framework(suite, (LIST % "svelte react vue").replace("at += 1", "at = 1")).harness("mend")
    assert call.status == 1 and "should reach the old item do not" in call.text
    assert "[{key: down}, {key: enter}]" in suite.text("cases/t.yaml")
