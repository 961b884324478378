"""Plants ten faults, one at a time, in copies of the EML interpreter and the games, for `explore` to find.

Usage: python benchmarks/planted_faults.py [--runs N] [--seed S] [--stored-only]
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

ROOT = Path(__file__).resolve().parents[1]
OPERATORS = "harness/eml/interpreter/operators.py"


class Fault(NamedTuple):
    name: str
    game: str
    file: str
    right: str
    wrong: str


FAULTS = [
    Fault(
        "interpreter: `!=` is `<` between integers",
        "hangman",
        OPERATORS,
        "a(f) != b(f)",
        "(x < y if (type(x := a(f)), type(y := b(f))) == (int, int) else x != y)",
    ),
    Fault(
        "interpreter: `== 1` also holds for 9",
        "hangman",
        OPERATORS,
        "a(f) == b,",
        "(x := a(f)) == b or (b, x) == (1, 9),",
    ),
    Fault(
        "interpreter: `in` looks at only 8 items of a list",
        "hangman",
        OPERATORS,
        "a(f) in b(f)",
        "a(f) in (y[:8] if type(y := b(f)) is list else y)",
    ),
    Fault(
        "Hangman: tabs are trimmed at the end",
        "hangman",
        "programs/hangman/keyboard.eml",
        '.strip(" ")',
        '.strip(" ").rstrip()',
    ),
    Fault(
        "Hangman: a word on the last life is free",
        "hangman",
        "programs/hangman/turns.eml",
        "    game.guess(word)",
        "    if game.lives_left() > 1 or word == game.secret:\n        game.guess(word)",
    ),
    Fault(
        "Bagels: an empty answer plays again",
        "bagels",
        "programs/bagels/console.py",
        "reply.lower().startswith(self._words.yes_prefix)",
        "reply.lower()[:1] in self._words.yes_prefix",
    ),
    Fault(
        "Bagels: three equal digits earn one Pico",
        "bagels",
        "programs/bagels/rules.py",
        "placed, present - placed",
        "placed, min(present - placed, len(set(guess)))",
    ),
    Fault(
        "poker: a bet of 4 is staked as 5",
        "poker",
        "programs/poker/bet.py",
        "min(asked, maximum, credits)",
        "min(asked + (asked == 4), maximum, credits)",
    ),
    Fault(
        "poker: a superscript digit crashes the bet", "poker", "programs/poker/dotnet.py", "digits.isascii() and ", ""
    ),
    Fault(
        "poker: a card held twice is dropped",
        "poker",
        "programs/poker/machine.py",
        "str(position) in holds",
        "holds.count(str(position)) == 1 or holds.count(str(position)) and position == 1",
    ),
]


def plant(fault: Fault, suite: Path) -> None:
    """A suite whose program has two implementations: the sound one, and the copy with the fault."""
    for folder in ("programs", "cases", "seeds"):
        shutil.copytree(ROOT / folder, suite / folder)
    for folder in ("programs", "harness"):
        shutil.copytree(ROOT / folder, suite / "faulty" / folder)
    path = suite / "faulty" / fault.file
    if (text := path.read_text()).count(fault.right) != 1:
        sys.exit(f"{fault.file} has changed, and no longer holds {fault.right!r} once")
    path.write_text(text.replace(fault.right, fault.wrong))
    program = suite / "programs" / fault.game / "program.yaml"
    settings = yaml.safe_load(program.read_text())
    sound = settings.pop("command", None) or settings["implementations"]["python"]
    command = sound.replace("$HARNESS_DIR", f"$HARNESS_DIR/../../faulty/programs/{fault.game}").replace(" --python", "")
    faulty = {"command": command, "env": {"PYTHONPATH": "$HARNESS_DIR/../../faulty"}}
    program.write_text(json.dumps(settings | {"implementations": {"sound": sound, "faulty": faulty}}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", default="500")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--stored-only", action="store_true", help="only see whether the stored cases catch each fault")
    arguments = parser.parse_args()
    found = 0
    print("| Fault | Stored cases | Findings | Steps: found, shrunk |\n|---|---|---|---|")
    for fault in FAULTS:
        with tempfile.TemporaryDirectory() as folder:
            plant(fault, Path(folder))
            harness, cases = [sys.executable, "-m", "harness"], f"cases/{fault.game}.yaml"
            stored = subprocess.run([*harness, "run", cases], cwd=folder, capture_output=True, check=False)
            explore = [*harness, "explore", cases, "--runs", arguments.runs, "--seed", arguments.seed]
            output = b"" if arguments.stored_only else subprocess.run(explore, cwd=folder, capture_output=True).stdout
        sizes = re.findall(r"^FOUND .* (\d+) steps?, shrunk from (\d+)", output.decode(), re.MULTILINE)
        found += bool(sizes)
        verdict = "catch it" if stored.returncode else "miss it"
        steps = "; ".join(f"{before}, {after}" for after, before in sizes)
        print(f"| {fault.name} | {verdict} | {len(sizes)} | {steps} |", flush=True)
    print(f"explore found {found} of {len(FAULTS)} in {arguments.runs} sessions each")


if __name__ == "__main__":
    main()
