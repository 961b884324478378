"""A playing card, named by its rank and suit: `TD` is the ten of diamonds."""

RANKS = dict(zip("23456789TJQKA", range(2, 15), strict=True))
SUITS = "CDHS"
JACK = RANKS["J"]
ACE = RANKS["A"]


class Card:
    __slots__ = ("name", "rank", "suit")

    def __init__(self, name: str) -> None:
        if len(name) != 2 or name[0] not in RANKS or name[1] not in SUITS:
            raise ValueError(f"{name!r} is not a card; write one of {''.join(RANKS)}, then one of {SUITS}")
        self.name = name
        self.rank = RANKS[name[0]]
        self.suit = name[1]

    @classmethod
    def from_numbers(cls, rank: int, suit: int) -> "Card":
        """Ranks run from 2 to 14 (the ace), and suits from 1 to 4."""
        return cls(list(RANKS)[rank - 2] + SUITS[suit - 1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Card) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"Card({self.name!r})"


def parse_cards(names: str) -> list[Card]:
    return [Card(name) for name in names.split()]
