"""Unmodified programs draw numbers, read a line, sleep for 5 s and tell the time."""

import os
import re
import shutil
import sys
import tempfile
import uuid
from pathlib import Path

import pytest
from support import AS_NOBODY, IN_DOCKER, IS_ARM64, needs, traces

pytestmark = traces

SCRIPTS = {
    "python": [
        "$HARNESS_PYTHON",
        "-c",
        "import os, random, time\nprint('drew', random.random(), os.urandom(4).hex())\ninput('name?\\n')\n"
        "then = time.time(); time.sleep(5); print('slept', int(time.time() - then), 'from', int(then))",
    ],
    "node": [
        "node",
        "-e",
        "console.log('drew', Math.random(), '\\nname?'); process.stdin.once('data', () => {"
        "const then = Date.now(); process.stdin.destroy();"
        "setTimeout(() => console.log(`slept %d from %d`, (Date.now() - then) / 1e3 | 0, then / 1e3 | 0), 5e3) })",
    ],
    "perl": ["perl", "dice.pl"],
    "ruby": [
        "ruby",
        "-e",
        "STDOUT.sync = true; puts \"drew #{rand} #{Random.urandom(4).bytes}\", 'name?'; gets;"
        'before = Time.now; sleep 5; puts "slept #{(Time.now - before).to_i} from #{before.to_i}"',
    ],
    "lua": [
        "lua5.4",
        "-e",
        "print('drew ' .. math.random(1e9) .. '\\nname?') io.flush() io.read() local before = os.time() "
        "os.execute('sleep 5') print(('slept %d from %d'):format(os.time() - before, before))",
    ],
    "bash": ["bash", "dice.sh"],
}
FILES = {
    "dice.pl": '$| = 1; print "drew ", rand, "\\nname?\\n"; <STDIN>; $t = time; sleep 5;'
    'print "slept ", time - $t, " from $t\\n"',
    "dice.sh": 'echo drew $RANDOM $SRANDOM $(shuf -n1 -i1-999999) $(od -An -N4 -tx /dev/urandom); echo "name?"; read;'
    "t=$(date +%s); sleep 5; echo slept $((EPOCHSECONDS - t)) from $t",
}
WRAPPER = ["sh", "-c", 'env "$@"; true', "wrapper"]
START = 1_704_110_400


def command_for(language, built, suite):
    if language == "java":
        return ["java", "-cp", built("java"), "Dice"]
    if language not in SCRIPTS:
        return [built(language)]
    if language != "python" and not shutil.which(SCRIPTS[language][0]):
        pytest.skip(f"not installed: {SCRIPTS[language][0]}")
    return [str(suite.write(word, FILES[word])) if word in FILES else word for word in SCRIPTS[language]]


@pytest.mark.parametrize("language", ["c", "static", "rust", "go", "java", *SCRIPTS])
def test_one_transcript_for_each_seed(suite, built, language):
    command = command_for(language, built, suite)
    common = {"pin": "system", "input": ["ann"], "timeout": 120}
    suite.case(stem="pty", command=command, seed=1, **common)
    suite.case(stem="pipe", command=command, seed=2, mode="pipe", **common)
    suite.case(stem="screen", command=WRAPPER + command, seed=3, mode="screen", **common)
    suite.update_briefly("cases/pty.yaml").passes()
    suite.save("cases/pipe.yaml", "cases/screen.yaml").passes(2)
    suite.run(launcher=IN_DOCKER).passes(3)
    goldens = [suite.text(f"cases/{stem}.screen") for stem in ("pty", "pipe", "screen")]
    # On a terminal, a second of `pace` passes before the line is typed.
    for golden, second in zip(goldens, (1 + 1, 2, 3 + 1), strict=True):
        assert f"slept 5 from {START + second}" in golden
    assert len({re.search(r"drew .*\w", golden)[0] for golden in goldens}) == 3


@pytest.fixture
def as_nobody(suite):
    suite.root = Path(tempfile.mkdtemp())
    suite.root.chmod(0o777)
    yield {"launcher": [sys.executable, "-c", AS_NOBODY], "env": {"PATH": os.defpath}}
    shutil.rmtree(suite.root)


def test_as_a_user_other_than_root(suite, built, as_nobody):
    timers = shutil.copy(built("timers"), suite.root)
    suite.case("1@2000 3@5500 1@6000 0@9000 ", "timerfd", command=[timers, "timerfd"], pin=["system", "pid"])
    suite.case(command=command_for("bash", built, suite), pin="system", input=["ann"])
    suite.save("cases/t.yaml", "--reports", "by-root")
    suite.run("--repeat", 2, **as_nobody).passes(2)


def test_a_program_that_forbids_inspection_does_not_run_unpinned(suite, as_nobody):
    if not shutil.which("perl"):
        pytest.skip("not installed: perl")
    prctl = 167 if IS_ARM64 else 157
    script = suite.write("hide.pl", f"syscall({prctl}, 4, 0); open F, '/dev/urandom'; read F, $_, 4; print 'drawn'")
    suite.case("drawn", command=["perl", str(script)], pin="system")
    suite.run(**as_nobody).fails("launch").says("forbids inspection")


def test_entropy_read_at_an_offset_follows_the_seed(suite):
    source = "import os; f = os.open('/dev/urandom', 0); b = bytearray(8); os.preadv(f, [b], 0); "
    suite.case(command=["$HARNESS_PYTHON", "-c", source + "print(b.hex(), os.pread(f, 8, 0).hex())"], pin="system")
    suite.save()
    suite.run().passes()


@needs("node")
def test_nodes_crypto_follows_the_seed(suite):
    source = """import crypto, {randomBytes, randomFill, randomFillSync, randomInt, randomUUID} from "crypto";
console.log(randomUUID(), crypto.webcrypto.randomUUID(), randomInt(1e9), randomInt(5, 6));
console.log(randomBytes(8).toString("hex"), ...crypto.getRandomValues(new Uint32Array(2)));
console.log(...randomFillSync(new Uint32Array(3), 1, 1));
randomFill(Buffer.alloc(9), 1, (_, bytes) => randomInt(1e9, (_, number) => console.log(bytes[0], number, ...bytes)));
try { randomInt(-1) } catch (error) { console.log(error.code) }"""
    suite.case(command=["node", "--input-type=module", "-e", source], pin="system", seed=[1, 2])
    suite.save("--repeat", 2).passes(2)
    one, two = (suite.text(f"cases/t.{seed}.screen").split() for seed in (1, 2))
    same = [word for word, other in zip(one[:12], two, strict=False) if word == other]
    assert same == ["5", "0", "0", "ERR_OUT_OF_RANGE", "0"] and uuid.UUID(one[0]).version == 4
