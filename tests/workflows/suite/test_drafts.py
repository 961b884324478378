"""`run` and `check` mention the drafts that `record` left."""

import pytest


@pytest.mark.parametrize("command", ["run", "check"])
def test_a_draft_is_mentioned_and_fails_nothing(suite, command):
    suite.case("", command="true")
    for name in "t.yaml.draft", "deep/u.yaml.draft1", "notes.draft":
        suite.write(f"cases/{name}", "command: [")
    call = suite.harness(command).says("cases/t.yaml.draft is a draft", "move it to cases/deep/u.yaml,")
    assert call.status == 0 and "notes" not in call.text
    assert "u.yaml" not in suite.harness(command, "cases/t.yaml").says("t.yaml.draft").text


def test_a_draft_is_mentioned_where_it_is_all_there_is(suite):
    suite.write("cases/t.yaml.draft", "command: x")
    suite.run().refuses("t.yaml.draft is a draft", "no cases found")
