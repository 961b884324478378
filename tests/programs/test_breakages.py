"""The cases notice small faults: each game is broken in a temporary copy, and the case for that fault must fail."""

import json
import shutil
import subprocess
import sys

import pytest

# The game's file, the text to change, what it becomes, the case that must notice, and the reason that it must give.
BREAKAGES = {
    "bagels-word": ("bagels/words.py", "Merci d'avoir", "Merci pour avoir", "win-fr", "mismatch"),
    "bagels-space": ("bagels/words.py", '"Guess #{turn}:"', '"Guess #{turn}: "', "win", "mismatch"),
    "bagels-clue-rule": ("bagels/rules.py", "present - placed", "present", "every-mix-of-clues", "mismatch"),
    "bagels-guess-rule": ("bagels/rules.py", " and entry.isascii()", "", "rejected-guesses", "mismatch"),
    "bagels-generator": ("bagels/java_random.py", "_INCREMENT = 11", "_INCREMENT = 13", "win", "mismatch"),
    "bagels-exit-status": ("bagels/bagels.py", "    main()", "    main()\n    raise SystemExit(1)", "win", "exit"),
    "hangman-word": ("hangman/turns.eml", "Hanged", "Hung", "basic", "mismatch"),
    "hangman-space": ("hangman/gallows.eml", '"  +---+"', '"  +---+ "', "bad-input", "mismatch"),
    "hangman-hint-rule": ("hangman/puzzle.eml", "not self.has_tried(word) and ", "", "bad-input", "mismatch"),
    "hangman-repeat-rule": ("hangman/bag.eml", "self.left.remove(word)", "pass", "all-words", "mismatch"),
    "hangman-exit-status": ("hangman/main.eml", "menu.run()", "sys.exit(menu.run() or 1)", "basic", "exit"),
    "poker-word": ("poker/scoring.py", "Three of a Kind", "Three of a kind", "published-round", "mismatch"),
    "poker-space": ("poker/table.py", "to hold: ", "to hold:", "published-round", "mismatch"),
    "poker-bell": ("poker/table.py", "{BELL}", "", "bet-too-high", "mismatch"),
    "poker-scoring-rule": ("poker/scoring.py", "rank >= JACK", "rank > JACK", "scoring-test", "mismatch"),
    "poker-draw-rule": ("poker/machine.py", "seen.add(card)", "pass", "no-card-comes-twice", "mismatch"),
    "poker-exit-status": ("poker/poker.py", "return 0", "return 1", "leave-by-minus-one", "exit"),
}


@pytest.fixture
def copy(root, tmp_path):
    for folder in ("programs", "cases", "seeds"):
        shutil.copytree(root / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def case_id(path, case):
    return f"cases/{path.partition('/')[0]}.yaml::{case}"


def run_cases(folder, *ids):
    command = [sys.executable, "-m", "harness", "run", *ids]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return done, json.loads((folder / "reports/results.json").read_bytes())["cases"]


def test_the_same_cases_pass_in_an_unbroken_copy(copy):
    ids = {case_id(path, case) for path, _, _, case, _ in BREAKAGES.values()}
    done, cases = run_cases(copy, *sorted(ids))
    assert {case["id"]: case["status"] for case in cases} == dict.fromkeys(ids, "passed"), done.stdout
    assert done.returncode == 0


@pytest.mark.parametrize(("path", "old", "new", "case", "reason"), BREAKAGES.values(), ids=BREAKAGES)
def test_a_breakage_fails_its_case(copy, path, old, new, case, reason):
    file = copy / "programs" / path
    source = file.read_text(encoding="utf-8")
    assert source.count(old) == 1
    file.write_text(source.replace(old, new), encoding="utf-8")

    done, (result,) = run_cases(copy, case_id(path, case))

    assert done.returncode == 1
    # The reason must be the only one: a game that merely crashed would give both.
    assert {tuple(run["reasons"]) for run in result["runs"]} == {(reason,)}, done.stdout
