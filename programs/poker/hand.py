"""Five cards in the order that the player sees them."""

from collections.abc import Iterable

import scoring
from card import Card, parse_cards

HAND_SIZE = 5


class Hand:
    def __init__(self, cards: Iterable[Card]) -> None:
        self.cards = tuple(cards)
        if len(self.cards) != HAND_SIZE:
            raise ValueError(f"a hand has {HAND_SIZE} cards, not {len(self.cards)}")

    @classmethod
    def from_text(cls, names: str) -> "Hand":
        """A card may be named twice, since one of the published test hands does so."""
        return cls(parse_cards(names))

    @property
    def score(self) -> int:
        return scoring.score(self.cards)

    @property
    def title(self) -> str:
        return scoring.TITLES[self.score]

    def __str__(self) -> str:
        return " ".join(card.name for card in self.cards)
