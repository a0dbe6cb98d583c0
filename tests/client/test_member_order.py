"""Versions that list the same members in another order are one policy."""

import playcall

SEEN = {"coin": [0.0, 1.0], "mine": [5.0, 4.0, 3.0]}


def test_games_get_the_same_answers_from_both_orders(any_client):
    seen = {name: [values] * 16 for name, values in SEEN.items()}
    mixed = any_client.agents("npc", 16, seed=0).step(seen, outputs=["logits"])
    assert set(mixed.version) == {1, 2}
    for decision in (mixed, any_client.act("npc@2", seen, outputs=["logits"])):
        assert [(name, set(array)) for name, array in decision.action.items()] == [("take", {1}), ("avoid", {0})]
        assert decision.outputs["logits"].tolist() == [SEEN["coin"] + SEEN["mine"]] * 16
    assert any_client.describe("npc@2").spec.actions == any_client.describe("npc@1").spec.actions


def test_the_log_says_how_a_skipped_version_differs(server):
    with playcall.connect(server.address) as client:
        assert client.describe("wider").version == 1
    assert 'differ from those of policy "wider@1": observation "mine" has shape [4], not [3]' in server.log()
