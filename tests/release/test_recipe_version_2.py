"""What a version 2 recipe leaves out is part of its format. The file in stored/ is never regenerated."""

from pathlib import Path

from playcall_trainer.recipe.defaults import as_its_version_means
from playcall_trainer.recipe.files import parse_recipe, read_document


def test_a_version_2_recipe_keeps_its_meaning():
    document = read_document(Path(__file__).parent / "stored/recipe-version-2.yaml")
    recipe = parse_recipe(as_its_version_means(document, "stored"), "stored")
    network, agent = recipe.network, recipe.agent
    assert (network.activation, network.units, network.encoder.options) == ("relu", (256,), {"width": 32})
    assert (agent.epochs, agent.shared_trunk, agent.rewards.normalise, agent.target_kl) == (3, True, True, 0.02)
    assert (agent.learning_rate.kind, agent.learning_rate.start, agent.entropy_weight.start) == ("linear", 5e-4, 0.01)
    assert recipe.game.spec.to_proto().options == (
        '{"playcall.wrappers": [{"id": "gymnasium.wrappers:RecordEpisodeStatistics", "options": {}}, '
        '{"id": "gymnasium.wrappers:TimeLimit", "options": {"max_episode_steps": 20}}]}'
    )
