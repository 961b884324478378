"""The search for boundaries, and which sessions are kept under which names, on made-up sessions."""

from collections import Counter

import pytest

from harness.load.suite import loaded
from harness.model.steps import Line
from harness.workflows.explore.boundaries import Bisection
from harness.workflows.explore.choosing import candidates, choose, subject_of
from harness.workflows.explore.corpus import Corpus
from harness.workflows.explore.features import details_of, features_of, wording_of
from harness.workflows.explore.keeping import is_near_timeout
from harness.workflows.explore.trial import Trial

(CASE,) = loaded("/cases/t.yaml", "command: game\n")


def session(steps, replies, shown=()):
    screens = ["", *replies]
    return Trial(
        CASE._replace(steps=tuple(steps)),
        prompts=("spend",) * len(screens),
        features=tuple(features_of(text, ()) for text in screens),
        details=tuple(details_of(text, "", ()) for text in screens),
        numbers=(shown,) * len(screens),
        wordings=tuple(wording_of(text, ()) for text in screens),
    )


def spend(value, shown=()):
    reply = "Too little" if value < 11 else "Too much" if value > 737 else "Thanks"
    return session([Line(str(value))], [reply], shown)


def searched(shown=()):
    bisection, trials = Bisection(), [spend(50, shown)]
    bisection.learn(trials[0], 9)
    while case := bisection.next_case():
        trials.append(spend(int(case.steps[-1].text), shown))
        bisection.learn(trials[-1], 9)
    return trials


def chosen(written, played):
    return [one.trial for one in choose(candidates(written, played), Counter(map(subject_of, written)))[0]]


@pytest.mark.parametrize(("shown", "most"), [((), 22), ((737, 11), 11)])
def test_a_case_is_kept_on_each_side_of_each_boundary(shown, most):
    trials = searched(shown)
    assert len(trials) <= most
    kept = chosen([], trials)
    assert sorted(int(trial.case.steps[0].text) for trial in kept) == [10, 11, 737, 738]
    assert chosen(kept, trials) == []


def test_a_limit_that_only_its_refusal_names_is_found():
    def deposit(value):
        return session([Line(str(value))], ["At most 5000" if value > 5000 else "Thanks"])._replace(
            numbers=((), (5000,) if value > 5000 else ())
        )

    bisection, tried = Bisection(), [20]
    bisection.learn(deposit(20), 9)
    while case := bisection.next_case():
        tried.append(int(case.steps[-1].text))
        bisection.learn(deposit(tried[-1]), 9)
    assert {5000, 5001} <= set(tried) and len(tried) <= 8


def test_nonsense_is_known_by_its_refusal_whatever_follows():
    typed = [Line("zz"), Line("north"), Line("qq")]
    trial = session(typed, ["Pardon?\nThe hall", "The yard", "Pardon?\nThe yard"])
    corpus = Corpus()
    corpus.learn(CASE, trial._replace(ways=("awkward", "option", "letters")), written=False)
    assert list(corpus.memory.prompts["spend"].good) == [Line("north")]


def test_a_session_that_a_slower_machine_would_fail_is_not_kept():
    assert [is_near_timeout(spend(50)._replace(seconds=share * CASE.timeout)) for share in (0.3, 0.7)] == [False, True]


def test_long_sessions_are_kept_for_their_numbers_until_the_suite_is_full():
    games = [session([Line("go")] * n, [f"Score {n * 100 + turn}" for turn in range(n)]) for n in range(1, 31)]
    kept = chosen([], games)
    assert [len(trial.case.steps) for trial in kept] == list(range(30, 10, -1))
    news = session([Line("stop")], ["Farewell"])
    assert chosen(kept, [*games, news]) == [news]


def test_one_call_keeps_twenty_and_counts_the_rest():
    games = [session([Line("go")], ["word" + letter]) for letter in "abcdefghijklmnopqrstuvwxyz"]
    kept, left = choose(candidates([], games), Counter())
    assert (len(kept), left) == (20, 6)


def test_a_number_that_is_only_said_back_is_no_detail():
    assert details_of("No room 17 here", "17", ()) == ()
    assert details_of("You have 3", "17", ()) != details_of("You have 4", "17", ())
