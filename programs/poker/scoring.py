"""What five cards are worth in jacks-or-better. A score is also the number by which a bet is multiplied."""

from collections.abc import Sequence
from functools import cache

from card import ACE, JACK, Card

NO_SCORE = 0
JACKS_OR_BETTER = 2
TWO_PAIR = 3
THREE_OF_A_KIND = 4
STRAIGHT = 5
FLUSH = 6
FULL_HOUSE = 7
FOUR_OF_A_KIND = 8
STRAIGHT_FLUSH = 9
ROYAL_FLUSH = 10

TITLES = {
    NO_SCORE: "No Score",
    JACKS_OR_BETTER: "Jacks or Better",
    TWO_PAIR: "Two Pair",
    THREE_OF_A_KIND: "Three of a Kind",
    STRAIGHT: "Straight",
    FLUSH: "Flush",
    FULL_HOUSE: "Full House",
    FOUR_OF_A_KIND: "Four of a Kind",
    STRAIGHT_FLUSH: "Straight Flush",
    ROYAL_FLUSH: "Royal Flush",
}

_SCORE_BY_GROUP_SIZES = {
    (1, 4): FOUR_OF_A_KIND,
    (2, 3): FULL_HOUSE,
    (1, 1, 3): THREE_OF_A_KIND,
    (1, 2, 2): TWO_PAIR,
}
_RUNS = {tuple(range(low, low + 5)) for low in range(2, 11)} | {(2, 3, 4, 5, ACE)}
_ROYAL_RUN = tuple(range(10, ACE + 1))


def score(cards: Sequence[Card]) -> int:
    a, b, c, d, e = cards
    ranks = tuple(sorted((a.rank, b.rank, c.rank, d.rank, e.rank)))
    return _score_ranks(ranks, a.suit == b.suit == c.suit == d.suit == e.suit)


# The 2,598,960 hands have only 7,462 different arguments here.
@cache
def _score_ranks(ranks: tuple[int, ...], one_suit: bool) -> int:
    if ranks in _RUNS:
        if not one_suit:
            return STRAIGHT
        return ROYAL_FLUSH if ranks == _ROYAL_RUN else STRAIGHT_FLUSH
    return max(_score_groups(ranks), FLUSH if one_suit else NO_SCORE)


def _score_groups(ranks: tuple[int, ...]) -> int:
    sizes = {rank: ranks.count(rank) for rank in ranks}
    high_pair = any(size == 2 and rank >= JACK for rank, size in sizes.items())
    return _SCORE_BY_GROUP_SIZES.get(tuple(sorted(sizes.values())), JACKS_OR_BETTER if high_pair else NO_SCORE)
