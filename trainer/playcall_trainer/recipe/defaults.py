"""The defaults that suit a recipe's environment. Those of an algorithm are on its settings class."""

from collections.abc import Iterator

from playcall.games import is_atari
from playcall_trainer.networks.encoders import has_channels_last, is_image
from playcall_trainer.recipe.schema import Document, Recipe
from playcall_trainer.recipe.spaces import game_spaces


def outline_of(document: Document) -> Document:
    """The document without the keys that may need a default beside them, so that it is valid with none."""
    agent, network = document.get("agent", {}), document.get("network")
    kind = agent.get("kind", "ppo") if isinstance(agent, dict) else agent
    if ":" in str(kind):
        return document  # A user's own algorithm may require keys, or a certain network.
    layout = {"image_layout": network.get("image_layout")} if isinstance(network, dict) else {}
    return document | {"agent": {"kind": kind}, "network": layout}


def default_document(outline: Recipe) -> Document:
    """The defaults for the environment or recordings, and the algorithm, that `outline` names."""
    spaces = game_spaces(outline)
    shapes = [space.shape for space in spaces.observations]
    images = any(is_image(shape, outline.network.image_layout or "auto") for shape in shapes)
    network: Document = {"activation": outline.agent.default_activation}
    agent = outline.agent.defaults_for(images=images)
    document: Document = {"network": network, "agent": agent}
    if images:
        network |= {"activation": "relu", "units": [256]}
    # The layout is stated only where it matters, since a stored run that left it unset must still match its recipe.
    if any(has_channels_last(shape, "auto") != has_channels_last(shape, None) for shape in shapes):
        network["image_layout"] = "auto"
    if spaces.game and is_atari(spaces.game.id):
        network["frames"] = 4
        agent["rewards"] = {"clip": 1}
        # Sampling is needed because a greedy policy can wait for ever in a game that starts only on FIRE.
        document |= {"steps": 5_000_000, "sample": True}
    if outline.self_play:
        # A rating needs far more episodes than a mean return does.
        document["evaluation"] = {"episodes": 200}
    return document


def lacking_one(defaults: Document) -> Iterator[Document]:
    """The defaults without each key of the algorithm and the network in turn."""
    for section in ("agent", "network"):
        for dropped in defaults[section]:
            yield defaults | {section: {key: value for key, value in defaults[section].items() if key != dropped}}
