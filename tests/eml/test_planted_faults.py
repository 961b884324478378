"""The check of equality can fail: a fault in either back end shows Hangman as not equal."""

import json
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("file", "right", "wrong", "failing"),
    [
        ("emitter.py", "last.whole + 1", "last.whole + 1", []),
        ("emitter.py", 'return f"not {_operand(parts[0], _NOT)}"', "return _operand(parts[0], _NOT)", ["python"]),
        ("interpreter/operators.py", "a(f) + b(f),", "a(f) - b(f),", ["interpreter"]),
    ],
    ids=["no-fault", "emitter", "interpreter"],
)
def test_hangman_shows_a_planted_fault(workspace, file, right, wrong, failing):
    folder = workspace.folder
    for name in ("programs/hangman", "cases/hangman", "seeds", "harness/eml"):
        shutil.copytree(ROOT / name, folder / name.replace("harness", "faulty/harness"))
    shutil.copy(ROOT / "cases/hangman.yaml", folder / "cases")
    (folder / "faulty/harness/__init__.py").touch()
    with (folder / "programs/hangman/program.yaml").open("a") as settings:
        settings.write(f"\nenv: {json.dumps({'PYTHONPATH': str(folder / 'faulty')})}\n")
    target = folder / "faulty/harness/eml" / file
    code = target.read_text(encoding="utf-8")
    assert right in code
    target.write_text(code.replace(right, wrong), encoding="utf-8")
    # A back end that cannot start would also fail every case, and prove nothing.
    workspace.write(starts="1^0\n")
    faulty = ("env", f"PYTHONPATH={folder / 'faulty'}", *workspace.command, "run")
    for flags in ([], ["--python"]):
        assert workspace.launch(*faulty, *flags, "starts.eml") == (0, "1\n")

    result = workspace.launch(sys.executable, "-m", "harness", "run", "--tag", "published", "cases/hangman.yaml")

    assert result.status == bool(failing), result.screen
    cases = json.loads((folder / "reports/results.json").read_text())["cases"]
    assert cases
    for case in cases:
        assert case["equal"] is (not failing)
        assert [run["implementation"] for run in case["runs"] if run["status"] == "failed"] == failing
