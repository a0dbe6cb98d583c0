"""The defaults that suit a recipe's environment. Those of an algorithm are on its settings class."""

from collections.abc import Iterator

from playcall.games import is_atari
from playcall_trainer.networks.encoders import has_channels_last, is_image, is_large_image
from playcall_trainer.recipe.schema import Document, Recipe
from playcall_trainer.recipe.spaces import game_spaces

# With a higher rate and no entropy bonus, some seeds settled early on a poor policy.
_SHORT_ROUNDS = {"epochs": 4, "learning_rate": {"start": 1.5e-3}, "entropy_weight": {"start": 0.01}}
_SHORT_ROUNDS_ON_IMAGES = {"learning_rate": {"start": 2.5e-3}}
_OWN_NETWORK_KEYS = ("encoder", "encoders", "units", "memory", "head_units")


def outline_of(document: Document) -> Document:
    """The document without the keys that may need a default beside them, so that it is valid with none."""
    agent, network = document.get("agent", {}), document.get("network")
    kind = agent.get("kind", "ppo") if isinstance(agent, dict) else agent
    if ":" in str(kind):
        return document  # A user's own algorithm may require keys, or a certain network.
    layout = {"image_layout": network.get("image_layout")} if isinstance(network, dict) else {}
    return document | {"agent": {"kind": kind}, "network": layout}


def default_document(outline: Recipe, stated: Document, version: int) -> Document:
    """The defaults of a format `version` for the recipe `stated`, whose source and algorithm `outline` names."""
    spaces = game_spaces(outline)
    shapes = [space.shape for space in spaces.for_serving().observations if not space.count]
    layout = outline.network.image_layout or "auto"
    images = any(is_image(shape, layout) for shape in shapes)
    network: Document = {"activation": outline.agent.default_activation}
    agent = outline.agent.defaults_for(images=images)
    document: Document = {"network": network, "agent": agent}
    if "shared_trunk" in type(outline.agent).model_fields and spaces.for_serving().critic_only:
        agent["shared_trunk"] = False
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
    large_images = any(is_large_image(shape, layout) for shape in shapes)
    discrete = all(space.discrete for space in spaces.actions)
    if version >= 3 and discrete and not large_images and _suits_short_rounds(outline, stated):
        copies, rollout = _short_round(outline, stated)
        document["game"] = {"copies": copies}
        agent |= {"rollout": rollout} | (_SHORT_ROUNDS_ON_IMAGES if images else _SHORT_ROUNDS)
    return document


def _suits_short_rounds(outline: Recipe, stated: Document) -> bool:
    """Short rounds and a high learning rate were measured only for PPO on the default networks, from fresh weights."""
    network = stated.get("network")
    own_network = isinstance(network, dict) and any(network.get(key) for key in _OWN_NETWORK_KEYS)
    local = bool(outline.game and not outline.multi_agent and not is_atari(outline.game.id))
    return outline.agent.kind == "ppo" and local and not own_network and not outline.start_from


def _short_round(outline: Recipe, stated: Document) -> tuple[int, int]:
    """The copies and the rollout of a round of about 512 steps. A recipe that sets its rollout gets no more copies."""
    assert outline.game
    agent = stated.get("agent")
    keeps_copies = "copies" in outline.game.model_fields_set or (isinstance(agent, dict) and "rollout" in agent)
    copies = outline.game.copies if keeps_copies else 16
    return copies, min(max(512 // copies, 32), 128)


def lacking_one(defaults: Document) -> Iterator[Document]:
    """The defaults without each key of the algorithm and the network in turn."""
    for section in ("agent", "network"):
        for dropped in defaults[section]:
            yield defaults | {section: {key: value for key, value in defaults[section].items() if key != dropped}}
