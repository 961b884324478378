"""Looks at a program and its output: what waiting needs, whether the time is real or ours."""

import contextlib

from harness.drive.capture.replies import Replies, Sighting
from harness.drive.capture.types import Capture, Found
from harness.drive.program.connection import Connection
from harness.drive.program.system.snapshot import Snapshot
from harness.drive.time_limit import LEAST_SEARCH_TIME, regex_limit
from harness.drive.waiting.readiness import rules
from harness.drive.waiting.readiness.types import Go
from harness.drive.waiting.server_watch import ServerWatch
from harness.model.text import quoted
from harness.model.timing import Timing


def _stamps(snapshot: Snapshot) -> list[tuple[str, bytes]]:
    return [(thread.state, thread.stamp) for thread in snapshot.threads or ()]


class Observer:
    def __init__(
        self,
        connection: Connection,
        capture: Capture,
        timing: Timing,
        prompt: str | None,
        bounds_regexes: bool = True,
        server: ServerWatch | None = None,
    ) -> None:
        """`bounds_regexes` takes over SIGALRM, which only a worker may do."""
        self.connection, self.capture, self.timing, self.prompt = connection, capture, timing, prompt
        self._bounds_regexes, self.server = bounds_regexes, server
        self._prompt_seen = (-1.0, -1, False)
        self._picture: object = None
        self._pictured_at, self._changed_at = -1.0, connection.last_output
        self._asked_at: float | None = None
        self.fell_back = connection.inspector is None
        """The system did not show that the program waits, at one turn or at all of them."""

    def fall_back(self) -> None:
        """Note a turn that was taken on silence alone. That silence does not count towards the timeout."""
        self.fell_back = True
        self.connection.deadline.extend(self.timing.settle)

    def snapshot(self, alarms: bool = False) -> Snapshot:
        snapshot = self.connection.snapshot(self.at_prompt(), self.capture.is_drawing, alarms)
        if not self.capture.has_masks:
            return snapshot
        # In the middle of a redraw, even what stays the same may have been erased.
        is_whole = not snapshot.drawing and all(thread.state != "busy" for thread in snapshot.threads or ())
        if is_whole:
            self.connection.drain()
        if is_whole and self._pictured_at != self.connection.last_output:
            picture, self._pictured_at = self.capture.picture(), self.connection.last_output
            if picture != self._picture:
                self._picture, self._changed_at = picture, self._pictured_at
                # The change may have come after the threads were seen, so they are looked at again.
                snapshot = self.connection.snapshot(self.at_prompt(), self.capture.is_drawing, alarms)
        return snapshot._replace(last_output=self._changed_at)

    def with_server(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot with its word on whether the server works, by the real clock."""
        if self.server is None or not snapshot.server:
            return snapshot
        works: bool | None = self.server.works(snapshot)
        if not works and any(thread.reading for thread in snapshot.threads or ()):
            works = self.server.is_delivering(snapshot)
            if works is False:
                # What was in transit may have arrived since the snapshot.
                works = _stamps(self.connection.snapshot()) != _stamps(snapshot)
        return snapshot._replace(server_works=bool(works))

    @property
    def last_change(self) -> float:
        """When the program last printed something that is judged. A redraw inside a mask is as good as silence."""
        return self._changed_at if self.capture.has_masks else self.connection.last_output

    def has_text(self, pattern: str) -> bool:
        """Carry out a wait step on a program that has printed its last."""
        if found := self.find(pattern, -1):
            self.capture.skip(found)
        return found is not None

    def answer_queries(self, snapshot: Snapshot) -> bool:
        """Says whether any answers were due, since the program is then about to be woken."""
        if not (answers := self.capture.answers):
            return False
        self._asked_at = self._asked_at or snapshot.now
        if isinstance(rules.for_query(snapshot, self.timing, self._asked_at), Go):
            # The last questions may have been printed just before the snapshot.
            self.connection.drain()
            self.connection.send(bytes(answers) if len(self.connection.unsent) < 1 << 16 else b"")
            answers.clear()
            self._asked_at = None
        return True

    def at_prompt(self) -> bool:
        if self.prompt is None:
            return False
        if self._prompt_seen[:2] != (place := (self.connection.last_input, len(self.capture.printed))):
            with self._searching(self.prompt):
                self._prompt_seen = *place, self.capture.ends_with(self.prompt)
        return self._prompt_seen[2]

    def find(self, pattern: str, searched: int) -> Found | None:
        with self._searching(pattern):
            return self.capture.find(pattern, searched, ended=not self.connection.is_running)

    def find_unwanted(self, pattern: str, replies: Replies) -> Sighting | None:
        with self._searching(pattern):
            return replies.find(pattern)

    def _searching(self, pattern: str) -> contextlib.AbstractContextManager[None]:
        if not self._bounds_regexes:
            return contextlib.nullcontext()
        return regex_limit(max(self.connection.deadline.left, LEAST_SEARCH_TIME), quoted(pattern))
