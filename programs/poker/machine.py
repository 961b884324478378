"""The poker machine: its limits, the deal and the draw."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from card import Card
from dotnet import DotNetRandom
from hand import HAND_SIZE, Hand


def random_cards(seed: int) -> Iterator[Card]:
    """Cards without end, each picked from a full deck."""
    generator = DotNetRandom(seed)
    while True:
        rank = generator.between(2, 15)
        yield Card.from_numbers(rank, generator.between(1, 5))


class Machine:
    min_bet = 1
    max_bet = 5
    start_credits = 100

    def __init__(self, seed: int, stacked: Iterable[Card] = ()) -> None:
        """The `stacked` cards come first, and then those of the seed."""
        self._cards = chain(stacked, random_cards(seed))

    def deal(self) -> Hand:
        return Hand(islice(self._unseen_cards(()), HAND_SIZE))

    def draw(self, hand: Hand, holds: str) -> Hand:
        """Replace each card whose position, 1 to 5, is not somewhere in `holds`. A discard does not come back."""
        fresh = self._unseen_cards(hand.cards)
        return Hand(card if str(position) in holds else next(fresh) for position, card in enumerate(hand.cards, 1))

    def _unseen_cards(self, shown: Iterable[Card]) -> Iterator[Card]:
        seen = set(shown)
        for card in self._cards:
            if card not in seen:
                seen.add(card)
                yield card
