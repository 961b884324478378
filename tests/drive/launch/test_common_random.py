"""`pin: common-random`: five languages draw the same numbers, and a failure says where two ports' draws parted."""

import hashlib

import pytest
from support import linux_only, needs, python, sh

from harness.model import common_random

START = 1 + int.from_bytes(hashlib.sha256(b"7").digest()[:8]) % 2147483646

# Each seeds itself, and prints a fraction, two integers, an item, a sample, a shuffle and one more integer.
PORTS = {
    "python3": """
import random, tempfile
random.seed(5); tempfile.mktemp(); deck = list("abcdef")
print(int(random.random() * 1e6), random.Random(1).randint(-3, 90), random.randrange(50), random.choice(deck), end=" ")
print("".join(random.sample(deck, 4)), end=" "); random.shuffle(deck); print("".join(deck), random.getrandbits(8))
""",
    "ruby": """
srand 5; deck = %w[a b c d e f]
puts [(rand * 1e6).to_i, Random.new(1).rand(-3..90), Random.rand(0...50), deck.sample, deck.sample(4).join,
      deck.shuffle(random: Random.new).join, rand(256)].join(" ")
""",
    "perl": """
use List::Util qw(sample shuffle); srand 5; my @deck = "a" .. "f";
print join(" ", int(rand() * 1e6), -3 + int rand 94, int(rand(50)), $deck[rand @deck], join("", sample 4, @deck),
           join("", shuffle @deck), int rand 256), "\\n";
""",
    "node": """
const { randomInt } = require("crypto"), deck = [..."abcdef"], left = [...deck];
const words = [Math.floor(Math.random() * 1e6), randomInt(-3, 91), randomInt(50), deck[randomInt(6)]];
words.push([6, 5, 4, 3].map((n) => left.splice(randomInt(n), 1)).join(""));
for (let i = 5; i; i--) { const j = randomInt(i + 1); [deck[i], deck[j]] = [deck[j], deck[i]]; }
console.log([...words, deck.join(""), randomInt(256)].join(" "));
""",
    "lua5.4": """
math.randomseed(5); local r, deck, left = math.random, {"a", "b", "c", "d", "e", "f"}, {"a", "b", "c", "d", "e", "f"}
local words = {math.floor(r() * 1e6), r(-3, 90), r(50) - 1, deck[r(6)], ""}
for n = 6, 3, -1 do words[5] = words[5] .. table.remove(left, r(n)) end
for i = 6, 2, -1 do local j = r(i); deck[i], deck[j] = deck[j], deck[i] end
print(table.concat(words, " ") .. " " .. table.concat(deck) .. " " .. r(0, 255))
""",
}
OPTIONS = {"python3": "-c", "ruby": "-we", "perl": "-we", "node": "-e", "lua5.4": "-e"}
DRAWS_TWICE_AFTER_A_LINE = {
    "ruby": "rand; gets; rand; rand; puts 'two'; gets",
    "perl": "$x = rand; <STDIN>; $x = rand() + rand(); print qq(two\\n); <STDIN>",
    "node": "const r = Math.random; r(); process.stdin.on('data', () => { r(); r(); console.log('two'); })",
    "lua5.4": "r = math.random; r(); io.read(); r(); r(); print('two'); io.read()",
    "python3": "from random import random as r; r(); input(); r(); r(); print('two'); input()",
}
DRAWS_ONCE = python("from random import random as r; r(); input(); r(); print('one'); input()")

each_language = pytest.mark.parametrize("runtime", [pytest.param(name, marks=needs(name)) for name in PORTS])


def by_the_rules():
    state = START

    def below(count):
        nonlocal state
        state = state * 48271 % 2147483647
        return int(state / 2147483647 * count)

    deck, left = list("abcdef"), list("abcdef")
    words = [below(10**6), below(94) - 3, below(50), deck[below(6)], "".join(left.pop(below(n)) for n in (6, 5, 4, 3))]
    for place in range(5, 0, -1):
        other = below(place + 1)
        deck[place], deck[other] = deck[other], deck[place]
    return " ".join(map(str, [*words, "".join(deck), below(256)])) + "\n"


@each_language
def test_each_way_to_draw_follows_the_rules(suite, runtime):
    command = [runtime, OPTIONS[runtime], PORTS[runtime]]
    suite.case(by_the_rules(), command=command, pin="common-random", seed=7).run().passes()


@linux_only
@pytest.mark.parametrize(
    "others", [{"warm": True}, {"pin": ["common-random", "clock"]}, {"pin": ["system", "common-random"]}]
)
def test_it_combines_with_other_settings(suite, others):
    suite.write("cases/game.py", PORTS["python3"])
    ports = {"a": "$HARNESS_PYTHON game.py", "b": "$HARNESS_PYTHON game.py again"}
    outcome = suite.case(by_the_rules(), implementations=ports, seed=7, **{"pin": "common-random"} | others).run()
    outcome.passes()
    assert not any(run.get("notes") for run in outcome.results["cases"][0]["runs"])


def test_eml_draws_from_the_stream(suite):
    suite.write("cases/main.eml", "import random\nrandom.randrange(1000000)^0\n")
    run = "$HARNESS_PYTHON -m harness.eml run"
    ports = {"interpreter": f"{run} main.eml", "python": f"{run} --python main.eml"}
    suite.case(by_the_rules().split()[0] + "\n", implementations=ports, pin="common-random", seed=7).run().passes()


def test_every_case_has_the_first_state(suite):
    command = [*sh('echo "$0" $(printenv HARNESS_RANDOM)'), "$HARNESS_RANDOM"]
    suite.case(f"{START} {START}\n", command=command, seed=7, pin="none").run().passes()


@needs("perl")
def test_perl_without_list_util_gives_no_warning(suite):
    suite.case("0", command=["perl", "-we", "print int rand"], pin="common-random").run().passes()


@needs("lua5.4")
def test_the_widest_range_of_lua_gives_integers(suite):
    source = "for _ = 1, 8 do print(math.type(math.random(math.mininteger, math.maxinteger))) end"
    suite.case("integer\n" * 8, command=["lua5.4", "-e", source], pin="common-random").run().passes()


def test_a_sample_of_a_huge_range_is_not_listed(suite):
    source = "import random; print(len(set(random.sample(range(10**15), 50))), sorted(random.sample(range(4), 4)))"
    suite.case("50 [0, 1, 2, 3]\n", command=python(source), pin="common-random").run().passes()


@each_language
def test_a_killed_port_says_where_its_draws_parted(suite, runtime):
    ports = {"other": [runtime, OPTIONS[runtime], DRAWS_TWICE_AFTER_A_LINE[runtime]], "first": DRAWS_ONCE}
    suite.case("go\none\n", implementations=ports, pin="common-random", input=["go"], end="stop")
    suite.run().says("random draws first differs after step 1: other had drawn 3 times, and first 2 times")


def test_only_the_first_difference_is_told_and_a_port_with_its_own_generator_has_none(suite):
    early = python("import random; [random.random() for _ in range(10_500)]; input(); input()")
    ports = {"first": DRAWS_ONCE, "early": early, "own": sh("read a; read b")}
    suite.case("go\none\n", implementations=ports, pin="common-random", input=["go"], end="stop")
    notes = [run.get("notes", []) for run in suite.run().results["cases"][0]["runs"]]
    told = "the number of random draws first differs before the first step: early had drawn at least 10,000 times"
    assert notes == [[], [f"{told}, and first once"], []]


def test_advice_keeps_the_common_stream():
    assert common_random.kept_beside(("random", "clock"), ("system", "common-random")) == ("common-random", "clock")
    assert common_random.kept_beside(("system",), ("random",)) == ("system",)
