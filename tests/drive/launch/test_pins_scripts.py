"""Unmodified Perl, Ruby and Lua programs under `pin: random`, and what `system` and `pid` ask of the shims."""

import os
import shutil
import subprocess

import pytest
from support import PROJECT, needs, sh

from harness.drive.launch import pins
from harness.model.case import Case
from harness.model.command import Command

CASE = Case("", None, "", (), "", "")
OLD_LUAS = ["lua5.1", "lua5.2", "lua5.3", "luajit"]
DRAW = {
    "perl": 'print rand(), "\\n"',
    "ruby": "puts rand",
    **dict.fromkeys(["lua5.4", *OLD_LUAS], "print(math.random())"),
}
SEED = {"perl": "srand({});", "ruby": "srand({});", **dict.fromkeys(["lua5.4", *OLD_LUAS], "math.randomseed({});")}


def each(*runtimes):
    return pytest.mark.parametrize("runtime", [pytest.param(name, marks=needs(name)) for name in runtimes])


def outcome_of(command, env=None, cwd=None):
    env = {"PATH": os.environ["PATH"], **(env or {})}
    done = subprocess.run(command, env=env, cwd=cwd, text=True, capture_output=True, timeout=30)
    return done.stdout + done.stderr, done.returncode


def unpinned(*command, **env):
    return outcome_of(command, env)[0]


@pytest.fixture
def environment(tmp_path, monkeypatch):
    # Only a worker has a copy of the shims.
    monkeypatch.setattr(pins, "shims_folder", lambda: str(PROJECT / "harness/drive/launch/shims"))

    def make(pin=("random",), seed=7, **env):
        return pins.pinned(Command([], env, "."), CASE._replace(pin=pin, seed=seed), str(tmp_path / "log")).env

    return make


@pytest.fixture
def pinned(environment, tmp_path):
    """The output, which must be the same in two runs."""

    def run(*command, **settings):
        first, second = (outcome_of(command, environment(**settings), tmp_path) for _ in range(2))
        assert first == second and first[1] == 0
        return first[0]

    return run


@each(*DRAW)
def test_every_integer_seed_has_its_own_numbers(suite, runtime):
    seeds = [0, 1, 2, -1, 2**31, 2**32, 2**32 + 1, 2**64, 2**64 + 1, -(10**40)]
    outcome = suite.case(command=[runtime, "-e", DRAW[runtime]], pin="random", seed=seeds).save("--repeat", 2)
    assert outcome.status == 0 and "took no effect" not in outcome.text, outcome.text
    assert len({float(path.read_text()) for path in suite.root.glob("cases/*.screen")}) == len(seeds)


@each(*DRAW)
def test_a_programs_own_seed_is_untouched(pinned, runtime):
    command = runtime, "-e", SEED[runtime].format(42) + DRAW[runtime]
    assert pinned(*command) == unpinned(*command)


@each("perl", "ruby", "lua5.4")
def test_reseeding_restarts_the_stream_once_and_then_differs(pinned, runtime):
    draw, seed = DRAW[runtime], SEED[runtime]
    numbers = pinned(runtime, "-e", draw + f";{seed.format('')}{draw}" * 3).split()
    assert numbers[:2] == unpinned(runtime, "-e", seed.format(7) + draw).split() * 2
    assert len(set(numbers)) == 3


@each(*OLD_LUAS)
def test_the_default_seed_keeps_the_fixed_numbers_of_an_older_lua(suite, runtime):
    command = [runtime, "-e", DRAW[runtime]]
    suite.case(unpinned(*command), command=command, pin="random").run().passes()


@needs("ruby")
def test_ruby_generators_and_arrays(pinned):
    source = "p Random.new.seed, Random.new(3).seed, Random.new.rand, Random.new.rand, Random.new_seed, Random.rand"
    lines = pinned("ruby", "-we", source + ", [*1..20].shuffle, [*1..999].sample").splitlines()
    assert lines[:2] == ["7", "3"] and len(set(lines)) == 8


@each("perl", "ruby")
def test_forked_children_differ_and_repeat(pinned, runtime):
    source = {
        "perl": 'for (1, 2) { fork or print(rand(), "\\n"), exit; wait } print rand',
        "ruby": "2.times { Process.wait(fork { puts rand }) }; puts rand",
    }
    assert len(set(pinned(runtime, "-e", source[runtime]).split())) == 3


@needs("perl")
def test_perls_hash_order(pinned):
    command = "perl", "-e", 'my %h = map { $_ => 1 } "a" .. "z"; print keys %h'
    assert len(pinned(*command)) == 26
    own = {"PERL_HASH_SEED": "42", "PERL_PERTURB_KEYS": "0"}
    assert pinned(*command, **own) == unpinned(*command, **own) != pinned(*command)


@needs("perl")
def test_perls_own_options(pinned, tmp_path):
    (tmp_path / "Own.pm").write_text("srand(42); 1")
    own = unpinned("perl", "-e", "srand(42); print rand")
    assert pinned("perl", "-e", "print rand", PERL5OPT="-MOwn", PERL5LIB=".") == own
    assert pinned("perl", "-I.", "-MOwn", "-e", "print rand") == own
    assert pinned("perl", "-e", "print ${^TAINT}", PERL5OPT="-T") == "1"
    assert pinned("perl", "-e", "print ${^TAINT}", PERL5OPT="-t") == "-1"


@needs("ruby")
def test_rubys_own_options(pinned, tmp_path):
    (tmp_path / "own.rb").write_text("srand(42)")
    own = unpinned("ruby", "-e", "srand(42); p rand, true")
    assert pinned("ruby", "-e", "p rand, $VERBOSE", RUBYOPT="w -rown", RUBYLIB=".") == own
    assert pinned("ruby", "-r./own", "-e", "p rand, true") == own


@each("lua5.4", *OLD_LUAS)
def test_luas_own_start_up_code(pinned, tmp_path, runtime):
    (tmp_path / "my own.lua").write_text("print('file')")
    command = runtime, "-e", DRAW[runtime]
    number = pinned(*command)
    assert pinned(*command, LUA_INIT="@my own.lua") == "file\n" + number
    versions = {f"LUA_INIT_5_{minor}": f"print({minor})" for minor in (1, 2, 3, 4)} | {"LUA_INIT": "print('any')"}
    assert pinned(*command, **versions) == unpinned(runtime, "-e", "x = 1", **versions) + number


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(command, marks=needs(command[0]), id=" ".join(command))
        for command in (
            ["perl", "-we", "$x = 1; print __PACKAGE__, __LINE__; die 'no'"],
            ["perl", "-W", "-Mfeature=say", "-e", "say 1"],
            ["perl", "-lne", "print", "/dev/null"],
            ["perl", "-e", "srand(5); rand; fork or exit; wait; print rand"],
            ["ruby", "-we", "p local_variables; raise 'no'"],
            ["ruby", "-W0", "-e", "p Ractor.new { Random.new.rand < 1 }.take if RUBY_VERSION.start_with?('3.')"],
            ["lua5.4", "-e", "print(pcall(function() math.randomseed({}) end)); print(math.randomseed(3, 4))"],
            ["lua5.4", "-e", "error('no')"],
            ["perl", "-e", "print keys %INC, @INC"],
            ["perl", "-we", "use v5.36; say sort keys %INC"],
            ["perl", "-Te", "print keys %INC"],
            ["ruby", "-e", "puts $LOADED_FEATURES, $LOAD_PATH"],
            ["ruby", "-e", "begin; Random.new('x'); rescue => e; puts e.backtrace.grep(/pin/); end"],
            ["bash", "-uxc", 'echo "$_"; compgen -v _h'],
            ["node", "-p", "Object.keys(require.cache)"],
        )
    ],
)
def test_nothing_else_changes(environment, command):
    assert outcome_of(command, environment()) == outcome_of(command)


@needs("perl", "ruby", "lua5.4")
@pytest.mark.parametrize("temporary", ["plain", "with space"])
def test_an_install_path_with_spaces(suite, pinned, monkeypatch, temporary):
    place = suite.root / 'my "odd" $place'
    shutil.copytree(PROJECT / "harness", place / "harness")
    script = "; ".join(f"{name} -e '{DRAW[name]}'" for name in ("perl", "ruby", "lua5.4"))
    golden = pinned(*sh(script))
    (suite.root / temporary).mkdir()
    monkeypatch.setenv("TMPDIR", str(suite.root / temporary))
    wrapper = "export PERL5LIB=/none RUBYLIB=/none; " if temporary == "plain" else ""
    suite.case(golden, command=sh(wrapper + script), pin="random", seed=7)
    suite.run(suite.root / "cases", cwd=place).passes()


@pytest.mark.parametrize(
    "command",
    [["true"], pytest.param(["perl", "-Te", "1"], marks=needs("perl"))],
    ids=["compiled", "tainted"],
)
def test_the_note_advises_the_system_pin(suite, command):
    outcome = suite.case("", command=command, pin="clock").run().passes()
    assert "pin: clock took no effect" in outcome.text and "use pin: system" in outcome.text


def test_system_includes_random_and_replaces_clock(environment):
    assert environment(("system", "clock")) == environment(("random",)) | {"GOMAXPROCS": "1", "HARNESS_PIN_SYSTEM": "1"}
    assert environment(("system",), GOMAXPROCS="4")["GOMAXPROCS"] == "4"


def test_clock_includes_random(environment):
    assert environment(("clock",)) == environment(("random", "clock"))
    assert environment(("clock",)).items() > environment().items()


@pytest.mark.parametrize("pin", [("system",), ("pid",), ("random", "clock", "system", "pid")])
def test_system_and_pid_give_no_note(tmp_path, pin):
    assert pins.clock_note(CASE._replace(pin=pin), str(tmp_path / "absent")) is None
