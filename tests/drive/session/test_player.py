"""The player, on made-up parts."""

from unittest.mock import Mock

import pytest

from harness.drive.session.player import Player, Script
from harness.model.steps import Step


@pytest.mark.parametrize("need", ["reader", "nothing"])
def test_an_unknown_action_is_not_ignored(need):
    step = Mock(Step, need=need, times=1, action=lambda _: "juggling")
    player = Player(Mock(steps=[step]), Script([step], Mock()), Mock(was_early=None))
    with pytest.raises(AssertionError, match="juggling"):
        player.play()
