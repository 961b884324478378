"""Bagels: its generator, its rules, and the input that a case file cannot hold."""

import pytest

SCRIPT = "bagels/bagels.py"
TEN_MISSES = b"000\n" * 10


@pytest.mark.parametrize(
    ("seed", "digits"),
    [
        (0, "0335070496414855"),
        (1, "6380675843873346"),
        (2, "8765000291588520"),
        (7, "0427447261494673"),
        (42, "1078726067171086"),
        (2026, "2026038805038474"),
        (-1, "1320106483910449"),
        (123456789012, "7750450389466143"),
    ],
)
def test_the_generator_gives_the_digits_of_openjdk(bagels, seed, digits):
    generator = bagels.java_random.JavaRandom(seed)
    assert "".join(str(generator.digit()) for _ in digits) == digits


@pytest.mark.parametrize(("text", "seed"), [("1", 1), ("+07", 7), ("-1", -1), (str(-(2**63)), -(2**63))])
def test_a_seed_is_a_java_long(bagels, text, seed):
    assert bagels.java_random.parse_long(text) == seed


@pytest.mark.parametrize("text", ["", "-", "one", " 1", "1_0", "1.0", str(2**63), pytest.param("9" * 5000, id="huge")])
def test_other_text_is_no_seed(bagels, text):
    assert bagels.java_random.parse_long(text) is None


def test_a_digit_already_in_the_secret_is_drawn_again(bagels):
    generator = bagels.java_random.JavaRandom(0)
    assert [bagels.rules.new_secret(generator) for _ in range(3)] == ["035", "074", "964"]


@pytest.mark.parametrize("entry", ["638", "007", "111"])
def test_any_three_digits_are_a_guess(bagels, entry):
    assert bagels.rules.is_guess(entry)


@pytest.mark.parametrize("entry", ["", "63", "6380", "six", " 63", "-63", "6_3", "６３８", "٦٣٨", "6³8"])
def test_nothing_else_is_a_guess(bagels, entry):
    assert not bagels.rules.is_guess(entry)


@pytest.mark.parametrize(
    ("guess", "placed", "misplaced"),
    [("124", 0, 0), ("162", 0, 1), ("386", 0, 3), ("683", 1, 2), ("631", 2, 0), ("666", 1, 2), ("638", 3, 0)],
)
def test_each_digit_of_a_guess_earns_its_own_clue(bagels, guess, placed, misplaced):
    assert bagels.rules.count_clues(guess, "638") == (placed, misplaced)


@pytest.mark.parametrize("language", ["de", "", "FR", "fr_FR"])
def test_an_unknown_language_is_english(bagels, language):
    assert bagels.words.words_for(language).goodbye == "Thanks for playing!"


@pytest.mark.parametrize("env", [{}, {"BIGBOOK_SEED": "none"}])
def test_without_a_seed_games_differ(run_python, env):
    eight_losses = (TEN_MISSES + b"y\n") * 8
    first, second = (run_python(SCRIPT, typed=eight_losses, **env) for _ in range(2))
    assert first.stdout.count(b"The answer was") == 8
    assert first.stdout != second.stdout


@pytest.mark.parametrize("typed", [b"123\r\n456\r\n638\r\nno\r\n", b"123\n456\n638"], ids=["crlf", "no-last-newline"])
def test_line_ends(run_python, root, typed):
    assert run_python(SCRIPT, typed=typed, BIGBOOK_SEED="1").stdout == (root / "cases/bagels/win.screen").read_bytes()


def test_bad_bytes_are_only_a_rejected_guess(run_python):
    done = run_python(SCRIPT, typed=b"6\xff8\n638\n\xfe\n", BIGBOOK_SEED="1", PYTHONIOENCODING="utf-8:strict")
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"Guess #1:\nGuess #1:\nYou got it!\n" in done.stdout


def test_chinese_plays_in_an_ascii_locale(run_python):
    env = {"BIGBOOK_SEED": "1", "BIGBOOK_LANG": "zh", "LC_ALL": "C", "PYTHONUTF8": "0"}
    assert run_python(SCRIPT, typed="638\n是\n067\n".encode(), **env).stdout.decode().count("猜对了") == 2
