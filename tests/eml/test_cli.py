"""The commands: what they print and their statuses."""

import pytest

from harness.eml import cli


@pytest.fixture
def eml(workspace, monkeypatch, capsys):
    monkeypatch.chdir(workspace.folder)
    return lambda *arguments: (cli.main(arguments, "eml"), *capsys.readouterr())


def test_check_shows_the_line_and_a_caret(workspace, eml):
    workspace.write(bad="\ufeff1 => x\r\n'日本' ⇒ y $\r\n")
    assert eml("check", "bad.eml") == (
        2,
        "",
        "bad.eml:2:10: error E_LEX: stray character \"$\"\n    '日本' ⇒ y $\n               ^\n",
    )


def test_check_reads_every_file_and_passes_warnings(workspace, eml):
    workspace.write(good="1^0\n", warned="x^-1\n", binary=b"1 => x\nx\xff\n")
    assert eml("check", "good.eml") == (0, "", "")
    assert eml("check", "warned.eml")[0] == 0
    status, _, text = eml("check", "absent.eml", "binary.eml", ".", "warned.eml")
    assert status == 2
    for expected in (
        "absent.eml: cannot read",
        "binary.eml:2:2: error E_LEX",
        ".: cannot read",
        "warned.eml:1:1: warn",
    ):
        assert expected in text


def test_transpile_warns_of_a_projection_that_is_not_python(workspace, eml):
    workspace.write(main="007^0\n")
    status, projection, text = eml("transpile", "main.eml")
    assert (status, projection) == (0, "print(007)\n")
    assert text.startswith("main.eml:1:1: warning W_PYTHON")
    assert eml("check", "main.eml")[0] == 2


def test_a_fault_in_any_module_stops_the_run_before_it_starts(workspace):
    status, screen = workspace.both("'started'^0\nimport a\nimport b\n", a="break\n", b="1 => lambda\n")
    assert status == 2
    assert screen.startswith("a.eml:1:1: error E_BREAK_OUTSIDE_LOOP")
    assert "b.eml:1:6: error E_PYTHON" in screen


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ((), "a command is needed"),
        (("walk", "a.eml"), 'unknown command "walk"'),
        (("run",), "needs a FILE"),
        (("check", "--python", "a.eml"), 'no option "--python"'),
        (("transpile", "a.eml", "b.eml"), "takes one FILE"),
    ],
)
def test_wrong_calls(eml, arguments, problem):
    status, out, text = eml(*arguments)
    assert (status, out) == (2, "")
    assert problem in text
    assert "Usage: eml run" in text


def test_help(eml):
    status, out, _ = eml("run", "--help")
    assert status == 0
    assert out.startswith("Usage: eml run")


def test_a_fault_of_ours_is_a_diagnostic(workspace, eml, monkeypatch):
    workspace.write(main="1^0\n")
    monkeypatch.setattr(cli, "analyse", None)
    status, _, text = eml("check", "main.eml")
    assert status == 2
    assert "E_INTERNAL" in text


def test_check_reports_a_projection_that_cpython_cannot_compile(workspace):
    workspace.write(main="1 => a\n" + "a ? " * 300 + "1" + " : 2" * 300 + "\n")
    status, screen = workspace.eml("check", "main.eml")
    assert status == 2
    assert screen.startswith("main.eml:2:1: error E_PYTHON: CPython cannot compile the projection")
