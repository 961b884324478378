"""Screen mode: the frames, checked against tmux on real full-screen programs."""

import re
import shlex
import subprocess
import sys

import pytest
from support import eventually, needs, python

pytest.importorskip("pyghostty")

MENU = """
import curses
def main(screen):
    curses.init_pair(1, curses.COLOR_RED, curses.COLOR_BLUE)
    screen.timeout(50)
    row = 0
    while (key := screen.getch()) != ord("q"):
        row += key == curses.KEY_DOWN
        screen.erase(); screen.box()
        for n in range(3): screen.addstr(n + 1, 2, f"项目 {n}", curses.color_pair(1) | curses.A_BOLD if n == row else 0)
curses.wrapper(main)
"""


def frames(suite):
    """The lines of each frame after its title. One that says "no change" has those of the frame before it."""
    found = []
    for text in re.split(r"^(?:==|--) ", suite.text("cases/t.screen"), flags=re.MULTILINE)[1:]:
        found.append(text.splitlines()[1:] or found[-1])
    return found


FORMAT_1 = (
    "== start\n|a你e\u0301\n|x\n|\nstyle 1,2-3 bold underline fg=red\nstyle 2,1-1 inverse fg=200\n"
    "style 2,2-6 bg=#010203\nsize 6x3 cursor 2,2\n"
    '== after step 1: "y"\n|\n|\n|\nsize 6x3 cursor hidden\n'
)
FORMAT_2 = (
    "harness screens, format 3\n== start\n|a你e\u0301\n|x\nstyle bg=#010203: 2,2-6\n"
    "style bold underline fg=red: 1,2-3\nstyle inverse fg=200: 2,1\nsize 6x3 cursor 2,2\n"
    '== after "y"\nsize 6x3 cursor hidden\n'
)


@pytest.mark.parametrize("golden", [FORMAT_1, FORMAT_2], ids=["1", "2"])
def test_the_format(suite, golden):
    text = "a\x1b[1;4;31m你\x1b[0me\u0301\n\x1b[48;2;1;2;3m\x1b[K\x1b[0;38;5;200;7mx\x1b[0m"
    command = python(f"input({text!r}); print(end='\\x1b[2J\\x1b[?25l')")
    suite.case(golden, command=command, mode="screen", size="6x3", input=["y"]).run().passes()


def test_equal_pictures_give_equal_frames(suite):
    drawn = {"spaces": r"\e[1;31ma b  \e[0m", "moves": r"\e[1;31ma\e[Cb\e[2C"}
    implementations = {name: ["printf", text.replace(r"\e", "\x1b")] for name, text in drawn.items()}
    golden = "harness screens, format 3\n== start\n|a b\nstyle bold fg=red: 1,1-3\nsize 9x1 cursor 1,6\n"
    suite.case(golden, implementations=implementations, mode="screen", size="9x1").run().passes()


@pytest.mark.parametrize(("query", "answer"), [("6n", "[1;3R"), ("c", "[?")])
def test_queries_are_answered(suite, query, answer):
    source = f"import os, tty; tty.setraw(0); os.write(1, b'ab\\x1b[{query}'); print(os.read(0, 99)[1:].decode())"
    suite.case(command=python(source), mode="screen").save().passes()
    assert frames(suite)[0][0].startswith(f"|ab{answer}")


def test_a_failure_shows_both_screens_and_names_the_step(suite):
    settings = {"mode": "screen", "size": "20x6", "input": [{"key": "down"}, {"resize": "16x5"}], "end": "stop"}
    suite.case(command=python(MENU), **settings).save().passes()
    assert frames(suite)[2][-1].startswith("size 16x5")
    outcome = suite.case(
        command=python(MENU.replace("key == curses", "2 * (key == curses").replace("DOWN", "DOWN)")), **settings
    ).run()
    assert outcome.fails("mismatch").says("expected screen", "actual screen", "row 3, columns 3-8").run["step"] == 1


def test_without_the_extra(suite):
    without = [sys.executable, "-c", "import sys; sys.modules['pyghostty'] = None; import harness.cli as c; c.main()"]
    suite.case("", command="true", mode="screen").run(launcher=without).fails("launch").says(
        "install the harness again"
    )


@needs("tmux")
@pytest.mark.parametrize(
    ("command", "keys"),
    [
        pytest.param([sys.executable, "-c", MENU], ["down"], id="curses"),
        pytest.param(
            ["vim", "-u", "NONE", "-N", "-n", "-i", "NONE", "text"],
            ["G", "o", "é", "esc"],
            marks=needs("vim"),
            id="vim",
        ),
        pytest.param(["less", "text"], [" ", "up"], marks=needs("less"), id="less"),
    ],
)
def test_frames_match_tmux(suite, command, keys):
    suite.write("cases/text", "".join(f"line {n} 你好\n" for n in range(40)))
    steps = [{"text" if len(key) == 1 else "key": key} for key in keys]
    suite.case(command=command, mode="screen", size="40x10", input=steps, end="stop").save().passes()

    def tmux(*words):
        call = ["tmux", "-u", "-f", "/dev/null", "-S", suite.root / "socket", *words]
        return subprocess.run(call, cwd=suite.root / "cases", capture_output=True, text=True, check=True).stdout

    def shown():
        rows = [row.rstrip() for row in tmux("capture-pane", "-p").splitlines()]
        row, column = (int(n) + 1 for n in tmux("display", "-p", "#{cursor_y} #{cursor_x}").split())
        return "\n".join(rows).rstrip("\n"), f"{row},{column}"

    clean = ["env", "-i", "TERM=tmux-256color", "LANG=C.UTF-8", "NCURSES_NO_UTF8_ACS=1", f"HOME={suite.root}"]
    tmux("new", "-d", "-x", "40", "-y", "10", shlex.join(clean + command))
    try:
        for frame, key in zip(frames(suite), [*keys, None], strict=True):
            ours = "\n".join(line[1:] for line in frame if line.startswith("|")), frame[-1].split()[-1]
            eventually(lambda ours=ours: shown() == ours, 15)
            if key:
                tmux("send-keys", {"esc": "Escape", "up": "Up", "down": "Down"}.get(key, key))
    finally:
        tmux("kill-server")
