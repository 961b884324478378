"""Words what `mend` changed, and what it left."""

import difflib
import re
from collections.abc import Sequence

from harness.compare.prompts import Prompt
from harness.model.case import Case
from harness.model.steps import Secret
from harness.model.text import counted, quoted, visible
from harness.report.text.lines import Line, command
from harness.workflows.mending.fitter import Fit
from harness.workflows.mending.mend import Mended, Outcome
from harness.workflows.mending.pages import pages_of, steps_of

MAX_NAMED = 5
STREAM_ROWS, SCREEN_ROWS = 8, 60


def account(outcome: Outcome) -> list[Line]:
    lines: list[Line] = []
    for one in outcome.mended:
        lines += [[("good", "mended "), ("", names(one.cases))], *_changes(one)]
    lines += [[("good", "accepted "), ("", visible(case.id))] for case in outcome.accepted]
    alike: dict[tuple[str, str], list[tuple[Case, Fit]]] = {}
    for case, fit in outcome.left:
        alike.setdefault((fit.reason, fit.unanswered.key if fit.unanswered else ""), []).append((case, fit))
    for group in alike.values():
        lines += [[("bad", "left "), ("", visible(case.id))] for case, _ in group]
        lines += _why_left(*group[0])
    return [*lines, *_variables_to_set(outcome), [("bold", _summary(outcome))]]


def _variables_to_set(outcome: Outcome) -> list[Line]:
    added = (step for one in outcome.mended for step in one.plan if isinstance(step, Secret))
    variables = dict.fromkeys(step.variable for step in added if step.variable)
    return [[("", f"the password is not saved; before a run, set it: export {name}=...")] for name in variables]


def names(cases: Sequence[Case]) -> str:
    more = f" and {len(cases) - MAX_NAMED} more" if len(cases) > MAX_NAMED else ""
    return visible(", ".join(case.id for case in cases[:MAX_NAMED])) + more


def screen(prompt: Prompt, case: Case) -> list[Line]:
    """What the program showed at a prompt."""
    rows = prompt.shown.strip("\r\n").rstrip().splitlines()
    most = SCREEN_ROWS if case.mode == "screen" else STREAM_ROWS
    return [[("dim", "  | "), ("", visible(row.rstrip()))] for row in rows[-most:]]


def _changes(mended: Mended) -> list[Line]:
    """Each step that was added, dropped or moved, with its prompt. One that comes in every round is given once."""
    old, plan = mended.cases[0].steps, mended.plan
    rechosen = [visit for visit in mended.fit.visits if visit.rechoice]
    order = [item for item in plan if isinstance(item, int)]
    blocks = difflib.SequenceMatcher(None, sorted(order), order, autojunk=False).get_matching_blocks()
    in_place = {index for block in blocks for index in order[block.b : block.b + block.size]}
    changes: list[tuple[str, str, Prompt]] = []
    for visit in mended.fit.visits:
        if visit.page is None:
            changes += [("added", step.label, visit.prompt) for step in steps_of(visit.plan, old)]
    changes += [("moved", old[at].label, mended.prompts[at]) for at in order if at not in in_place]
    pages = pages_of(old, mended.prompts, mended.cases[0].mode == "screen")
    replaced = {at for visit in rechosen if visit.page is not None for at in pages[visit.page].steps}
    dropped = sorted(set(range(len(old))) - set(order) - replaced)
    changes += [("dropped", old[at].label, mended.prompts[at]) for at in dropped]
    labels: dict[tuple[str, str], list[str]] = {}
    texts: dict[str, str] = {}
    for verb, label, prompt in changes:
        labels.setdefault((verb, prompt.key), []).append(label)
        texts.setdefault(prompt.key, prompt.text)
    sentences = [f"{verb} {_listed(all_)} at {quoted(texts[key])}" for (verb, key), all_ in labels.items()]
    for visit in rechosen:
        keys = ", ".join(step.label for step in steps_of(visit.plan, old))
        sentences.append(f"the answer to {quoted(visit.prompt.text)} {visit.rechoice}; changed it to {keys}")
    return [[("", visible(f"  {sentence}"))] for sentence in dict.fromkeys(sentences)]


def _listed(labels: Sequence[str]) -> str:
    if len(labels) > 1 and len(set(labels)) == 1:
        return f"{labels[0]} {len(labels)} times"
    return ", ".join(labels)


def _why_left(case: Case, fit: Fit) -> list[Line]:
    if not (prompt := fit.unanswered):
        return [[("", f"  {visible(fit.reason)}")]]
    pattern = max(re.findall(r"[^\W\d](?:[^\W\d]| (?=[^\W\d]))*", prompt.text), key=len, default=re.escape(prompt.text))
    return [
        [("", visible(f"  the prompt {quoted(prompt.text)} is new, and has no answer:"))],
        *screen(prompt, case),
        [("dim", "  answer: "), ("", command("mend", "--answer", pattern, "STEPS"))],
    ]


def _summary(outcome: Outcome) -> str:
    count = sum(len(one.cases) for one in outcome.mended)
    parts = [f"{counted(count, 'case')} mended" if count else "no input was changed"]
    if outcome.left:
        parts.append(f"{counted(len(outcome.left), 'case')} left")
    return ", ".join(parts) + ("; next: `harness run`, then `harness review`" if count else "")
