"""Every run plays in a private copy of the project."""

import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest
from support import Suite, eventually, needs, python, sh

GIT = "git --no-pager -c user.name=t -c user.email=t@example.org -c protocol.file.allow=always"
LISTING = "cd ..; find . -printf '%p %y %m %l\\n' -type f -printf '%s %T@\\n' -exec cat {} + | sort"
# The harness where inotify has nothing to give, as on other systems.
WITHOUT_INOTIFY = [
    sys.executable,
    "-c",
    "from harness.drive.launch.project_copy import inotify; inotify._descriptor = lambda: -1\n"
    "from harness.cli import main; main()",
]


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "project").mkdir()
    return Suite(tmp_path / "project")


def shell(folder, script):
    subprocess.run(script.replace("git ", GIT + " "), shell=True, cwd=folder, check=True, capture_output=True)


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and "reports" not in path.parts)
    return {str(path): path.read_bytes() for path in paths}


@needs("find")
@pytest.mark.parametrize("options", [{}, {"launcher": WITHOUT_INOTIFY}], ids=["inotify", "scan"])
def test_whatever_a_run_does_the_next_sees_the_project_as_it_is(suite, options):
    for name in ("save", "a/b/deep", "a/other", "c/kept"):
        suite.write(name, "start\n")
    (suite.root / "link").symlink_to("save")
    changes = [
        "echo more >>save",
        "echo other >link",
        "touch -r save $TMPDIR/t; echo START >save; touch -r $TMPDIR/t save",
        "rm -r a; mkdir -p a/b; echo new >a/b/deep",
        "echo again >a/b/deep",
        "mv a/b c; chmod 0 c/b a",
        "chmod +x a/other; ln -sf a/other link",
        "rm -r c; ln -s a c",
        "rm save; mkdir save; mkfifo pipe",
        "rm -rf $HARNESS_ROOT",
        "echo x >../beside; echo last >>a/b/deep",
        "test ! -e ../beside",
    ]
    cases = [{"name": f"n{n}", "command": sh(f"{LISTING}; {change}")} for n, change in enumerate(changes)]
    suite.case(cases=cases)
    # No update would save it, as it shows the times of files.
    listing = suite.run("cases/t.yaml::n0").fails("no-transcript").run["differences"][0]["actual"]["data"]
    for n in range(len(changes)):
        suite.write(f"cases/t/n{n}.screen", listing)
    before = contents(suite.root.parent)
    suite.run("-j", 1, **options).passes(len(changes))
    assert contents(suite.root.parent) == before
    assert "./a/b/deep f 644" in suite.text("cases/t/n0.screen")


@pytest.mark.parametrize("target", ["../save", "{root}/save", "../../project/save", "{outside}"])
def test_a_link_into_the_project_leads_into_the_copy(suite, target):
    save = suite.write("save", "real\n")
    (outside := suite.root.with_name("outside")).symlink_to(save)
    suite.case("copy\n", command=sh("echo copy >link; cat ../save"))
    (suite.root / "cases/link").symlink_to(target.format(root=suite.root, outside=outside))
    suite.run().passes()
    assert suite.text("save") == "real\n"


def test_a_path_that_leaves_the_project_finds_what_is_there_but_no_repository(suite):
    suite.write("../beside/data", "found\n")
    suite.write("../.git/HEAD", "ref: refs/heads/main\n")
    suite.write(".git/HEAD", "ref: refs/heads/main\n")
    script = "cat ../../beside/data; test ! -e ../../.git && echo x >../../project/new && cat ../new"
    suite.case("found\nx\n", command=sh(script)).run().passes()
    assert not suite.has("new")


def test_a_working_folder_outside_the_project_is_copied_too(suite):
    suite.write("../elsewhere/game/save", "real\n")
    script = "echo copy >save; cat $HARNESS_DIR/../../elsewhere/game/save; pwd; echo x >../../project/new"
    suite.case(f"copy\n{suite.root.parent}/elsewhere/game\n", command=sh(script), cwd="../../elsewhere/game")
    suite.run().passes()
    assert suite.text("../elsewhere/game/save") == "real\n" and not suite.has("new")


@pytest.mark.parametrize("mark", ["node_modules/x", "env/pyvenv.cfg", "target/CACHEDIR.TAG", "build/CMakeCache.txt"])
def test_dependencies_are_linked_unless_the_run_works_in_them(suite, mark):
    folder = suite.write(mark, "").parent
    suite.case("", command=sh(f"test ../{mark} -ef {suite.root / mark}"))
    suite.case("", "inside", command=sh("echo x >made"), cwd=f"../{folder.name}").run().passes(2)
    assert not (folder / "made").exists()


def test_emptying_node_modules_or_making_a_cache_in_it_changes_only_the_copy(suite):
    for name in ("left/index", "@scope/pad/index", ".cache/old", ".vite-temp/old"):
        suite.write(f"node_modules/{name}", "installed\n")
    before = contents(suite.root / "node_modules")
    script = "cd ../node_modules; cat left/index @scope/pad/index; rm -rf *; mkdir .cache .vite-temp"
    suite.case("installed\n" * 2, command=sh(script)).run("--repeat", 3).passes()
    assert contents(suite.root / "node_modules") == before
    suite.case("installed\n", command="cat ../node_modules/.cache/old", shared="../node_modules/.cache").run().passes()


@pytest.mark.parametrize("package", ["game", "@ours/game"])
def test_a_workspaces_own_package_is_the_copys(suite, package):
    suite.write("packages/game/play", '#!/bin/sh\necho 5 >"$(dirname "$(realpath "$0")")/best"\n').chmod(0o755)
    suite.write("packages/game/best", "9999\n")
    modules = suite.write("node_modules/other/index", "installed\n").parents[1]
    for link, target in ((package, "packages/game"), (".bin/play", f"node_modules/{package}/play")):
        (modules / link).parent.mkdir(exist_ok=True)
        (modules / link).symlink_to("../" * (link.count("/") + 1) + target)
    script = "cd ../node_modules; cat other/index; .bin/play; cat ../packages/game/best"
    suite.case("installed\n5\n", command=sh(script)).run("--repeat", 2).passes()
    assert suite.text("packages/game/best") == "9999\n"


def test_shared_files_are_the_real_ones_and_the_root_runs_in_place(suite):
    suite.write("cases/one", "")
    suite.case("", command=sh("echo 1 >one; echo 2 >two"), shared="one")
    suite.case("", "whole", command=sh("echo 3 >three"), shared="..").run().passes(2)
    assert (suite.text("cases/one"), suite.has("cases/two"), suite.text("cases/three")) == ("1\n", False, "3\n")


def test_a_shared_path_must_exist(suite):
    suite.case("", command="true", shared="absent").run().refuses("t.yaml:3", 'no file or folder "absent"')


def test_goldens_and_reports_are_left_out_unless_the_case_reads_them(suite):
    suite.write("cases/title.screen", "no golden\n")
    suite.write("cases/read.sh", "cat other.screen\n")
    suite.case("other\n", "other", command="echo other")
    suite.case("other\n", "reads", command="sh read.sh")
    listing = "cases\nother.yaml\nread.sh\nreads.yaml\nt.yaml\ntitle.screen\n"
    suite.case(listing, command=sh("ls -1 ..; ls -1"))
    suite.run().passes(3)
    suite.harness("report")
    suite.run("--no-such-flag").refuses()
    suite.run().passes(3)


@needs("git")
@pytest.mark.parametrize("kind", ["plain", "linked-work-tree", "submodule"])
def test_git_works_in_the_copy_and_leaves_the_repository_alone(suite, kind):
    script = "git status --short; echo new >file; git add .; git commit -qm two; git branch b; git log --format=%s"
    suite.case("two\none\n", command=sh(script.replace("git ", GIT + " ")))
    suite.write(".gitignore", "node_modules/\nreports/\n")
    shell(suite.root, "git init -q; git add .; git commit -qm one")
    if kind == "linked-work-tree":
        shell(suite.root, "git worktree add ../second")
        suite.root = suite.root.with_name("second")
    elif kind == "submodule":
        shell(suite.root.parent, f"git init -q outer; cd outer; git submodule add {suite.root} inner")
        suite.root = suite.root.with_name("outer") / "inner"
    suite.write("node_modules/x", "")
    before = contents(suite.root.parents[kind == "submodule"])
    suite.run("--repeat", 3).passes()
    assert contents(suite.root.parents[kind == "submodule"]) == before


@needs("git")
def test_a_fresh_folder_finds_no_repository_above_it(suite):
    shell(suite.root, "git init -q; mkdir tmp")
    suite.case("", command=sh("! git rev-parse 2>/dev/null"), files={})
    suite.run(env={"TMPDIR": str(suite.root / "tmp")}).passes()


@pytest.mark.parametrize("mode", ["pty", "screen"])
def test_a_golden_holds_nothing_of_where_the_project_lies(suite, mode):
    script = "pwd; echo $HARNESS_ROOT/x; cat path; echo ${#PWD}"
    suite.write("cases/path", f"{suite.root}/y\n")
    suite.case(command=sh(script), mode=mode, size="200x8").save().passes()
    assert all(name in suite.text("cases/t.screen") for name in ("$HARNESS_DIR", "$HARNESS_ROOT/x", "$HARNESS_ROOT/y"))
    (deeper := suite.root.parent / "a/b/c/d/e/f/g").mkdir(parents=True)
    suite.root = suite.root.rename(deeper / "another-name")
    suite.write("cases/path", f"{suite.root}/y\n")
    suite.run().passes()


def test_output_that_follows_the_copys_own_path_gets_no_golden(suite):
    suite.case(command=sh("pwd | cksum")).run("--update", "-j", 1).fails("unstable")


def test_a_message_names_the_real_file(suite):
    suite.case("", command="$HARNESS_DIR/absent").run().fails("launch").says(f'"{suite.root}/cases/absent"')


def test_a_build_that_comes_after_the_copy_shows_in_it(suite):
    suite.case("", "a", command="true")
    suite.case("made\n", "b", build=sh("echo made >$HARNESS_ROOT/product"), command="cat ../product")
    assert suite.harness("--harness", "cases", launcher=[sys.executable, "-m", "pytest"]).says("2 passed").status == 0


def test_a_project_that_is_too_large_is_refused_with_its_largest_parts(suite):
    os.truncate(suite.write("data/big", ""), 1025 << 20)
    suite.case("", command="true").run().refuses("more than 1 GiB", "data (1,025 MiB)", "shared")
    suite.case("", command="true", shared="../data").run().passes()


def test_so_is_one_with_too_many_files(suite):
    first = suite.write("many/0", "")
    for number in range(1, 20_001):
        os.link(first, first.with_name(str(number)))
    suite.case("", command="true").run().refuses("more than 20,000 files", "many (20,001 files)", "shared")


def test_a_copy_that_cannot_be_written_is_a_clear_error_and_leaves_nothing(suite, tmp_path):
    (place := tmp_path / "temporary").mkdir()
    suite.write("large", "x" * 200_000)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    outcome = suite.case("", command="true").run(env={"TMPDIR": str(place)}, preexec_fn=limit_files)
    outcome.refuses(f"cannot copy the project to {place}: file too large", "TMPDIR")
    assert not list(place.iterdir())


@pytest.mark.parametrize("name", ["private.txt", "private/notes.txt"])
def test_what_cannot_be_read_is_named(suite, name):
    launcher = suite.launcher
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root reads everything, and setpriv is not installed")
        launcher = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *launcher]
    suite.write(name, "")
    (unreadable := suite.root / name.partition("/")[0]).chmod(0)
    try:
        suite.case("", command="true").run(launcher=launcher).refuses(unreadable.name, "permission denied", "shared")
    finally:
        unreadable.chmod(0o700)


def test_a_kill_leaves_no_copy(suite, tmp_path):
    word = tmp_path / "word"
    suite.case("", command=sh(f"pwd >{word}.new; mv {word}.new {word}; sleep 60"))
    with suite.start("run") as running:
        eventually(word.exists)
        top = word.read_text().partition("/_/")[0]
        assert os.path.isdir(top)
        running.send_signal(signal.SIGKILL)
    eventually(lambda: not os.path.exists(top))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_a_program_that_becomes_another_user_can_read_the_shims(suite):
    source = "import os; os.setuid(65534); print(os.access(os.environ['BASH_ENV'], os.R_OK))"
    suite.case("True\n", command=python(source), pin="random").run().passes()
