"""The HTML report: one file that holds its data, style and script, and may load nothing else."""

import base64
import hashlib
from importlib.resources import files

import jinja2
from markupsafe import Markup

from harness.model.text import visible
from harness.report.formats.account import account
from harness.report.formats.html.data import failure_groups, page_data
from harness.report.formats.html.embedding import embedded
from harness.report.overview import Overview
from harness.report.text import coverage
from harness.report.text.failure import headline
from harness.report.text.terminal import standings

STYLES = ("page.css", "output.css")
SCRIPTS = (
    "dom.js",
    "colour.js",
    "text.js",
    "diff.js",
    "screen.js",
    "replay.js",
    "failure.js",
    "ports.js",
    "card.js",
    "search.js",
    "address.js",
    "grid.js",
    "coverage.js",
    "page.js",
    "keys.js",
)
"""Joined in this order into one module, since a page opened from a file cannot import."""
MAX_PLAIN = 25
"""How many failures are also given as plain text, for a viewer that forbids scripts, as Jenkins does."""


def render(overview: Overview) -> str:
    style, script = _joined(STYLES), _joined(SCRIPTS)
    groups = failure_groups(overview)
    measured = overview.results.coverage
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    return environment.from_string(_joined(("page.html",))).render(
        overview=overview,
        standings=standings(overview.results),
        coverage=measured and coverage.totals(measured),
        has_files=bool(measured and measured.files),
        unmeasured=measured and coverage.gaps(measured),
        counts=overview.results.summary,
        started=visible(overview.results.started).replace("T", " ").replace("Z", " UTC"),
        plain=[(visible(case.id), headline(case), "\n".join(account(case))) for case, *_ in groups[:MAX_PLAIN]],
        policy=f"default-src 'none'; base-uri 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        style=Markup(style),
        script=Markup(script),
        data=Markup(embedded(page_data(overview, groups))),
    )


def _joined(names: tuple[str, ...]) -> str:
    return "\n".join(files(__name__).joinpath(name).read_text(encoding="utf-8") for name in names)


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
