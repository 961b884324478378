"""The reasons for which the output of a group of cases must not become its goldens."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from harness.compare import slides, verdict
from harness.compare.secrets import hide, hide_in_message
from harness.goldens import store
from harness.model.case import Case, relative_path
from harness.model.results import OUTPUT_FAULTS, CaseResult
from harness.workflows.play import Played, changed_goldens
from harness.workflows.updating import cures, steadiness, surroundings, this_machine
from harness.workflows.updating.sharing import Group


class Objection(NamedTuple):
    why: str
    result: CaseResult | None = None
    """A case's result with what shows the fault, to be reported in place of its first one."""


def objection(group: Group, played: Sequence[Played]) -> Objection | None:
    """The first of all objections, with a cure that has been tried. This may take many more runs."""
    found = evident(group, played)
    if found is None:
        return from_trials(played)
    # With `--repeat`, the first runs may already have shown that the output varies.
    if unstable := next((one for one in played if "unstable" in one.result.reasons), None):
        return found._replace(why=cures.with_advice(found.why, unstable))
    return found


def evident(group: Group, played: Sequence[Played]) -> Objection | None:
    """By the rules that need no further run."""
    if why := unsound(played, selected=sum(not case.skip for case in group.cases)):
        return Objection(why)
    changing = set(map(os.path.realpath, changed_goldens(played)))
    for path, why in group.protected:
        if path in changing:
            return Objection(why)
    return _disagreement(played) or _slide(group, played)


def unsound(played: Sequence[Played], selected: int) -> str | None:
    """Says which case has another fault than its output. Those after the first `selected` only share a golden."""
    for number, one in enumerate(played):
        who = f" in {one.case.id}" if len(played) > 1 else ""
        if number >= selected:
            who += ", which shares the golden"
        in_order = dict.fromkeys(reason for run in one.result.runs for reason in run.reasons)
        if faults := [reason for reason in in_order if reason not in OUTPUT_FAULTS]:
            return f"only a sound run can become the golden, and this one{who} has another fault ({', '.join(faults)})"
        if one.result.equal is False:
            if not one.case.has_golden:
                return f"the implementations disagree{who}; mend one, or declare it in differs"
            return f"the implementations disagree{who}; mend one, declare it in differs, or add --from NAME"
    return None


def _slide(group: Group, played: Sequence[Played]) -> Objection | None:
    """A new name must not let slid steps into a golden. The echoes in the old one show that it had the same input."""
    for one in played:
        if not (group.unused and one.transcripts and (one.case.echo or one.case.mode == "screen")):
            continue
        run, goldens = one.transcript, {path: store.read(path) or b"" for path in group.unused}
        for path, golden in () if run.screen in goldens.values() else goldens.items():
            if slide := slides.wrong_prompt(one.case, hide(golden, run.secrets), run):
                return Objection(
                    f"by the unused golden {relative_path(path)}, {hide_in_message(slide.text, run.secrets)}; "
                    "if the case had that one before, run `harness mend`, and otherwise delete it"
                )
    return None


def _disagreement(played: Sequence[Played]) -> Objection | None:
    """Cases must give the same content for each golden that they share, though they may end differently."""
    first_users: dict[str, tuple[Case, bytes]] = {}
    for one in played:
        for name, output, golden, _, content in one.contents():
            earlier, theirs = first_users.setdefault(os.path.realpath(golden), (one.case, content))
            if not verdict.same(output, theirs, content):
                names = earlier.id, one.case.id
                conflict = verdict.difference("peer", names, output, theirs, one.case, one.transcripts[name])
                failed = next(side.result for side in played if side.result.status == "failed")
                why = f"{earlier.id} and {one.case.id} share {relative_path(golden)}, and they disagree"
                return Objection(why, failed._replace(conflict=conflict))
    return None


def from_trials(played: Sequence[Played]) -> Objection | None:
    """Whether sound runs are spoilt by their surroundings, or would not give the same another time and elsewhere."""
    if why := surroundings.refusal(played):
        return Objection(why)
    for one in played:
        which = "" if len(played) == 1 else f" of {one.case.id}"
        confirming = one._replace(policy=one.policy._replace(confirming=True))
        if found := steadiness.unsteadiness(confirming, which):
            return Objection(cures.with_advice(found.why, confirming._replace(result=found.result)), found.result)
        if path := this_machine.path_in_home(one):
            end = re.escape("/".join(path.rstrip("/").split("/")[-2:]))
            cure = f"hide it with a filter such as {{replace: '\\S*/{end}', with: PATH}}"
            return Objection(f"the output{which} holds {path}, which is in your home folder; {cure}")
    return None
