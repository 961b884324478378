"""Hangman's modules, each driven by a few lines of EML under both implementations."""

import re
import shutil
import textwrap

import pytest

EML_RUN = ("-m", "harness.eml", "run")


@pytest.fixture(params=[(), ("--python",)], ids=["interpreter", "python"])
def eml_run(request):
    return (*EML_RUN, *request.param)


@pytest.fixture
def printed_by(eml_run, run_python, root, tmp_path):
    """The lines that some EML prints when it lies beside the game's modules."""

    def run(source):
        probe = shutil.copytree(root / "programs/hangman", tmp_path / "hangman") / "probe.eml"
        probe.write_text(textwrap.dedent(source), encoding="utf-8")
        done = run_python(*eml_run, probe)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode().splitlines()

    return run


def test_each_pass_gives_every_word_once(printed_by):
    listed, *taken = printed_by("""
        import bag
        import words
        " ".join(words.ALL)^0
        bag.WordBag(7) => supply
        for turn in [1:210]:
            supply.take()^0
    """)
    first, second = taken[:105], taken[105:]
    assert len(set(first)) == 105
    assert sorted(first) == sorted(second) == listed.split()
    assert first != second


def test_the_all_words_golden_repeats_no_word_until_the_list_is_used_up(root):
    played = re.findall(r"the word was (\w+)", (root / "cases/hangman/all-words.screen").read_text())
    assert (len(played), len(set(played[:105]))) == (106, 105)


def test_a_word_fits_only_if_it_agrees_with_every_guess(printed_by):
    # In turn: the wrong length, a shown letter elsewhere, one behind a blank, a missed letter, a word already tried.
    assert printed_by("""
        import puzzle
        puzzle.Puzzle("spoon") => game
        for text in ["o", "k", "stool"]:
            game.guess(text)
        game.could_be(["spoons", "robot", "ozoos", "spook", "stool", "spoon", "troop"])^0
    """) == ["['spoon', 'troop']"]


def test_wrong_words_cost_lives_but_are_not_missed_letters(printed_by):
    assert printed_by("""
        import puzzle
        puzzle.Puzzle("spoon") => game
        for text in ["x", "o", "sugar", "sugar", "a"]:
            game.guess(text)
        (game.lives_left(), game.missed_letters(), "".join(game.shown()), game.is_solved())^0
    """) == ["(2, ['x', 'a'], '__oo_', False)"]


def test_a_hint_counts_words_and_gives_ties_to_the_earlier_letter(printed_by):
    assert printed_by("""
        import hints
        hints.best_letters(["zoo", "zap", "pop"], "azpo")^0
        hints.best_letters(["cat", "cot"], "abo")^0
    """) == ["[('o', 2), ('p', 2), ('z', 2)]", "[('a', 1), ('o', 1)]"]


def test_bad_bytes_are_only_an_invalid_reply(eml_run, run_python):
    typed = b"\xff\n1\ns\xfe\nspoon\n4\n"
    done = run_python(*eml_run, "hangman/main.eml", typed=typed, PYTHONIOENCODING="utf-8:strict")
    assert (done.returncode, done.stderr) == (0, b"")
    assert re.findall(rb"Pick a number|Type a letter|You got it", done.stdout) == [
        b"Pick a number",
        b"Type a letter",
        b"You got it",
    ]
