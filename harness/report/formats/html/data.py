"""Results as the data that the page's script draws. All but the lines of output is already visible text."""

from collections import Counter
from collections.abc import Iterable

from wcwidth import wcwidth

from harness.model.grouping import same_changes
from harness.model.results import CaseResult, Coverage, Difference, Standing
from harness.model.text import ANSI, visible, visible_character
from harness.report.formats.account import bare_account, reasons
from harness.report.formats.html.gist import gists
from harness.report.formats.html.panels import Data, Panels
from harness.report.formats.html.transcripts import LACKS, Transcripts, piped
from harness.report.overview import Changes, Overview
from harness.report.text.failure import LOCKED, agreement, contrast_sentence, headline, next_commands, shown_problems
from harness.report.text.variants import variants

_SIGNS = {Standing.DIFFER: "differs", Standing.DISPUTED: "disputed"}
"""The standings that the page marks in their own way. Any other run has the sign of its status."""


def failure_groups(overview: Overview) -> list[list[CaseResult]]:
    """The cases of each card. New failures come first, among the cards and within each."""
    new = set((overview.changes or Changes()).newly_failing)
    return same_changes(sorted(overview.results.failed, key=lambda case: case.id not in new))


def page_data(overview: Overview, groups: list[list[CaseResult]]) -> Data:
    panels, gist_of = Panels(), gists(groups)
    transcripts = Transcripts(panels)
    changes: dict[str, list[str]] = {}
    for label, ids in (overview.changes or Changes()).labelled.items():
        for name in ids:
            changes.setdefault(name, []).append(label)

    def entry(case: CaseResult, fields: Data) -> Data:
        row = _row(case) | {"changes": changes.get(case.id)} | fields
        return {key: value for key, value in row.items() if value not in (None, "", [])}

    failures = [
        (case, {"failure": _failure(case, panels, number, gist_of[case.id]), "input": piped(case, panels)})
        for number, group in enumerate(groups)
        for case in group
    ]
    # Passing cases have nothing else to show, so they come first in the budget for transcripts.
    passed = [entry(case, transcripts.of_case(case)) for case in overview.results.cases if case.status == "passed"]
    cases = [entry(case, transcripts.of_case(case) | fields) for case, fields in failures]
    removed = overview.changes.removed if overview.changes else ()
    cases += [{"id": visible(name), "status": "removed", "changes": ["removed"]} for name in removed]
    cases += [entry(case, {}) for case in overview.results.cases if case.status == "skipped"]
    cases += passed
    measured = overview.results.coverage or Coverage()
    return {
        "cases": cases,
        "coverage": list(map(panels.of_file, measured.files)),
        "groupCommands": list(map(_group_commands, groups)),
        "variants": list(map(variants, groups)),
        "lacks": LACKS,
        "lines": list(panels.lines),
        "ansi": ANSI.decode(),
        **_characters(panels.lines),
    }


def _group_commands(group: list[CaseResult]) -> dict[str, str]:
    """Each label says how many cases its command covers, since `accept` leaves out those that it would not mend."""
    if len(group) == 1:
        return {}
    covered = Counter(label for case in group for label in next_commands(case))
    return {
        f"{label} {'all' if covered[label] == len(group) else f'{covered[label]:,} of'} {len(group):,}": command
        for label, command in next_commands(*group).items()
    }


def _row(case: CaseResult) -> Data:
    # Results that name no file hold only the fixed fields, and their seed and language are not known.
    known = {"seed": str(case.seed), "lang": visible(case.lang)} if case.file else {}
    notes = [visible(note) for run in case.runs if run.status != "failed" for note in run.notes]
    notes += [visible(f"{run.implementation} differs: {run.differs}") for run in case.runs if run.differs]
    notes += [visible(f"{run.implementation} was skipped") for run in case.runs if run.status == "skipped"]
    remarks = [visible(case.skip or ""), *notes]
    if case.updated:
        remarks.insert(0, f"wrote {visible(case.written_goldens)}")
    return known | {
        "id": visible(case.id),
        "status": case.status,
        "equal": case.equal,
        "runs": [[visible(run.implementation), _SIGNS.get(run.standing, run.status)] for run in case.runs],
        "contrasts": [
            [visible(run.implementation), [run.contrast.kind, contrast_sentence(run.contrast)]]
            for run in case.runs
            if run.contrast and run.status == "failed"
        ],
        "tags": list(map(visible, case.tags)),
        "time": f"{case.seconds:.2f}" if case.runs else None,
        "remark": "; ".join(dict.fromkeys(filter(None, remarks))),
    }


def _failure(case: CaseResult, panels: Panels, group: int, gist: Data) -> Data:
    """Implementations that failed alike share one part."""
    parts: list[tuple[list[str], Data]] = []
    for run in case.explained:
        part: Data = {
            "group": run.group,
            "problems": [[visible(reason), visible(text)] for reason, text in shown_problems(run)],
            "notes": list(map(visible, run.shown_notes)),
            "contrast": contrast_sentence(run.contrast) if run.contrast else None,
            "panels": panels.of_run(
                run._replace(differences=tuple(_anonymous(one) for one in run.differences)), case.mode
            ),
        }
        if not part["problems"] and not part["panels"]:
            part["problems"] = [["failed", bare_account(run)]]
        if alike := next((names for names, theirs in parts if theirs == part), None):
            alike.append(visible(run.implementation))
        else:
            parts.append(([visible(run.implementation)], part))
    return {
        "group": group,
        "headline": headline(case),
        "gist": gist,
        "reasons": reasons(case),
        "place": visible(f"{case.file}:{case.line}") if case.file else None,
        "mode": visible(case.mode),
        "parts": [part | {"names": names} for names, part in parts],
        "agreement": agreement(case),
        "conflicts": [panels.of_difference(one, case.mode) for one in (case.conflict, *case.more_conflicts) if one],
        "refusal": visible(case.refusal or case.obstacle or (LOCKED if case.locked else "")),
        "commands": next_commands(case),
    }


def _anonymous(difference: Difference) -> Difference:
    """Without its implementation's name, which would make equal differences unequal."""
    return difference._replace(actual_name="") if difference.kind == "golden" else difference


def _characters(lines: Iterable[str]) -> Data:
    """How to show each invisible character, and the columns of each that does not take one."""
    used = sorted(set("".join(lines)))
    return {
        "escapes": [[one, shown] for one in used if (shown := visible_character(one)) != one],
        "widths": [[one, width] for one in used if (width := wcwidth(one)) in (0, 2)],
    }
