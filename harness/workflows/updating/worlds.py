"""Plays a run in other worlds, and finds out whether its output follows the day, the machine or chance."""

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, get_args

from harness.compare.verdict import agree, end_alike
from harness.model.transcript import Transcript
from harness.model.worlds import Asked, Fact, OtherWorld

_MOMENTS = (
    ("2033-03-09T08:17:26Z", 137_254_816),
    ("2038-01-02T21:42:51Z", 862_941_373),
    ("2034-07-23T13:05:08Z", 405_118_629),
    ("2035-10-15T02:58:33Z", 719_663_052),
    ("2036-05-30T17:31:47Z", 51_807_941),
    ("2032-08-12T11:24:14Z", 946_332_587),
    ("2037-11-17T23:09:59Z", 283_576_104),
    ("2033-06-26T05:46:02Z", 574_029_768),
    ("2034-02-06T15:13:39Z", 328_495_235),
    ("2035-09-20T19:37:20Z", 691_780_493),
    ("2036-04-04T09:52:45Z", 190_214_350),
    ("2032-12-28T00:20:12Z", 808_958_917),
)
"""Every month and every weekday, by day and by night. All are later than the files that a program may look at."""
_PID_SEEDS = (1, 58, *range(1000, 1010))
"""The id of a program, and of each of its first children, is odd in just one of the first two worlds."""
_MACHINES = (("alder", "ines", 3), ("birch-grove", "kwabena", 1), ("cedar7", "li", 8))

WORLDS = tuple(
    OtherWorld(
        int(datetime.fromisoformat(moment).timestamp()),
        nanoseconds,
        600 + 40_009 * number**2,
        7001 + number,
        _PID_SEEDS[number],
        *_MACHINES[number % len(_MACHINES)],
    )
    for number, (moment, nanoseconds) in enumerate(_MOMENTS)
)
"""A fair coin falls the same way in all twelve for one program in 2,048."""
SAME_DAY = tuple(
    world._replace(start=WORLDS[0].start + number, host="alder", user="ines", cores=2)
    for number, world in enumerate(WORLDS)
)
"""These differ only as one run does from the next."""
FEW = 2
"""So many worlds show a date or a name."""
CHANCE: frozenset[Fact] = frozenset({"clock", "entropy", "pid"})
PATIENCE = 30.0
"""After so many seconds, no world beyond the first few is begun."""
REPLAYS = 3
"""How often two worlds must each repeat themselves, before their difference is put down to them."""

Play = Callable[[OtherWorld], Transcript]


class Dependence(NamedTuple):
    """The output follows the world."""

    one: Transcript
    other: Transcript
    facts: tuple[Fact, ...]
    """Each that changes it by itself."""


class Lasting(NamedTuple):
    """Every world gave what the real run gave."""


class Unknown(NamedTuple):
    """The tracer cannot run the program, or changes what it does."""

    varies: bool = False
    """Runs differed, and not because their worlds did."""


def is_blocked(run: Transcript) -> bool:
    """Whether the run was cut short, and so shows nothing of what the program would print."""
    return run.never_ran or run.has("timeout", "aborted", "output-limit", "server")


def examine(
    real: Transcript, play: Play, open_facts: frozenset[Fact], worlds: Sequence[OtherWorld] = WORLDS
) -> Dependence | Lasting | Unknown:
    """Compares the worlds' runs with each other. `open_facts` are those that the case's pins leave to the world."""
    runs = _runs(play, open_facts, worlds)
    world, first = next(runs)
    if is_blocked(first):
        return Unknown()
    if not first.asked and agree(real, first):
        return Lasting()
    for other_world, other in runs:
        if is_blocked(other):
            return Unknown()
        if agree(first, other):
            continue
        pair = (world, first), (other_world, other)
        if not all(agree(run, play(its_world)) for _ in range(REPLAYS) for its_world, run in pair):
            return Unknown(varies=True)
        if not end_alike(real, first) and not end_alike(real, other):
            # This may be how the program fails under a tracer, with an id or a time in its message.
            return Unknown(varies=True)
        mixed = {fact: world.with_fact_of(other_world, fact) for fact in get_args(Fact) if fact in open_facts}
        facts = (fact for fact, one in mixed.items() if one != world and not agree(first, play(one)))
        return Dependence(first, other, tuple(facts))
    return Lasting() if agree(real, first) else Unknown()


def _runs(
    play: Play, open_facts: frozenset[Fact], worlds: Sequence[OtherWorld]
) -> Iterator[tuple[OtherWorld, Transcript]]:
    """The first few worlds, and the rest if the program has asked for something that can decide a toss."""
    deadline = time.monotonic() + PATIENCE
    asked: set[Asked] = set()
    for number, world in enumerate(worlds):
        if number >= FEW and (not asked & open_facts & CHANCE or time.monotonic() > deadline):
            return
        run = play(world)
        asked |= run.asked
        yield world, run
