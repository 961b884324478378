"""Whether a run's output would be the same another time and elsewhere, and which setting would make it so."""

import contextlib
import os
import pwd
import re
import sys
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple, get_args

from harness.compare import local_text, verdict
from harness.model import common_random
from harness.model.case import STREAMS, Case, Implementation
from harness.model.escapes import moves_cursor
from harness.model.results import CaseResult, Difference
from harness.model.text import decode, quoted
from harness.model.transcript import Problem, Transcript
from harness.model.worlds import Fact, OtherWorld
from harness.workflows.play import Played, next_second, no_goldens, play, play_again
from harness.workflows.transcribing import transcribe
from harness.workflows.updating import worlds
from harness.workflows.updating.worlds import WORLDS, Dependence, Lasting, Unknown

REAL_REPEATS = 10
"""So many more real runs decide, where runs under the tracer differ for no reason that it can show."""
MOST_RUNS = 200
"""No check of one implementation makes more, with all the settings that it tries."""

_MASK = "a mask, such as {text: REGEX}"
_FILTER = "a filter, such as {replace: REGEX, with: TEXT}"
_FACTS: dict[Fact, str] = {
    "clock": "the date or the time",
    "entropy": "the system's random numbers",
    "pid": "its process id",
    "host": "the host's name",
    "user": "the user's name",
    "cores": "the number of cores",
}


class RefusedGolden(NamedTuple):
    result: CaseResult
    """The case's result, with the runs that differ."""
    why: str


_can_trace = sys.platform == "linux"


def has_tracer() -> bool:
    """As far as this process knows. Whether the system forbids tracing shows only in a first trial."""
    return _can_trace


def refusal(played: Played, which: str = "") -> RefusedGolden | None:
    """Why the output must not become a golden, with advice that has been tried. `which` names the case."""
    played = played._replace(policy=played.policy._replace(confirming=True))
    if found := unsteadiness(played, which):
        return found._replace(why=with_advice(found.why, played._replace(result=found.result)))
    if path := _path_in_home(played):
        end = re.escape("/".join(path.rstrip("/").split("/")[-2:]))
        cure = f"hide it with a filter such as {{replace: '\\S*/{end}', with: PATH}}"
        return RefusedGolden(played.result, f"the output{which} holds {path}, which is in your home folder; {cure}")
    return None


def unsteadiness(played: Played, which: str = "", among: Sequence[OtherWorld] = WORLDS) -> RefusedGolden | None:
    """How the output varies, if it does. It tries no cure."""
    if found := _repeated(played, 2, which):
        return found
    case = played.case
    if "pid" in case.pin or not (case.has_golden or len(played.transcripts) > 1):
        return None
    doubts: list[Unknown] = []
    for implementation in case.implementations:
        if implementation.name in played.transcripts:
            outcome = _in_other_worlds(played, implementation, among) if has_tracer() else Unknown()
            if isinstance(outcome, Dependence):
                return _dependent(played, implementation, outcome, which)
            if isinstance(outcome, Unknown):
                doubts.append(outcome)
    if not doubts:
        return None
    return _without_worlds(played, any(doubt.varies for doubt in doubts), which, reads_text=among is WORLDS)


def _repeated(played: Played, number: int, which: str) -> RefusedGolden | None:
    result = play_again(played, number)
    if result == played.result:
        return None
    if "setup" in result.reasons:
        return RefusedGolden(result, f"the setup{which} has to be mended first")
    return RefusedGolden(result, f"a {'second' if number == 2 else 'later'} run{which} did not give the same result")


def _hurried(case: Case, played: Played) -> Case:
    """With a shorter timeout, since the tracer may stall a program that runs well without it."""
    seconds = max(run.seconds for run in played.transcripts.values())
    return case._replace(timeout=min(case.timeout, 5 + 10 * seconds + len(case.steps) / 2))


def _in_other_worlds(
    played: Played, implementation: Implementation, among: Sequence[OtherWorld]
) -> Dependence | Lasting | Unknown:
    case, real = played.case, played.transcripts[implementation.name]
    hurried, policy = _hurried(case, played), played.policy._replace(cold=True, confirming=False)

    def play_in(world: OtherWorld) -> Transcript:
        global _can_trace
        run = transcribe(hurried._replace(world=world), implementation, policy, played.goldens[implementation.name])
        _can_trace = not run.cannot_trace
        # The tracer does not count the entropy that only the language pin keeps from a program.
        return run if case.pin else run._replace(asked=run.asked | {"entropy"})

    return worlds.examine(real, play_in, frozenset(["pid"] if "system" in case.pin else get_args(Fact)), among)


def _dependent(played: Played, implementation: Implementation, found: Dependence, which: str) -> RefusedGolden:
    cause = " and ".join(_FACTS[fact] for fact in found.facts) or "the day, the machine or chance"
    shown = verdict.between("repeat", ("one trial", "another"), found.one, found.other, played.case)
    problem = Problem("unstable", f"trials that differed in {cause} did not give the same result")
    runs = list(played.result.runs)
    index = played.case.implementations.index(implementation)
    runs[index] = runs[index]._replace(
        status="failed",
        reasons=(*runs[index].reasons, "unstable"),
        problems=(*runs[index].problems, problem),
        differences=(shown, *runs[index].differences) if shown else runs[index].differences,
    )
    return RefusedGolden(
        played.result._replace(status="failed", runs=tuple(runs)), f"the output{which} depends on {cause}"
    )


def _without_worlds(played: Played, varies: bool, which: str, reads_text: bool) -> RefusedGolden | None:
    """Goes by real runs in another second, and by the text."""
    is_pinned = "system" in played.case.pin
    repeats = REAL_REPEATS if varies else 0
    if not is_pinned:
        time.sleep(max(0, next_second([played]) - time.time()))
        repeats = max(repeats, 1)
    deadline = time.monotonic() + worlds.PATIENCE
    for number in range(3, 3 + repeats):
        if time.monotonic() < deadline and (found := _repeated(played, number, which)):
            return found
    if reads_text and not is_pinned and (local := next(_local_words(played), None)):
        return RefusedGolden(played.result, f"the output{which} holds {local}")
    return None


def _texts(played: Played) -> list[str]:
    runs = played.transcripts.values() if played.case.has_golden else ()
    return [decode(content) for run in runs for content in verdict.contents(run).values()]


def _is_typed(case: Case, text: str) -> bool:
    return any(text in step.text for step in case.steps)


def _local_words(played: Played) -> Iterator[str]:
    host = os.uname().nodename
    names = dict.fromkeys((host, host.partition(".")[0]), "this host's name")
    with contextlib.suppress(KeyError):
        names[pwd.getpwuid(os.geteuid()).pw_name] = "your user name"
    for text in _texts(played):
        found = [(local_text.date_in(text, day), "today's date") for day in (datetime.now(UTC).date(), date.today())]
        found += [(local_text.name_in(text, name), what) for name, what in names.items()]
        yield from (f"{what}, {quoted(word)}" for word, what in found if word and not _is_typed(played.case, word))


def _path_in_home(played: Played) -> str | None:
    home = os.path.expanduser("~").rstrip("/")
    is_certain = local_text.is_personal(home) or "HOME" in played.case.pass_env
    paths = (path for text in _texts(played) for path in local_text.paths_in(text, home)) if home else ()
    real = (path for path in paths if is_certain or (path.rstrip("/") != home and os.path.lexists(path)))
    return next((path for path in real if not _is_typed(played.case, path)), None)


def with_advice(why: str, played: Played, among: Sequence[OtherWorld] = WORLDS) -> str:
    return "; ".join(filter(None, (why, advice(played, among))))


def advice(played: Played, among: Sequence[OtherWorld] = WORLDS) -> str | None:
    """The first setting under which the case is steady, or else how to hide what varies.

    None if the result already gives the cause, which no setting cures.
    """
    differences = [one for run in played.result.runs for one in run.differences if one.kind == "repeat"]
    if "setup" in played.result.reasons or any(one.hint for one in differences):
        return None
    if any(map(worlds.is_blocked, played.transcripts.values())):
        return None
    for setting, case in _cures(played):
        tried = play(_hurried(case, played), played.policy._replace(cold=True, confirming=False), read=no_goldens)
        if not tried.transcripts or any(map(worlds.is_blocked, tried.transcripts.values())):
            continue
        if unsteadiness(tried._replace(policy=played.policy), among=among) is None:
            cure = f"set {setting}, which was tried and makes it steady"
            if not verdict.end_alike(played.transcript, tried.transcript):
                return f"{cure}, and then fit the case to what the program does"
            return cure
    return _hiding(played.case, played.result, differences)


def _pinned(case: Case, *wanted: str) -> tuple[str, Case]:
    """The setting that gives the case those pins, and the case with it."""
    pins = common_random.kept_beside(wanted, case.pin)
    return common_random.written(pins), case._replace(pin=pins)


def _cures(played: Played) -> Iterator[tuple[str, Case]]:
    """Each setting that might help, the mildest first, and the case with it."""
    case = played.case
    if not case.pin:
        yield "pin: random", case._replace(pin=("random",))
    if has_tracer() and "system" not in case.pin:
        yield _pinned(case, "system")
    if has_tracer() and "pid" not in case.pin:
        yield _pinned(case, "system", "pid")
    if "system" not in case.pin and "clock" not in case.pin:
        yield _pinned(case, "clock")
    if case.mode == "pty" and any(moves_cursor(run.screen) for run in played.transcripts.values()):
        yield "mode: screen", case._replace(mode="screen")


def _hiding(case: Case, result: CaseResult, differences: Sequence[Difference]) -> str:
    if not differences and "unstable" not in result.reasons:
        return f"no pin cures that, so hide it with {_MASK if case.mode == 'screen' else _FILTER}"
    if not differences:
        return "no pin cures that"
    first = differences[0]
    if first.output and first.output not in STREAMS:
        return f"no pin cures that, so keep what varies out of {first.output}, or drop that from outputs"
    if case.mode == "screen" and not first.output:
        where = f"row {first.frame.row}" if first.frame and first.frame.row else "what varies"
        return f"no pin cures that, so hide {where} with {_MASK}"
    return f"no pin cures that, so hide what varies in line {first.line} with {_FILTER}"
