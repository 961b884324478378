"""`init`: a small suite that passes, and the rules that keep git and editors off its goldens."""

import os

from harness.goldens import store
from harness.load.textfile import TextFile, read_text
from harness.model.case import relative_path
from harness.model.errors import HarnessError
from harness.model.paths import is_golden
from harness.model.text import visible

SUITE = {
    "programs/guess/guess.py": '''\
"""Guess a number from 1 to 100."""

import os

secret = int(os.environ.get("GUESS_SEED", "0")) % 100 + 1
print("I have a number from 1 to 100.")
while (reply := input("guess> ").strip()) != str(secret):
    if not reply.isdecimal():
        print("Type a number.")
    else:
        print("Higher." if int(reply) < secret else "Lower.")
print("Right!")
''',
    "programs/guess/program.yaml": """\
# How to launch the program. Any setting here is a default for its cases.
# $HARNESS_PYTHON is the harness's own Python. If a program needs your project's packages, write python3.
command: $HARNESS_PYTHON $HARNESS_DIR/guess.py
env: {GUESS_SEED: $HARNESS_SEED}
""",
    "seeds/guess.yaml": "secret-42: 41  # the secret is 42\n",
    "cases/guess.yaml": """\
# Each case's golden is guess/<name>.screen. `harness run --update` writes it.
program: guess
seed: secret-42
cases:
  - name: win
    input: [50, 25, 42]
""",
    "cases/guess/win.screen": """\
I have a number from 1 to 100.
guess> 50
Lower.
guess> 25
Higher.
guess> 42
Right!
""",
}

# Each file's rule, after the line that shows it to be there already.
RULES = {
    ".gitattributes": ("*.screen -text", "# Goldens are compared byte for byte.\n*.screen -text\n*.golden -text\n"),
    ".editorconfig": (
        "[*.{screen,golden}]",
        "[*.{screen,golden}]\ncharset = unset\nend_of_line = unset\n"
        "insert_final_newline = unset\ntrim_trailing_whitespace = false\n",
    ),
    ".gitignore": ("reports/", "reports/\n"),
}


def init(folder: str) -> list[str]:
    """Gives the paths that it wrote. It adds to the rule files that exist, and replaces nothing."""
    files = {}
    for name, text in SUITE.items():
        old = store.read(path := os.path.join(folder, name))
        if old is None:
            files[path] = text.encode()
        elif old != text.encode():
            raise HarnessError(f"{visible(relative_path(path))} exists, so nothing was written; give another folder")
    for name, (sign, rule) in RULES.items():
        saved = read_text(path) if os.path.exists(path := os.path.join(folder, name)) else TextFile("")
        if not any(line.lstrip("/").startswith(sign) for line in saved.text.split("\n")):
            before = saved.text.removesuffix("\n") + "\n\n" if saved.text else ""
            files[path] = saved.saved(before + rule)
    store.write({path: content for path, content in files.items() if is_golden(path)}, along_with=files)
    return list(files)
