"""Unmodified Python, Node and bash programs under `pin`, run through the harness."""

import random
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from support import PROJECT, needs, python, sh

BOTH = ["random", "clock"]
FIRST = random.Random(1).random()
DRAW = "import random; print(random.random())"


def node(source, *options):
    return ["node", *options, "-e", source]


def bash(source):
    return ["bash", "-c", source]


def gives(suite, golden, command, pin=BOTH, **settings):
    """The case passes, and no pin is reported as idle."""
    outcome = suite.case(golden, command=command, pin=pin, **{"seed": 1} | settings).run().passes()
    assert "took no effect" not in outcome.text


def recorded(suite, command, pin=BOTH, **settings):
    """The output, which is saved only if a second run repeats it."""
    outcome = suite.case(command=command, pin=pin, **settings).save("--repeat", 2)
    assert outcome.status == 0, outcome.text
    return suite.text("cases/t.screen")


def bash_numbers(seed):
    return subprocess.check_output(bash(f"RANDOM={seed}; echo $RANDOM $RANDOM"), text=True)


def other_pythons():
    """One interpreter of each supported version that pyenv or the system has."""
    found = {path.parts[-3].split(".")[1]: path for path in Path.home().glob(".pyenv/versions/3.*/bin/python")}
    paths = {f"3.{minor}": path for minor, path in found.items() if minor.isdigit() and int(minor) >= 8}
    return {name: str(path) for name, path in (paths | {"system": Path("/usr/bin/python3")}).items() if path.exists()}


@pytest.fixture
def on_every_python(suite):
    def check(source, golden, **settings):
        suite.write("cases/main.py", dedent(source))
        pythons = {"own": sys.executable} | other_pythons()
        commands = {name: [path, "main.py"] for name, path in pythons.items()}
        outcome = suite.case(dedent(golden), implementations=commands, pin=BOTH, seed=1, **settings).run().passes()
        assert "took no effect" not in outcome.text

    return check


def test_python_random(on_every_python):
    source = """
        import os, random, tempfile
        tempfile.TemporaryDirectory().cleanup()
        print(random.random())
        random.seed()
        print(random.random())
        own = random.Random()
        print(own.random())
        own.seed(None)
        print(own.random())
        print(random.Random(7).random(), random.seed(7) or random.random())
        later = [random.Random().random() for _ in range(3)] + [random.seed() or random.random() for _ in range(3)]
        print(len(set(later)), random.Random(1).random() in later)
    """
    seven = random.Random(7).random()
    on_every_python(source, f"{FIRST}\n" * 4 + f"{seven} {seven}\n6 False\n")


def test_later_streams_and_forks_differ_and_repeat(suite):
    source = """
        import os, random
        for _ in range(2):
            random.seed()
            print(random.random(), random.Random().random(), flush=True)
            if not os.fork():
                print(random.random(), flush=True)
                os._exit(0)
            os.wait()
    """
    numbers = recorded(suite, python(dedent(source)), seed=1).split()
    assert numbers[:2] == [str(FIRST)] * 2
    assert len(set(numbers[1:])) == 5


def test_python_clock(on_every_python):
    source = """\
        import datetime, logging, pickle, sys, time, warnings
        warnings.simplefilter("ignore")
        print(time.time(), time.time_ns(), time.ctime(), time.asctime(), time.strftime("%F %T"))
        start = time.monotonic(), time.perf_counter_ns()
        time.sleep(86400)
        for _ in range(10):
            pickle.loads(pickle.dumps(time.sleep))(0.05)
        print(time.monotonic() - start[0], time.perf_counter_ns() - start[1])
        print(time.localtime()[:4], time.gmtime()[:4], time.gmtime(0)[:4])
        now = datetime.datetime.now()
        print(repr(now), repr(datetime.date.today()))
        print(datetime.datetime.utcnow(), datetime.datetime.today(), datetime.datetime.now(tz=datetime.timezone.utc))
        class Stamp(datetime.datetime): pass
        print(type(now) is type(datetime.datetime.min), pickle.loads(pickle.dumps(now)) == now, type(Stamp.now()))
        logging.basicConfig(format="%(asctime)s", stream=sys.stdout)
        logging.error("")
        try:
            time.sleep(-1)
        except ValueError as error:
            print(error)
        end = time.time() + 60
        while time.time() < end:
            pass
    """
    golden = """\
        1704110400.0 1704110400000000000 Mon Jan  1 13:00:00 2024 Mon Jan  1 13:00:00 2024 2024-01-01 13:00:00
        86400.5 86400500000000
        (2024, 1, 2, 13) (2024, 1, 2, 12) (1970, 1, 1, 0)
        datetime.datetime(2024, 1, 2, 13, 0, 0, 500000) datetime.date(2024, 1, 2)
        2024-01-02 12:00:00.500000 2024-01-02 13:00:00.500000 2024-01-02 12:00:00.500000+00:00
        True True <class '__main__.Stamp'>
        2024-01-02 13:00:00,500
        sleep length must be non-negative
    """
    on_every_python(source, golden, env={"TZ": "CET-1"})


def test_real_timeouts_stay_real(suite):
    source = """
        import concurrent.futures, multiprocessing, queue, selectors, socket, subprocess, threading, time
        def expires(wait):
            before = time.clock_gettime(time.CLOCK_MONOTONIC)
            try:
                wait(timeout=0.02)
            except (queue.Empty, subprocess.TimeoutExpired, TimeoutError):
                pass
            return time.clock_gettime(time.CLOCK_MONOTONIC) - before >= 0.015
        def heartbeat():
            while True:
                time.sleep(0.001)
        threading.Thread(target=heartbeat, daemon=True).start()
        near, far = socket.socketpair()
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
        print(all(map(expires, [
            queue.Queue().get, threading.Semaphore(0).acquire, child.wait, selectors.DefaultSelector().select,
            multiprocessing.Queue().get, lambda timeout: near.settimeout(timeout) or near.recv(1),
            lambda timeout: list(concurrent.futures.as_completed([concurrent.futures.Future()], timeout)),
        ])))
        print(subprocess.run(["sleep", "0.05"], timeout=20).returncode, time.time())
        worker = threading.Thread(target=time.sleep, args=[3600])
        worker.start()
        worker.join()
        print(time.time())
    """
    gives(suite, "True\n0 1704110400.0\n1704114000.0\n", python(dedent(source)))


def test_asyncio(on_every_python):
    source = """
        import asyncio, socket, time
        async def after(seconds, name):
            await asyncio.sleep(seconds)
            print(name, end=" ")
        async def times_out(waiting, seconds):
            try:
                await asyncio.wait_for(waiting, seconds)
            except asyncio.TimeoutError:
                print("timed out", time.monotonic() - start)
        async def main():
            loop = asyncio.get_running_loop()
            await asyncio.gather(after(7200, "last"), *(after(3600, n) for n in range(6)))
            await times_out(asyncio.Event().wait(), 800)
            await asyncio.wait_for(loop.run_in_executor(None, __import__("os").system, "sleep 0.02"), 20)
            child = await asyncio.create_subprocess_exec("sleep", "0.02")
            await asyncio.wait_for(child.wait(), 20)
            near, far = socket.socketpair()
            near.setblocking(False)
            await times_out(loop.sock_recv(near, 1), 1 / 64)
            rung = []
            loop.call_later(1 / 64, rung.append, True)
            while not rung:
                await asyncio.sleep(0)
            await asyncio.sleep(10**8)
            print(time.monotonic() - start)
        start = time.monotonic()
        asyncio.run(main())
    """
    on_every_python(source, "0 1 2 3 4 5 last timed out 8000.0\ntimed out 8000.015625\n100008000.03125\n")


def test_the_programs_own_site_setup(suite, on_every_python):
    suite.write("cases/site/sitecustomize.py", "import sys; sys.greeting = 'from site'")
    source = """
        import sitecustomize, sys, time
        print(sys.greeting, sitecustomize.sys is sys, time.time(), [entry for entry in sys.path if "0shims" in entry])
    """
    on_every_python(source, "from site True 1704110400.0 []\n", env={"PYTHONPATH": "$HARNESS_DIR/site"})


def test_the_programs_own_modules_are_neither_hidden_nor_patched(suite):
    for name in ("random", "datetime", "queue"):
        suite.write(f"cases/{name}.py", "import time; time.sleep(3600); print('own', __name__)")
    suite.write("cases/main.py", "import datetime, queue, random; print(queue.time.time())")
    gives(suite, "own datetime\nown queue\nown random\n1704121200.0\n", ["$HARNESS_PYTHON", "main.py"])


def test_a_virtual_environment_that_imports_early(suite):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", suite.root / "env"], check=True)
    (packages,) = suite.root.glob("env/lib/*/site-packages")
    (packages / "sitecustomize.py").write_text("print('from site')")
    (packages / "early.pth").write_text("import random, datetime; datetime.datetime.now()")
    command = [str(suite.root / "env/bin/python"), "-c", f"{DRAW}; import datetime; print(datetime.datetime.now())"]
    gives(suite, f"from site\n{FIRST}\n2024-01-01 12:00:00\n", command)


def test_it_reaches_through_wrappers_and_into_children(suite):
    suite.write("cases/parent.py", f"import subprocess, sys; subprocess.run([sys.executable, '-c', {DRAW!r}])")
    gives(suite, f"{FIRST}\n", sh('"$HARNESS_PYTHON" parent.py'))


def test_a_warm_launch(suite):
    suite.write("cases/main.py", f"{DRAW}; import time; time.sleep(60); print(time.time())")
    command = ["$HARNESS_PYTHON", "main.py"]
    outcome = suite.case(f"{FIRST}\n1704110460.0\n", command=command, pin=BOTH, seed=1, warm=True).run().passes()
    assert "note:" not in outcome.text


def test_an_eml_program(suite):
    suite.write("cases/dice.eml", "import random\nimport time\ntime.sleep(60)\nrandom.random()^0\ntime.time()^0\n")
    run = ["$HARNESS_PYTHON", "-m", "harness.eml", "run"]
    both = {"interpreter": [*run, "dice.eml"], "python": [*run, "--python", "dice.eml"]}
    suite.case(f"{FIRST}\n1704110460.0\n", implementations=both, pin=BOTH, seed=1).run().passes()


@pytest.mark.parametrize(
    "command",
    [
        python("import random, time; print(random.random(), time.time())"),
        pytest.param(node("console.log(`${Math.random()} ${Date.now()}`)"), marks=needs("node")),
    ],
    ids=["python", "node"],
)
@pytest.mark.parametrize("pin", BOTH)
def test_clock_includes_random_but_not_the_reverse(suite, command, pin):
    twice = ["sh", "-c", '{ "$@"; "$@"; } > numbers', "sh", *command]
    gives(suite, "", twice, pin=[pin], shared=".")
    first, second = (line.split() for line in suite.text("cases/numbers").splitlines())
    assert [a == b for a, b in zip(first, second, strict=True)] == [True, pin == "clock"]


@needs("node")
def test_node_random_takes_any_integer(suite):
    seeds = [0, 1, -1, 2**64, 2**64 + 1]
    source = "const all = Array.from({length: 9999}, Math.random); console.log(`${all[0]} ${all.sort()[5000]}`)"
    assert suite.case(command=node(source), pin="random", seed=seeds).save("--repeat", 2).status == 0
    lines = [path.read_text().split() for path in suite.root.glob("cases/*.screen")]
    assert len({first for first, _ in lines}) == len(seeds)
    assert all(0.47 < float(median) < 0.53 for _, median in lines)


@needs("node")
def test_node_clock_and_timers(suite):
    source = """
        import { setTimeout as sleep, setInterval as every } from 'node:timers/promises';
        import { readFile } from 'node:fs/promises';
        import { promisify } from 'node:util';
        const say = (...words) => console.log(words.join(' '));
        class Stamp extends Date {}
        say(Date.now(), new Date().toISOString(), Date().slice(0, 24), +new Date(5), Intl.DateTimeFormat().format());
        say(new Stamp() instanceof Stamp, new Date().constructor === Date, +new Stamp());
        process.on('beforeExit', () => say('end', performance.now()));
        setTimeout(() => say('never'), 1e9).unref();
        clearTimeout(+setTimeout(() => say('never'), 10));
        const guard = setTimeout(() => say('never'), 20000);
        await readFile('main.mjs');
        clearTimeout(guard);
        setTimeout(say, 2000, 'third');
        setTimeout(() => { say('first'); Promise.resolve().then(() => say('its promise')); }, 1000);
        setTimeout(say, 1000, 'second');
        say(await sleep(3600000, 'slept'), performance.now());
        let left = 3;
        await new Promise((done) => setInterval(function () { if (!--left) done(clearInterval(this)); }, 60000));
        for await (const _ of every(60000)) if (++left === 2) break;
        await promisify(setTimeout)(100000);
        await sleep(9e6, 0, { signal: AbortSignal.timeout(1e6) }).catch((error) => say(error.name, performance.now()));
        for (const end = Date.now() + 1000; Date.now() < end; );
    """
    golden = """\
        1704110400000 2024-01-01T12:00:00.000Z Mon Jan 01 2024 12:00:00 5 1/1/2024
        true true 1704110400000
        first
        its promise
        second
        third
        slept 3600000
        AbortError 5000000
        end 5001010
    """
    suite.write("cases/main.mjs", source)
    gives(suite, dedent(golden), ["node", "main.mjs"])


@needs("node")
def test_a_node_program_that_waits_on_stdin(suite):
    source = """
        const lines = require('readline').createInterface({ input: process.stdin });
        const giveUp = setTimeout(() => console.log('too slow'), 600000);
        lines.on('line', (line) => setTimeout(() => {
            console.log(`${line} ${performance.now()}`);
            if (line === 'b') { clearTimeout(giveUp); lines.close(); }
        }, 30));
    """
    gives(suite, "a\na 30\nb\nb 60\n", node(source), input=["a", "b"])


@needs("node")
def test_no_shim_shows_in_a_crash(suite):
    suite.write("cases/crash.js", "setTimeout(() => { throw new Error('late'); }, 60000)")
    output = recorded(suite, sh('node crash.js; "$HARNESS_PYTHON" -c "import time; time.sleep(-1)"'), exit=1)
    assert "Error: late" in output and "ValueError" in output and "shims" not in output


@needs("bash")
def test_bash_random_and_the_cases_own_start_up_file(suite):
    suite.write("cases/own.bash", "greeting=hello; : $RANDOM")
    suite.write("cases/dice.bash", "echo $greeting ${!_harness*}; echo $RANDOM $RANDOM")
    settings = {"seed": 42, "env": {"OWN": "own", "BASH_ENV": "$OWN.bash"}}
    gives(suite, "hello\n" + bash_numbers(42), sh("bash -eu dice.bash"), ["random"], **settings)


@needs("bash", "node")
def test_an_install_path_with_awkward_characters(suite):
    place = suite.root / 'my "odd" $place'
    shutil.copytree(PROJECT / "harness", place / "harness")
    suite.write("cases/own.cjs", "console.log('own')")
    script = f"echo $RANDOM $RANDOM; node -p 'String(Date.now())'; \"$HARNESS_PYTHON\" -c '{DRAW}'"
    golden = f"{bash_numbers(1)}own\n1704110400000\n{FIRST}\n"
    suite.case(golden, command=bash(script), pin=BOTH, seed=1, env={"NODE_OPTIONS": "--require ./own.cjs"})
    suite.run(suite.root / "cases", cwd=place).passes()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["true"], "reached no Python"),
        (["$HARNESS_PYTHON", "-I", "-c", "import random"], "without -I"),
        pytest.param(bash(": $RANDOM"), "only bash", marks=needs("bash")),
        pytest.param(["bash", "wrapper.bash"], "only bash", marks=needs("bash")),
    ],
    ids=["compiled", "isolated", "bash", "wrapper"],
)
def test_a_pin_that_took_no_effect_is_reported(suite, command, cause):
    suite.write("cases/wrapper.bash", "exec true")
    outcome = suite.case("", command=command, pin=BOTH).run().passes().says(cause)
    assert [pin for pin in BOTH if f"pin: {pin} took no effect" in outcome.text] == ["clock"]
