"""Keeps a run's results, or why it has none. An earlier run's results and reports must not pass for them."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from typing import Self

from harness.model.case import Case
from harness.model.errors import Fault, HarnessError, InvalidFiles
from harness.model.results import Results
from harness.report.overview import Overview
from harness.report.results_file import timestamp
from harness.workflows.reporting import destinations
from harness.workflows.reporting import results as stored
from harness.workflows.reporting.report import PAGE, rendered

MAX_LINES = 20


class RunOutcome:
    def __init__(self, files: Mapping[str, str | None], folder: str, targets: Sequence[str]) -> None:
        self._files, self._folder, self._targets = files, folder, targets
        self._is_saved = False
        self.cases: Sequence[Case] = ()
        """Those that were selected, once they are known."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is not None and not self._is_saved:
            self.refuse(error)

    def save(self, results: Results) -> None:
        stored.save(results, self._folder)
        self._is_saved = True
        stored.forget_refusal(self._folder)
        self.renew_page(results)

    def renew_page(self, results: Results) -> None:
        """The usual page, if there is one, follows the results beside it, though the call did not ask for it."""
        page = os.path.join(self._folder, PAGE)
        if os.path.realpath(page) != os.path.realpath(self._files.get("html") or os.devnull):
            self._replace("html", page, results)

    def refuse(self, error: BaseException) -> None:
        """Save the error in place of each earlier report. It raises none of its own, which would hide that one."""
        refused = Results(started=timestamp(), refusal=_account(error))
        with contextlib.suppress(HarnessError, OSError):
            stored.save_refusal(refused, self._folder)
        # The usual page may be published with the folder, though this call did not ask for it.
        for name, path in {*self._files.items(), ("html", os.path.join(self._folder, PAGE))}:
            if path:
                self._replace(name, path, refused)

    def _replace(self, name: str, path: str, results: Results) -> None:
        """Write a report in the place of an earlier one, if there is one and no case uses it."""
        with contextlib.suppress(HarnessError, OSError):
            if destinations.holds_report(name, path):
                destinations.require_free(name, path, f"--{name}")
                destinations.require_unused({f"--{name}": path}, self.cases, self._near())
                destinations.write(path, rendered(name, Overview(results)))

    def _near(self) -> set[str]:
        """The paths around which a case may have an earlier report as its golden or its input."""
        # Late: PyYAML is slow to import, and `run` starts its worker first.
        from harness.load.suite import DEFAULT_TARGET, split_target

        named = (split_target(target)[0] for target in (DEFAULT_TARGET, *self._targets))
        return {*filter(os.path.exists, named), *(case.sources[0] for case in self.cases)}


def _account(error: BaseException) -> str:
    """Why the run stopped, in a few lines that may be published."""
    if isinstance(error, KeyboardInterrupt):
        return "it was interrupted"
    if isinstance(error, InvalidFiles):
        return "\n".join(str(_harmless(fault)) for fault in error.faults[:MAX_LINES])
    return "\n".join((str(error) or repr(error)).split("\n")[:MAX_LINES])


def _harmless(fault: Fault) -> Fault:
    """The fault, with only its place if its file may hold a secret, which the message might quote."""
    # Late, as above.
    from harness.load.survey import legible

    if "secret" in legible(fault.place.file):
        return fault._replace(message="this is not valid; `harness check` says why")
    return fault
