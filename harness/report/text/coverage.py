"""The table of the lines that no case reaches."""

from collections.abc import Mapping, Sequence

from harness.model.results import Coverage
from harness.model.text import counted, visible
from harness.report.text.lines import Line


def percent(reached: int, lines: int) -> str:
    """Rounded down, so that 100% means every line."""
    return f"{100 * reached // lines}%"


def totals(coverage: Coverage) -> str:
    if not coverage.lines:
        return "no line was measured"
    share = percent(coverage.reached, coverage.lines)
    return f"the cases reach {coverage.reached:,} of {counted(coverage.lines, 'line')} ({share})"


def gaps(coverage: Coverage) -> list[str]:
    """One sentence for each reason."""
    programs: dict[str, list[str]] = {}
    for program, why in coverage.unmeasured:
        programs.setdefault(why, []).append(program)
    return [visible(f"cannot measure {', '.join(names)}: {why}") for why, names in programs.items()]


def table(coverage: Coverage, stretches: Mapping[str, Sequence[tuple[int, int]]]) -> list[Line]:
    width = max([len("file"), *(len(visible(file.path)) for file in coverage.files)])
    rows: list[Line] = [[]]
    if coverage.files:
        rows.append([("bold", f"{'file':<{width}}  lines  reached  not reached")])
    for file in coverage.files:
        missed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in stretches[file.path])
        figures = f"{visible(file.path):<{width}}  {file.lines:>5}  {percent(file.reached, file.lines):>7}"
        rows.append([("", figures), ("warn", missed and f"  {missed}")])
    rows += [[("warn", gap)] for gap in gaps(coverage)]
    return [*rows, [("bold", f"coverage: {totals(coverage)}")]]
