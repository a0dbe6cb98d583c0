"""Default settings that suit a game's observations."""

from playcall.errors import BadInput
from playcall.games import is_atari, is_multi_agent
from playcall_trainer.agents.shared.off_policy import OffPolicySettings
from playcall_trainer.console import warn
from playcall_trainer.networks.encoders import has_channels_last, is_image
from playcall_trainer.recipe.files import Document, differences, overlaid, parse_recipe
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.sources import game_spaces

_ON_POLICY: Document = {"learning_rate": {"start": 1e-3}, "rewards": {"normalise": True}}
_Q_LEARNING: Document = {"double": True, "n_step": 3}
_FOR_VECTORS: dict[str, Document] = {
    "ppo": _ON_POLICY,
    "a2c": _ON_POLICY,
    "a2c_q": _ON_POLICY,
    "a3c": _ON_POLICY,
    "reinforce": {"centre_returns": True},
    "sarsa": _ON_POLICY | {"n_step": 4},
    "dqn": _Q_LEARNING,
    "hierarchical": _Q_LEARNING | {"replay": {"batch": 32, "sequence_length": 4}},
    "multitask_dqn": _Q_LEARNING | {"replay": {"batch": 32, "sequence_length": 4}},
}
_SHARED: Document = {"learning_rate": {"start": 5e-4}, "shared_trunk": True, "entropy_weight": 0.01}
_FOR_PIXELS: dict[str, Document] = {
    "ppo": _SHARED | {"epochs": 3},
    "a2c": _SHARED,
    "a2c_q": _SHARED,
    "a3c": _SHARED,
    "dqn": {"learning_rate": 2e-4, "updates": 4, "replay": {"batch": 64}},
    "hierarchical": {"learning_rate": 2e-4, "updates": 2},
    "nec": {"learning_rate": 1e-4},
    "bc": {"learning_rate": {"start": 5e-4}},
}
# A rating needs far more games than a mean return does.
_FOR_SELF_PLAY: Document = {"evaluation": {"episodes": 200}}


def with_defaults(document: Document, source: str) -> Document:
    """Fills in what `document` leaves out with the defaults that suit its game and its kind of agent."""
    agent = document.get("agent", {})
    bare: Document = {key: document[key] for key in ("game", "episodes", "spaces") if key in document}
    kind = agent.get("kind", "ppo") if isinstance(agent, dict) else agent
    # A user's own agent may have keys that it cannot do without.
    bare["agent"] = agent if ":" in str(kind) else {"kind": kind}
    if isinstance(network := document.get("network"), dict) and "image_layout" in network:
        bare["network"] = {"image_layout": network["image_layout"]}
    defaults = default_document(parse_recipe(bare, source))
    if document.get("self_play") not in (None, False):
        defaults = overlaid(defaults, _FOR_SELF_PLAY)
    return overlaid(defaults, document)


def as_its_version_means(document: Document, source: str) -> Document:
    """A recipe for remote or multi-agent games had no meaning in version 1, so it always takes the defaults."""
    game = document.get("game")
    multi_agent = is_multi_agent(str(game.get("id") if isinstance(game, dict) else game))
    is_new = multi_agent or (document.get("spaces") and not document.get("episodes"))
    return with_defaults(document, source) if is_new or document.get("format_version") in (2, "2") else document


def warn_if_version_2_differs(recipe: Recipe, document: Document, source: str) -> None:
    try:
        other = parse_recipe(with_defaults(document, source), source)
    except BadInput:
        return  # Either the run is about to report this, or version 2 is no alternative.
    if keys := [key for key, _, _ in differences(recipe.model_dump(), other.model_dump())]:
        warn(
            f'{source} is a version 1 recipe; "format_version: 2" would choose defaults that suit the game for '
            + ", ".join(keys)
        )


def default_document(bare: Recipe) -> Document:
    """For the game or the episodes, and the kind of agent, that `bare` names."""
    agent, spaces = bare.agent.built_in_kind(), game_spaces(bare)
    shapes = [space.shape for space in spaces.observations]
    pixels = any(is_image(shape, bare.network.image_layout or "auto") for shape in shapes)
    document: Document = {
        "network": {"activation": "relu" if pixels or isinstance(bare.agent, OffPolicySettings) else "tanh"},
        "agent": {"kind": bare.agent.kind} | _FOR_VECTORS.get(agent, {}),
    }
    # Only where it matters, so that a run which the first release began with --game still resumes.
    if any(has_channels_last(shape, "auto") != has_channels_last(shape, None) for shape in shapes):
        document["network"]["image_layout"] = "auto"
    if pixels:
        document["network"]["units"] = [256]
        document["agent"] |= _FOR_PIXELS.get(agent, {})
    if spaces.game and is_atari(spaces.game.id):
        document["steps"] = 5_000_000
        document["network"]["frames"] = 4
        document["agent"]["rewards"] = {"clip": 1}
        # A greedy policy can wait for ever in a game that starts only on FIRE.
        document["sample"] = True
    return document
