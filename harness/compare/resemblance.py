"""Finds which of many goldens an output resembles, without comparing it with each."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping

from harness.compare.diff import CHANGED_BYTES, digest

SHORTLIST = 20
"""How many goldens of each sort are compared word by word. A line that more of them hold tells none apart."""
_CHARACTERS = 0xD000


def _lines(content: bytes) -> list[bytes]:
    """The first lines. Of frames, only the rows count, since all screen goldens are alike in the rest."""
    lines = content[:CHANGED_BYTES].splitlines()
    if any(line.startswith(b"== ") for line in lines[:3]):
        return [line[1:] for line in lines if line.startswith(b"|")]
    return lines


def _words(lines: Iterable[bytes]) -> str:
    """One character for each word."""
    return "".join(chr(zlib.crc32(word) % _CHARACTERS) for line in lines for word in line.split())


class GoldenIndex:
    def __init__(self, goldens: Iterable[tuple[str, bytes]]) -> None:
        self._words: dict[str, str] = {}
        self._by_digest: dict[str, list[str]] = {}
        self._by_line: dict[int, list[str]] = {}
        for path, content in goldens:
            lines = _lines(content)
            self._words[path] = _words(lines)
            self._by_digest.setdefault(digest(content), []).append(path)
            for line in set(lines):
                self._by_line.setdefault(zlib.crc32(line), []).append(path)

    def equal_to(self, output_digest: str) -> list[str]:
        return self._by_digest.get(output_digest, [])

    def similarity(self, output: bytes, also: Iterable[str]) -> Mapping[str, float]:
        """From 0 to 1, for the goldens that share most of the output's rare lines, and for those in `also`."""
        # Late: a passing run does not load rapidfuzz.
        from rapidfuzz.distance import Indel

        lines = _lines(output)
        holders = (self._by_line.get(zlib.crc32(line), []) for line in dict.fromkeys(lines))
        shared = Counter(path for paths in holders if len(paths) <= SHORTLIST for path in paths)
        paths = {*also, *(path for path, _ in shared.most_common(SHORTLIST))}
        words = _words(lines)
        return {path: Indel.normalized_similarity(words, self._words[path]) for path in paths}
