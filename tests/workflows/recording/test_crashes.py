"""What tells a crash from an ordinary failure, in a session that a person played."""

import subprocess

import pytest
from support import needs

from harness.workflows.recording.crashes import shows_a_crash

SCRIPTS = {
    "python3": ("1 / 0", "exit('no such level')"),
    "node": ("null.x", "console.error('no such level'); process.exit(1)"),
    "lua": ("print(nil .. 1)", "print('no such level'); os.exit(1)"),
    "ruby": ("1 / 0", "abort 'no such level'"),
    "perl": ("<STDIN>; my $n = 0; 1 / $n", 'die "no such level\\n"'),
    "bash": ("set -u; echo $absent", "echo 'level 2: not found'; exit 1"),
    "sh": ("set -e; absent-program", "echo 'level 2: not found'; exit 1"),
}


@pytest.mark.parametrize("language", [pytest.param(name, marks=needs(name)) for name in SCRIPTS])
def test_an_uncaught_error_is_a_crash_and_a_plain_message_is_not(tmp_path, language):
    for source, is_crash in zip(SCRIPTS[language], (True, False), strict=True):
        (tmp_path / "my game").write_text(source)
        done = subprocess.run([language, tmp_path / "my game"], input=b"a\n", capture_output=True)
        assert done.returncode != 0 and shows_a_crash(done.stdout + done.stderr) == is_crash, done.stderr


def test_a_panic_of_go_is_a_crash():
    assert shows_a_crash(b"panic: boom\r\n\r\ngoroutine 1 [running]:\r\nmain.main()\r\n")
