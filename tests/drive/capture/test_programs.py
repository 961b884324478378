"""Real full-screen programs give goldens that say what happened. HARNESS_TEST_REPEAT=N replays each N times."""

import importlib.util
import os
import re
import shutil
from pathlib import Path

import pytest
from support import Suite, linux_only, needs, sh, traces

pytestmark = linux_only

PROGRAMS = Path(__file__).with_name("programs")
REPEAT = os.environ.get("HARNESS_TEST_REPEAT", "1")

needs_textual = pytest.mark.skipif(not importlib.util.find_spec("textual"), reason="not installed: textual")
needs_ink = pytest.mark.skipif(
    not (PROGRAMS / "node_modules/ink").is_dir(),
    reason="not installed: Ink (run `npm install --no-package-lock` in tests/drive/capture/programs)",
)


class Frame:
    def __init__(self, text):
        self.title, *self.lines = text.splitlines()
        self.rows = [line[1:] for line in self.lines if line.startswith("|")]
        self.text = "\n".join(self.rows)

    def styled(self, style):
        """The pieces of text that have exactly this style."""

        def span(text):
            first, _, last = text.partition("-")
            return slice(int(first) - 1, int(last or first))

        prefix = f"style {style}: "
        areas = [
            area.split(",") for line in self.lines if line.startswith(prefix) for area in line[len(prefix) :].split()
        ]
        return [row[span(columns)].strip() for rows, columns in areas for row in self.rows[span(rows)]]


def play(suite, command, steps, **settings):
    """Make the golden, see a further run pass against it, and give its frames."""
    suite.case(mode="screen", command=command, input=steps, **{"timeout": 120} | settings)
    # Under the tracer these programs are slow, and other worlds would differ in nothing but the process id.
    update = suite.save if settings.get("pin") == "system" else suite.update_briefly
    update().passes()
    suite.run("--repeat", REPEAT).passes()
    return [Frame(text) for text in re.split(r"^== ", suite.text("cases/t.screen"), flags=re.MULTILINE)[1:]]


def keys(*names):
    return [{"key": name} for name in names]


MENU = "dialog --menu Pick 12 40 4 a Apple b Banana c Cherry"


@needs("dialog")
def test_three_keys_in_dialog_give_a_short_golden_that_shows_the_selection(suite):
    frames = play(suite, MENU.split(), keys("down", "down", "enter"))
    assert len(suite.text("cases/t.screen").splitlines()) <= 200
    selected = [frame.styled("bold fg=white bg=blue")[0] for frame in frames]
    assert selected == ["Apple", "Banana", "Cherry", "Cherry"]


@needs("dialog")
def test_dialog_is_answered_with_clicks(suite):
    command = sh(f'choice=$({MENU} 2>&1 >/dev/tty); clear; echo "chose $choice"')
    frames = play(suite, command, [{"click": "Banana"}, {"click": "OK"}])
    assert frames[-1].rows == ["chose b"]


VIM = "vim -u NONE -i NONE -N -n"


@needs("vim")
def test_vim_takes_a_paste_a_click_and_a_drag(suite):
    options = ["-c", "set mouse=a ttymouse=sgr autoindent"]
    steps = [{"text": "i"}, {"paste": "  one two\nthree four"}, {"key": "esc"}, {"click": "two"}, {"text": "D"}]
    steps += [{"drag": [[2, 1], [2, 6]]}, {"text": "d"}, ":wq"]
    play(suite, [*VIM.split(), *options, "note"], steps, size="40x8", outputs=["note"], env={"TERM": "xterm-256color"})
    assert suite.text("cases/t.note.golden") == "  one \nfour\n"


REPOSITORY = """
git init -q -b main . && git config user.name Ann && git config user.email ann@example.org
export GIT_AUTHOR_DATE='2020-01-01 00:00 +0000' GIT_COMMITTER_DATE='2020-01-01 00:00 +0000'
for name in base first second; do touch $name && git add $name && git commit -qm $name; done
"""


@needs("git", "vim")
@pytest.mark.parametrize(
    ("size", "path"),
    [
        pytest.param("80x24", "$HARNESS_WORK/.git/rebase-merge/git-rebase-todo", id="cut-short"),
        pytest.param("40x12", "rk/.git/rebase-merge/git-rebase-todo", id="wrapped"),
    ],
)
def test_a_rebase_in_vim_passes_from_another_checkout_and_another_tmpdir(suite, tmp_path_factory, size, path):
    """Vim cuts the scratch path short as it opens the file, and `:echo` shows all of it."""
    command = sh('git rebase -i HEAD~2 && git log --format=%s && echo "$HARNESS_DIR"')
    steps = [":echo expand('%:p')", ":1delete", ":wq"]
    frames = play(suite, command, steps, setup=sh(REPOSITORY), env={"GIT_EDITOR": VIM, "GIT_PAGER": "cat"}, size=size)
    assert frames[0].rows[-1].startswith("<")
    assert path in frames[1].rows
    assert frames[-1].rows[-3:] == ["second", "base", "$HARNESS_DIR"]
    elsewhere = Suite(tmp_path_factory.mktemp("another") / "checkout with a much longer name")
    shutil.copytree(suite.root / "cases", elsewhere.root / "cases")
    elsewhere.run(env={"TMPDIR": str(tmp_path_factory.mktemp("another-folder-for-temporary-files"))}).passes()


@needs("less")
def test_less_follows_the_wheel_a_search_and_a_resize(suite):
    steps = [{"scroll": "down", "times": 5}, {"scroll": "up"}, "/ne 42", {"resize": "30x4"}]
    frames = play(
        suite, ["less", "--mouse", "text"], steps, setup=sh("seq -f 'line %g' 99 >text"), size="40x8", end="wait"
    )
    assert [frame.rows[0] for frame in frames] == ["line 1", "line 6", "line 5", "line 42", "line 42"]
    assert frames[-1].rows == ["line 42", "line 43", "line 44", ":"]
    assert frames[-1].styled("inverse") == ["ne 42"]


@needs("nano")
def test_nano_saves_what_was_pasted_and_typed_at_a_click(suite):
    steps = [{"paste": "one\nthree"}, {"click": "three"}, "two", *keys("alt-\\", "ctrl-k", "ctrl-o", "enter", "ctrl-x")]
    frames = play(suite, ["nano", "--ignorercfiles", "--mouse", "note"], steps, size="60x12", outputs=["note"])
    assert "[ Wrote 2 lines ]" in frames[-2].styled("inverse")
    assert suite.text("cases/t.note.golden") == "two\nthree\n"


@needs("fzf")
def test_fzf_narrows_its_list_and_prints_what_was_clicked(suite):
    suite.write("cases/fruit", "apple\nbanana\ncherry\nmango\n")
    steps = [{"text": "an"}, {"click": "banana"}, {"key": "enter"}]
    frames = play(suite, sh('fzf --no-unicode --pointer=">" <"$HARNESS_DIR/fruit"'), steps, size="40x8")
    listed = [re.findall(r"^(.) (apple|banana|cherry|mango)$", frame.text, re.MULTILINE) for frame in frames[1:3]]
    assert listed == [[(" ", "banana"), (">", "mango")], [(">", "banana"), (" ", "mango")]]
    assert frames[-1].rows == ["banana"]


TMUX_CONF = """
set -g mouse on
set -g status off
set -g automatic-rename off
set -g default-command cat
set -s exit-unattached on
"""


@needs("tmux")
def test_tmux_gives_each_line_to_the_pane_that_was_chosen(suite):
    """The server leaves the case's session, so it is told to end with its client."""
    suite.write("cases/tmux.conf", TMUX_CONF)
    command = sh('exec tmux -u -S "$TMPDIR/socket" -f "$HARNESS_DIR/tmux.conf"')
    steps = [{"key": "ctrl-b"}, {"text": "%"}, "right", {"click": [5, 2]}, "left", *keys("ctrl-d", "ctrl-d")]
    frames = play(suite, command, steps, size="41x8")
    assert frames[-3].rows[:2] == ["left                │right"] * 2
    assert frames[-2].rows == ["right"] * 2
    assert frames[-1].rows == ["[exited]"]


@needs_textual
@traces
def test_a_textual_form_takes_clicks_and_a_paste(suite):
    """A tab that is typed, and not pasted, would move the focus."""
    steps = [{"text": "Ann"}, {"click": [5, 5]}, {"paste": "one\n\ttwo"}, {"click": "Save"}]
    frames = play(suite, ["$HARNESS_PYTHON", str(PROGRAMS / "form.py")], steps, size="50x14", pin="system", end="wait")
    assert [frame.rows[-1] for frame in frames] == ["Unsaved"] * 4 + [r"Saved Ann with 'one\n\ttwo'"]


@needs("node")
@needs_ink
@pytest.mark.parametrize("pin", [{}, pytest.param({"pin": "system"}, marks=traces)], ids=["plain", "pinned"])
def test_an_ink_text_box_submits_a_line(suite, pin):
    """Ink takes a line and its Enter for pasted text, if they come in one read."""
    steps = ["milk", {"text": "teas"}, *keys("backspace", "enter", "enter")]
    frames = play(suite, ["node", str(PROGRAMS / "todo.mjs")], steps, size="30x8", **pin)
    assert frames[1].styled("fg=green") == ["1. milk"]
    assert "Add: teas " in frames[2].text
    assert frames[-1].styled("fg=green") == ["1. milk", "2. tea"]
