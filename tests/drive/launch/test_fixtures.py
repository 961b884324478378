"""What a run's fresh folder holds, and what of the caller's surroundings reaches the program."""

import os
import stat

import pytest
from support import python, sh

from harness.drive.launch.fixtures import place
from harness.model.case import Fixture


@pytest.fixture
def copy_of(suite):
    """Makes these links in the fixture `app`, and gives its copy."""
    suite.write("from/app/sub/real", "inside")
    suite.write("from/outside/file", "outside")

    def copied(**links):
        for name, text in links.items():
            (suite.root / "from/app" / name).symlink_to(text.replace("$", str(suite.root / "from")))
        place(Fixture("app", str(suite.root / "from/app")), str(suite.root / "work"))
        return suite.root / "work/app"

    return copied


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("sub/real", "sub/real"),
        ("./sub/", "./sub/"),
        ("nothing", "nothing"),
        ("link", "link"),
        (".", "."),
        ("$/app/sub/real", "sub/real"),
        ("$/app/nothing", "nothing"),
        ("../app/sub", "../app/sub"),
    ],
)
def test_a_link_within_a_fixture_stays_a_link_to_the_copy(copy_of, text, kept):
    assert os.readlink(copy_of(link=text) / "link") == kept


def test_no_original_can_be_written_through_a_link(suite, copy_of):
    app = copy_of(file="../outside/file", folder="$/outside", second="file", dangling="$/outside/new")
    assert [(app / name).read_text() for name in ("file", "folder/file", "second")] == ["outside"] * 3
    assert os.readlink(app / "second") == "file"
    for name in ("file", "folder/file", "second", "dangling"):
        (app / name).write_text("changed")
    assert os.listdir(suite.root / "from/outside") == ["file"] and suite.text("from/outside/file") == "outside"


def test_a_cycle_through_an_outside_folder_ends(suite, copy_of):
    (suite.root / "from/outside/back").symlink_to("../app")
    (suite.root / "from/outside/self").symlink_to("../outside")
    app = copy_of(out="../outside", up="..")
    assert (app / "out/self/back/up/app/up/outside/file").read_text() == "outside"
    assert sum(len(files) for _, _, files in os.walk(app)) == 4


def test_a_read_only_fixture_gives_a_writable_copy(suite, copy_of):
    for name in ("sub/real", "sub"):
        (suite.root / "from/app" / name).chmod(0o555)
    app = copy_of()
    assert [stat.S_IMODE((app / name).stat().st_mode) for name in ("sub/real", "sub")] == [0o755, 0o755]


@pytest.mark.parametrize("mode", ["pty", "pipe"])
def test_the_callers_umask_reaches_the_golden_and_not_the_program(suite, mode):
    source = "import os; print(oct(os.umask(0)), *(oct(os.stat(name).st_mode)[-3:] for name in ('a', '.')))"
    suite.case(command=python(source), files={"a": ""}, mode=mode).save(umask=0o007).passes()
    assert suite.text("cases/t.screen") == "0o22 644 755\n"
    assert stat.S_IMODE((suite.root / "cases/t.screen").stat().st_mode) == 0o660


def test_a_version_manager_that_misses_its_home_is_explained(suite):
    suite.write("me/shims/tool", "#!/bin/sh\ncat ~/version 2>/dev/null\n").chmod(0o755)
    suite.write("me/version", "1\n")
    env = {"HOME": f"{suite.root}/me", "PATH": f"{suite.root}/me/shims:{os.environ['PATH']}"}
    suite.case("1\n", command="tool").run(env=env).fails("exit").says("pass_env: [HOME]")
    suite.case("1\n", command="tool", pass_env="HOME").run(env=env).passes()
    suite.case(command=sh("echo error: rustup could not choose a version; exit 1")).run().says("pass_env")
    assert "pass_env" not in suite.case(command="false").run().text


def test_a_file_that_is_missed_in_home_is_explained_and_the_advice_works(suite):
    suite.write("cases/home/.rc", "1\n")
    suite.case("1\n", command=sh("cat ~/.rc")).run().fails("exit").says("env: {HOME: $HARNESS_DIR/FOLDER}")
    suite.case(command=sh("cat ~/.rc"), env={"HOME": "$HARNESS_DIR/home"}).run().passes()
    assert "empty folder" not in suite.case(command=sh("echo saved in ~; exit 1")).run().fails("exit").text
