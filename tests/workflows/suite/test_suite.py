"""`init`, `check`, `import`, `schema`, `completion` and `run --watch`."""

import json
import subprocess

import pytest
from support import needs, sh


@needs("git")
def test_init_gives_a_passing_suite_whose_goldens_git_leaves_alone(suite):
    suite.write("new/.gitattributes", "* text=auto")
    for _ in range(2):
        assert suite.harness("init", "new").status == 0
    suite.run("new/cases").passes()
    assert suite.text("new/.gitattributes").count("*.screen") == 1
    script = "git init -q && git check-attr text cases/guess/win.screen cases/guess.yaml"
    assert subprocess.check_output(sh(script), cwd=suite.root / "new", text=True).split()[2::3] == ["unset", "auto"]
    suite.write("new/cases/guess.yaml", "mine")
    suite.harness("init", "new").refuses("cases/guess.yaml exists")


def test_prune_deletes_only_what_no_case_in_the_suite_uses(suite):
    suite.case(
        "",
        stem="sub/t",
        command="cat named.screen",
        skip="later",
        outputs=["o"],
        input_file="in.screen",
        files=["data"],
    )
    suite.case(stem="other/u", command="true", transcript="../sub/borrowed.screen")
    kept = ["t.o.golden", "in.screen", "borrowed.screen", "data/x.screen", "notes.txt", "fixtures/x.screen"]
    kept += ["go_test.golden", "named.screen"]
    for name in [*kept, "gone.screen", "t/old.screen", "t.old.golden"]:
        suite.write(f"cases/sub/{name}", "")
    assert suite.harness("check", "cases/sub").says("3 unused goldens", "gone.screen").status == 0
    suite.harness("check", "cases/sub/t.yaml", "--prune").says("2 unused goldens")
    suite.harness("check", "cases/sub", "--prune").says("deleted cases/sub/gone.screen")
    left = {str(path.relative_to(suite.root / "cases/sub")) for path in suite.root.glob("cases/sub/**/*.*")}
    assert left == {*kept, "t.yaml", "t.screen"}


@pytest.mark.parametrize(
    "settings",
    [
        {"command": "cat ${HARNESS_DIR}/art/a-1.screen"},
        {"command": sh("cd art && cat a-1.screen")},
        {"command": sh("cat art/*")},
        {"command": sh("for n in 1; do cat art/a-$n.screen; done")},
        {"command": "cat art/a-$HARNESS_SEED.screen", "seed": 1},
        {"command": "ls art"},
        {"command": sh("cat art/a-[12].scree?")},
        {"command": "sh show.sh"},
        {"command": "sh all.sh"},
        {"command": "sh outer.sh"},
        {"command": "true", "env": {"ART": "$HARNESS_DIR/art/a-1.screen"}},
        {"command": "sh", "input": ["cat art/a-1.screen"]},
    ],
    ids=str,
)
def test_prune_keeps_a_file_that_a_case_may_read(suite, settings):
    suite.write("cases/show.sh", "cat art/a-1.screen")
    suite.write("cases/all.sh", 'cat "$(dirname "$0")"/art/*; echo $((2 * 3))')
    suite.write("cases/outer.sh", "sh $HERE/show.sh")
    for name in ("art/a-1", "gone"):
        suite.write(f"cases/{name}.screen", "")
    suite.case(**settings).harness("check", "--prune").says("1 unused golden", "deleted cases/gone.screen")
    assert suite.has("cases/art/a-1.screen")


@pytest.mark.parametrize("folder", ["reports", "fixtures", ".hidden"])
def test_prune_keeps_what_a_case_or_a_link_uses_from_a_folder_that_runs_pass_over(suite, folder):
    suite.case("", command="true").case(stem=f"{folder}/u", command="true", transcript="../a.screen")
    kept = [suite.write(f"cases/{name}.screen", "") for name in "ab"]
    (suite.root / f"cases/{folder}/link.txt").symlink_to("../b.screen")
    suite.harness("check", "--prune").says("0 unused goldens")
    assert all(path.exists() for path in kept)


def test_check_names_every_invalid_file_and_then_prunes_nothing(suite):
    suite.case("", command="true", mdoe="pty")
    suite.write("programs/unused/program.yaml", "comand: x")
    suite.write("seeds/unused.yaml", "a: b")
    suite.write("cases/gone.screen", "")
    outcome = suite.harness("check", "--prune").refuses("t.yaml:", "program.yaml:1:1", "unused.yaml:1:4", "gone.screen")
    assert suite.has("cases/gone.screen") and "t.screen" not in outcome.text


def project(**changes):
    modules = [
        {
            "name": "main.eml",
            "eml": 'import lib\nlib.twice(input("> "))^0\n',
            "python": 'import lib\nprint(lib.twice(input("> ")))\n',
        },
        {"name": "lib.eml", "eml": "def twice(s):\n    return s * 2\n", "python": "def twice(s):\n    return s * 2\n"},
    ]
    sessions = [{"name": "one", "input": "$HARNESS_SEED\n", "screen": "> $HARNESS_SEED\n$HARNESS_SEED$HARNESS_SEED\n"}]
    return json.dumps({"slug": "twice", "entry": "main.eml", "modules": modules, "sessions": sessions} | changes)


def test_import_an_eml_project(suite):
    suite.write("p.json", project().encode("utf-8-sig"))
    suite.harness("import", "p.json", "--into", "a b").says("our projection equals")
    (case,) = suite.run("a b/cases").passes().cases
    assert (case["equal"], len(case["runs"])) == (True, 3)
    suite.write("p.json", project().replace('"python": "def', "\"python\": \"open('ran', 'w')\\ndef"))
    suite.harness("import", "p.json", "--into", "a b").refuses("--force")
    suite.harness("import", "p.json", "--into", "a b", "--force").says("differs from the stored Python in lib.eml")
    assert not list(suite.root.rglob("ran"))


@pytest.mark.parametrize(
    "text",
    [
        project(slug="../up"),
        project(entry="other.eml"),
        project(slug="program"),
        project(modules=[{"name": "../../main.eml", "eml": ""}], entry="../../main.eml"),
        project(sessions=[{"name": "/tmp/x", "input": "", "screen": ""}]),
        project(sessions=[{"name": name, "input": ""} for name in "aA"]),
        project(sessions=[{"name": "a", "input": "\ud800"}]),
        project(sessions=[7]),
        "[]",
        "{",
    ],
    ids=range(10),
)
def test_a_bad_project_writes_nothing(suite, text):
    suite.write("p.json", text)
    suite.harness("import", "p.json", "--into", "target").refuses("p.json")
    assert [path.name for path in suite.root.iterdir()] == ["p.json"]


def test_import_does_not_write_through_a_link(suite):
    suite.write("p.json", project())
    suite.write("target/keep", "")
    (suite.root / "target/cases").symlink_to(suite.root)
    suite.harness("import", "p.json", "--into", "target", "--force").refuses("link")


def test_import_a_run_and_diff_folder(suite):
    suite.write("game/play.sh", "echo $BIGBOOK_SEED $BIGBOOK_LANG; cat")
    suite.write("game/seed.txt", "\ufeff7\r\n")
    suite.write("game/input.txt", "no\r\n")
    suite.write("game/expected.txt", "7 en\nno\n")
    suite.write("game/input.fr.txt", "non\n")
    suite.harness("import", "game").refuses("--command")
    suite.harness("import", "game", "--command", "sh play.sh").says("harness run cases/game.yaml::fr --update")
    assert [case["status"] for case in suite.run().cases] == ["passed", "failed"]
    suite.run("--update").passes(2)
    assert suite.text("cases/game/fr.screen") == "7 fr\nnon\n"


def test_import_pairs_of_in_and_out(suite):
    for name, text in {"short": "no newline", "long": "x\n" * 5000, "empty": ""}.items():
        suite.write(f"pairs/{name}.in", text)
        suite.write(f"pairs/{name}.out", text)
    assert suite.harness("import", "pairs", "--command", "cat").status == 0
    suite.run().passes(3)


def test_schema_and_completion(suite):
    assert "input" in json.loads(suite.harness("schema").text)["properties"]
    suite.harness("completion", "zsh").says("_HARNESS_COMPLETE")
    asked = {"_HARNESS_COMPLETE": "bash_complete", "COMP_WORDS": "harness run --upd", "COMP_CWORD": "2"}
    assert suite.harness(env=asked).text == "plain,--update\n"


def watched_round(running):
    lines = []
    while not (line := running.stdout.readline().decode()).startswith("watching"):
        assert line, lines
        lines.append(line)
    return [" ".join(line.split()[:2]) for line in lines if line.startswith(("ok", "FAIL"))]


def test_watch_keeps_no_warm_interpreter_from_an_earlier_round(suite):
    suite.write("programs/a/program.yaml", "{command: $HARNESS_PYTHON -B -m game, warm: true}")
    suite.write("programs/a/game.py", "print('hi')")
    suite.case("hi\n", stem="a", program="a")
    with suite.start("run", "--watch") as running:
        try:
            assert watched_round(running) == ["ok cases/a.yaml"]
            suite.write("programs/a/game/__init__.py", "print('a package comes first')")
            assert watched_round(running) == ["FAIL cases/a.yaml"]
        finally:
            running.terminate()


def test_watch_reruns_what_a_change_touches(suite):
    for name in "ab":
        suite.write(f"programs/{name}/program.yaml", "{command: sh play.sh, shared: .}")
        suite.write(f"programs/{name}/play.sh", "date +%N > log; echo hi")
        suite.case("hi\n", stem=name, program=name)
    suite.write("elsewhere/data", "")

    with suite.start("run", "--watch") as running:
        try:
            assert watched_round(running) == watched_round(running) == ["ok cases/a.yaml", "ok cases/b.yaml"]
            suite.write("programs/b/play.sh", "echo ho")
            assert watched_round(running) == ["FAIL cases/b.yaml"]
            suite.write("cases/b.screen", "ho\n")
            assert watched_round(running) == ["ok cases/b.yaml"]
            suite.case("", stem="c", command="true")
            assert watched_round(running) == ["ok cases/c.yaml"]
            (suite.root / "elsewhere").rename(suite.root / "programs/a/moved")
            assert watched_round(running) == ["ok cases/a.yaml"]
        finally:
            # As when Ctrl-C ends the reader of a pipe too.
            running.stdout.close()
            running.terminate()
    assert running.returncode == 130


def test_prune_keeps_a_name_with_an_escaped_space(suite):
    suite.write("cases/my art.screen", "")
    suite.case(command=sh(r"cat my\ art.screen")).harness("check").says("0 unused goldens")
