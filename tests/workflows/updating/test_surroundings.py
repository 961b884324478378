"""No golden is written from an output that the dumb terminal or a missing locale has spoilt."""

import pytest
from support import needs, python

MENU = """import curses
def main(screen):
    row = 0; screen.addstr(3, 5, 'item 0.')
    while (key := screen.getch()) != ord("q"):
        row += key == ord("j"); screen.addstr(3, 5, f"item {row}.")
curses.wrapper(main)
"""
RAW = "import os, tty; tty.setcbreak(0); dumb = os.environ['TERM'] == 'dumb'\n"
EDITOR = RAW + "print('> ', end='', flush=True); line = input(); print(line + line[-1] if %s else line)"


def test_an_emptied_screen_is_refused_and_its_cure_works(suite):
    settings = {"command": python(MENU), "input": [{"text": "j"}], "end": "wait"}
    suite.case(**settings).run("--update").fails().says("emptied", "item 1", "set mode: screen")
    assert not suite.has("cases/t.screen")
    suite.case(**settings, mode="screen").update_briefly().passes()


def test_a_screen_that_has_become_one_long_line_is_refused(suite):
    suite.case(command=python(MENU), end="wait").run("--update").fails().says("together", "set mode: screen")


def test_screen_mode_is_not_named_where_it_fails(suite):
    program = MENU + "import os; exit(os.environ['TERM'] != 'dumb')"
    call = suite.case(command=python(program), input=[{"text": "j"}, {"text": "q"}]).run("--update")
    assert "mode: screen" not in call.fails().says("emptied", "another fault").text


def test_a_garbled_line_is_refused(suite):
    suite.case(command=python(EDITOR % "dumb"), input=["6*7"]).run("--update").fails().says("6*77", "set mode: screen")


@pytest.mark.parametrize(
    "program",
    [
        EDITOR % "True",
        "import readline; print(input('> '))",
        "import getpass; getpass.getpass()",
        RAW + "input()",
        RAW + "print(' ' * 80, '\\x1b[5;5Hab\\x1b[5;5Hc', flush=True); input()",
        RAW + "print(' ' * 80, 'plain' if dumb else 'fancy', flush=True); input()",
        RAW + "print('plain' if dumb else '\\x1b[5;5Ha much finer menu', flush=True); input()",
    ],
)
def test_an_output_that_the_terminal_did_not_spoil_is_saved(suite, program):
    suite.case(command=python(program), input=["6*7"]).update_briefly().passes()


@needs("node")
def test_a_node_prompt_is_saved(suite):
    program = "const r = require('readline').createInterface(process.stdin, process.stdout);"
    program += "r.question('> ', line => { console.log(line); r.close() })"
    suite.case(command=["node", "-e", program], input=["6*7"]).update_briefly().passes()


@pytest.mark.parametrize("name", ["LANG", "LC_ALL", "LC_TIME"])
def test_a_missing_locale_is_named(suite, name):
    suite.case(command="echo hi", env={name: "xx_XX.UTF-8"}).run("--update").fails().says(f'"xx_XX.UTF-8" in {name}')
    assert not suite.has("cases/t.screen")


def test_a_locale_that_is_overridden_does_not_count(suite):
    suite.case(command="echo hi", env={"LANG": "xx_XX.UTF-8", "LC_ALL": "C"}).run("--update").passes()
