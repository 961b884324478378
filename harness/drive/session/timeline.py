"""Notes when each piece of a run's output came, for `harness show`."""

from collections.abc import Callable, Sequence

from harness.drive.waiting.observer import Observer
from harness.model.transcript import Moment, Timeline


class TimelineRecorder:
    def __init__(self, observer: Observer, clock: Callable[[], float]) -> None:
        self._connection, self._clock = observer.connection, clock
        self._capture = observer.capture
        self._last_input = self._connection.last_input
        self._moments: list[Moment] = []
        self._connection.add_listener(self._note_output)

    def _note_output(self, _: bytes) -> None:
        follows_input = self._connection.last_input != self._last_input
        self._last_input = self._connection.last_input
        self._moments.append(Moment(len(self._capture.printed), self._clock(), follows_input=follows_input))

    def timeline(self, step_offsets: Sequence[int]) -> Timeline:
        """A step stands before the output that follows it, and has no time of its own."""
        steps = [Moment(offset, 0.0, step) for step, offset in enumerate(step_offsets)]
        return Timeline(
            bytes(self._capture.printed), tuple(sorted(steps + self._moments, key=lambda moment: moment.offset))
        )
