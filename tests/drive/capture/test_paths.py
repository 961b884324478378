"""A frame does not depend on where the checkout and the scratch folder lie."""

import pytest
from support import sh

from harness.drive.capture.paths import Paths

ALTERNATE, MOUSE = "\x1b[?1049h", "\x1b[?1000h"
RANDOM = ("ghjklmnpqrstvwxz", "zzxwgvtshrqjpnkm")


def scratch(random_part):
    return f"/tmp/harness-{random_part}-scratch/work"


def paths(checkout="/src/app", random_part=RANDOM[0]):
    return Paths({scratch(random_part): "$HARNESS_WORK", checkout: "$HARNESS_DIR"}, [random_part])


@pytest.mark.parametrize("checkout", ["/app", "/home/zoë/项目", "/a/very/long/way/down/to/the/checkout"])
@pytest.mark.parametrize(
    "output",
    [
        "in {}/x\r\nnext\r\n\r\n\r\n",
        "in \x1b[1m{}\x1b[m> ",
        ALTERNATE + "in \x1b[1m{}\x1b[m> ",
        ALTERNATE + "\x1b[2Hin {}\x1b[H",
        "\x1b]2;{}\a",
    ],
    ids=["scrolled", "prompt", "drawn", "placed", "title"],
)
def test_the_checkout_shows_as_if_its_name_had_been_printed(shown, checkout, output):
    assert shown(output.format(checkout), paths=paths(checkout)) == shown(output.format("$HARNESS_DIR"))


@pytest.mark.parametrize("start", ["", ALTERNATE])
@pytest.mark.parametrize(
    "other", ["/home/src/app", "/src/apple", "/src/app.old", "/src/app-2", "**/src/app", "~/src/app"]
)
def test_a_path_that_only_resembles_it_is_left_alone(shown, start, other):
    assert shown(f"{start}{other}\r\n", paths=paths())[0] == f"|{other}"


@pytest.mark.parametrize("start", ["", ALTERNATE])
def test_a_wrapped_scratch_path_gets_its_name(shown, start):
    assert shown(f"{start}0123456789 {scratch(RANDOM[0])}.home!", paths=paths())[:2] == [
        "|0123456789 $HARNESS_",
        "|WORK.home!",
    ]


@pytest.mark.parametrize("cut", [slice(15), slice(22), slice(20, None), slice(27, None), slice(16, 24)], ids=str)
def test_a_scratch_path_that_is_cut_short_has_zeros(shown, cut):
    lines = shown(f"<{scratch(RANDOM[0])[cut]}>", size=(60, 1), paths=paths())
    assert lines[0] == f"|<{scratch('0' * 16)[cut]}>"


@pytest.mark.parametrize("width", [4, 8, 9, 12, 14, 18, 24, 28, 40])
@pytest.mark.parametrize("how", ["broken by the program", "wrapped and cut short", "wrapped and scrolled"])
def test_no_width_leaves_any_of_the_random_part(shown, width, how):
    def frame(random_part):
        path = scratch(random_part)
        output = {
            "broken by the program": "\r\n".join(path[at : at + width] for at in range(0, len(path), width)),
            "wrapped and cut short": path[:-3],
            "wrapped and scrolled": MOUSE + path + "\r\n" * 6,
        }[how]
        return shown(output, size=(width, 6), paths=paths(random_part=random_part))

    assert frame(RANDOM[0]) == frame(RANDOM[1])


def test_the_next_row_is_not_taken_for_the_rest_of_a_path(shown):
    assert shown(scratch(RANDOM[0])[:28] + "\r\nzip", size=(40, 2), paths=paths())[1] == "|zip"


def test_a_golden_passes_from_another_checkout_and_under_a_longer_tmpdir(suite, screen):
    source = 'echo "in $HARNESS_DIR"; echo "$PWD" | cut -c 1-20; printf "%030d %s> " 0 "$PWD"; read a'
    suite.root /= "a"
    suite.case(command=sh(source), mode="screen", size="40x5", files={"f": ""}, end="stop").save().passes()
    assert "|in $HARNESS_DIR\n" in suite.text("cases/t.screen")
    suite.root = suite.root.rename(suite.root.with_name("another-checkout-with-a-longer-name"))
    (temporary := suite.root.with_name("a-longer-place-for-temporary-files")).mkdir()
    suite.run(env={"TMPDIR": str(temporary)}).passes()


@pytest.mark.parametrize("cut", ["tail -c 12", "tail -c 30", "tail -c 40", "fold -w 7"])
def test_a_piece_of_the_build_path_is_the_same_in_every_call(suite, cut):
    shows = sh(f"echo $HARNESS_BUILD | {cut}")
    suite.case(build="true", command=shows, mode="screen", size="80x40").save().passes()
    suite.run().passes()
