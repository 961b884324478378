"""Video poker: its generator, scorer, bets and draw, and the input that a case file cannot hold."""

from collections import Counter
from itertools import combinations, islice

import pytest

SCRIPT = "poker/poker.py"


@pytest.mark.parametrize(("seed", "first"), [(0, 1559595546), (1, 534011718), (42, 1434747710), (-42, 1434747710)])
def test_the_generator_gives_the_first_value_of_dotnet(poker, seed, first):
    assert poker.dotnet.DotNetRandom(seed).raw() == first


@pytest.mark.parametrize(
    ("seed", "thousandth"), [(2000000000, 605194397), (2147483647, 1295831522), (-2147483648, 1295831522)]
)
def test_the_generator_follows_dotnet_where_seeding_overflows(poker, seed, thousandth):
    generator = poker.dotnet.DotNetRandom(seed)
    assert [generator.raw() for _ in range(1000)][-1] == thousandth


def test_a_seed_gives_the_published_deal(poker):
    cards = islice(poker.machine.random_cards(73012727), 10)
    assert " ".join(card.name for card in cards) == "9C 3S 5H 5S TD 4C 3D JH KH 7H"


@pytest.mark.parametrize(
    ("text", "number"),
    [("5", 5), (" +03\t", 3), ("-01", -1), ("-2147483648", -(2**31)), pytest.param("0" * 5000 + "2", 2, id="zeros")],
)
def test_a_bet_is_a_32_bit_number(poker, text, number):
    assert poker.dotnet.parse_int32(text) == number


@pytest.mark.parametrize(
    "text", ["", "-", "- 1", "2.0", "1,0", "1_0", "５", "\xa05", "2147483648", pytest.param("9" * 5000, id="huge")]
)
def test_other_text_is_not_a_number(poker, text):
    assert poker.dotnet.parse_int32(text) is None


def test_every_hand_in_the_deck_is_scored_in_the_known_proportions(poker):
    deck = [poker.card.Card(rank + suit) for rank in "23456789TJQKA" for suit in "CDHS"]
    counts = Counter(map(poker.scoring.score, combinations(deck, 5)))
    assert {(score, poker.scoring.TITLES[score]): count for score, count in counts.items()} == {
        (10, "Royal Flush"): 4,
        (9, "Straight Flush"): 36,
        (8, "Four of a Kind"): 624,
        (7, "Full House"): 3_744,
        (6, "Flush"): 5_108,
        (5, "Straight"): 10_200,
        (4, "Three of a Kind"): 54_912,
        (3, "Two Pair"): 123_552,
        (2, "Jacks or Better"): 337_920,
        (0, "No Score"): 2_062_860,
    }


@pytest.mark.parametrize(
    ("names", "title"),
    [
        ("TC TD 2H 5S 9C", "No Score"),
        ("JC JD 2H 5S 9C", "Jacks or Better"),
        ("AC 2D 3H 4S 5C", "Straight"),
        ("QC KD AH 2S 3C", "No Score"),
        ("AC 2C 3C 4C 5C", "Straight Flush"),
        ("2D 9C 9C 3S 3H", "Two Pair"),
    ],
)
def test_hands_on_the_edge_of_a_rule(poker, names, title):
    assert poker.hand.Hand.from_text(names).title == title


@pytest.mark.parametrize(
    ("names", "complaint"),
    [
        ("2C 3C 4C 5C", "5 cards, not 4"),
        ("2C 3C 4C 5C 6C 7C", "5 cards, not 6"),
        ("2C 3C 4C 5C 1C", "'1C' is not a card"),
        ("2C 3C 4C 5C 6X", "'6X' is not a card"),
        ("2C 3C 4C 5C 10C", "'10C' is not a card"),
    ],
)
def test_a_malformed_hand_is_refused(poker, names, complaint):
    with pytest.raises(ValueError, match=complaint):
        poker.hand.Hand.from_text(names)


def test_the_scoring_test_marks_a_score_that_it_did_not_expect(poker):
    assert poker.check_scores.report_line("AS QS TS JS KS", 9) == "AS QS TS JS KS   10   NO MATCH!"


@pytest.mark.parametrize(
    ("asked", "credits", "amount", "correction"),
    [
        (1, 1, 1, ""),
        (5, 100, 5, ""),
        (0, 100, 1, "You must bet the minimum... betting 1."),
        (6, 100, 5, "You can only bet 5... betting 5."),
        (4, 3, 3, "You can only bet 3... betting 3."),
        (1, 0, 0, "You don't have enough credits to bet...  Game over!"),
    ],
)
def test_a_bet_is_brought_within_the_limits(poker, asked, credits, amount, correction):
    bet = poker.bet.Bet(asked, credits, minimum=1, maximum=5)
    assert (bet.amount, bet.credits, bet.correction) == (amount, credits - amount, correction)


def test_no_card_is_seen_twice_in_a_round(poker):
    machine = poker.machine.Machine(0)
    for _ in range(500):
        dealt = machine.deal()
        assert len({*dealt.cards, *machine.draw(dealt, "").cards}) == 10


def test_held_cards_keep_their_places(poker):
    machine = poker.machine.Machine(0, poker.card.parse_cards("AS KS QS"))
    assert str(machine.draw(poker.hand.Hand.from_text("2C 3C 4C 5C 6C"), "4, 2 and 9")) == "AS 3C KS 5C QS"


def test_the_seeds_cards_follow_the_stacked_ones(poker):
    assert str(poker.machine.Machine(73012727, poker.card.parse_cards("AS KS")).deal()) == "AS KS 9C 3S 5H"


def test_without_a_seed_games_differ(run_python):
    first, second = (run_python(SCRIPT, typed=b"1\n\n" * 3) for _ in range(2))
    assert first.stdout.count(b"Betting 1...") == 3
    assert first.stdout != second.stdout


@pytest.mark.parametrize(("name", "value"), [("POKER_SEED", "lucky"), ("POKER_DECK", "ZZ")])
def test_a_bad_variable_is_named(run_python, name, value):
    done = run_python(SCRIPT, **{name: value})
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.decode().startswith(f"{name}: '{value}' is not")


def test_bad_bytes_are_only_a_reply_that_is_not_a_number(run_python):
    done = run_python(SCRIPT, typed=b"\xff\n\xfe12345\n", POKER_SEED="0", PYTHONIOENCODING="utf-8:strict")
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"JS JH 4H KD AD - Jacks or Better (Score=2, Bet=1, Win=2)" in done.stdout
