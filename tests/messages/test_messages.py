"""The harness's main messages are goldens. To accept a new wording, run `harness run tests/messages --update`."""

from pathlib import Path

from support import linux_only

HERE = Path(__file__).parent


@linux_only
def test_the_messages_match_their_goldens(suite):
    suite.run(HERE).passes(len(list(HERE.glob("*/*.screen"))))
