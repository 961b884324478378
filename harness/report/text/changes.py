"""What has changed since older results, as lines of text."""

from harness.model.text import visible
from harness.report.overview import Changes
from harness.report.text.lines import Line, Style

_STYLES: dict[str, Style] = {"newly failing": "bad", "fixed": "good", "newly skipped": "warn", "not compared": "warn"}


def change_lines(changes: Changes) -> list[Line]:
    # A label starts each line: GitHub would obey an id that starts with "::", however far it is indented.
    lines: list[Line] = [
        [(_STYLES.get(label, "dim"), f"{label:<15}"), ("", visible(case))]
        for label, ids in changes.labelled.items()
        for case in ids
    ]
    lines += [[("warn", f"the older results are incomplete: {gap}")] for gap in changes.older_gaps]
    return [*lines, [("bold", f"against the older results: {changes.summary}")]]
