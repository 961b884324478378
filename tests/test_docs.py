"""The docs are true: the tutorial runs as printed, the recipes are the real files, and links lead somewhere."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import PROJECT, environment, needs

DOCS = PROJECT / "docs"
PAGES = [PROJECT / "README.md", *sorted(DOCS.glob("*.md")), *sorted(PROJECT.glob("programs/**/README.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_the_tutorial(tmp_path):
    env = environment(PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    exchanges = re.split(r"^\$ ", "".join(blocks(DOCS / "tutorial.md", "console")), flags=re.MULTILINE)[1:]
    assert len(exchanges) > 5
    for exchange in exchanges:
        command, _, expected = exchange.partition("\n")
        done = subprocess.run(f"({command}) 2>&1", shell=True, cwd=tmp_path, env=env, capture_output=True, text=True)
        # A busy machine gets lines of progress.
        said = re.sub(r"(?m)^[a-z ]+: [\d,]+ sessions? in \d+ s\n", "", done.stdout)
        assert re.sub(r"in \d+\.\d s", "in 0.1 s", said) == expected, command


def test_the_recipes_are_the_real_files():
    assert sorted(blocks(DOCS / "recipes.md", "yaml")) == sorted(
        path.read_text() for path in DOCS.glob("recipes/*.yaml")
    )


@pytest.mark.parametrize(("language", "file"), [("c", "roll.c"), ("java", "Roll.java")])
def test_the_lines_that_join_the_common_stream_are_those_of_the_recipe(language, file):
    (shown,) = blocks(DOCS / "ports.md", language)
    assert " ".join(shown.split()) in " ".join((DOCS / "recipes/fixtures" / file).read_text().split())


@needs("actionlint")
def test_the_github_recipe_is_a_valid_workflow():
    done = subprocess.run(["actionlint", "-"], input=blocks(DOCS / "ci.md", "yaml")[0], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(("recipe", "on_github"), [(0, "true"), (1, "false")], ids=["github", "gitlab"])
def test_a_ci_recipes_commands_merge_the_shards_and_annotate_once(suite, recipe, on_github):
    run, report = re.findall(r"(?m)- (?:run: )?((?:\S+=\S+ )?harness .*)", blocks(DOCS / "ci.md", "yaml")[recipe])
    shard = run.replace("${{ matrix.shard }}", "$CI_NODE_INDEX")
    script = f"CI_NODE_TOTAL=3; for CI_NODE_INDEX in 1 2 3; do {shard}; done; {report}"
    suite.case("1\n", stem="good", command="echo 1").case("1\n", stem="bad", command="echo 2")
    env = {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]), "GITHUB_ACTIONS": on_github}
    done = subprocess.run(script, shell=True, cwd=suite.root, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("::error")) == (1, int(on_github == "true"))
    assert "Transcripts failed: 1 passed, 1 failed" in suite.text("reports/index.html")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
