"""The keys of a recipe that a Godot RL Agents game decides: its copies and its policies."""

import math

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games.adapters.godot.launching import EDITOR, Launch
from playcall.games.adapters.godot.world import policy_names, roles_of
from playcall_trainer.recipe.schema import Document, Recipe


def keys_of_godot_game(outline: Recipe) -> Document:
    """Starts the game to ask it. The run stores these keys, so that reading its recipe later starts nothing."""
    assert outline.game
    game, given = outline.game, outline.game.model_fields_set
    if outline.self_play or outline.curriculum or outline.agent.makes_its_own_games:
        key = '"self_play"' if outline.self_play else '"curriculum"' if outline.curriculum else outline.agent.kind
        raise BadInput(f"a Godot RL Agents game resets its own agents, so it cannot go with {key}")
    keys: Document = {}
    if game.id == EDITOR:
        if game.processes > 1 or (outline.evaluation.episodes and "episodes" in outline.evaluation.model_fields_set):
            raise BadInput('the editor runs one game, so it takes neither "game.processes" nor "evaluation.episodes"')
        keys["evaluation"] = {"episodes": 0}
    timeout = game.timeout if "timeout" in given else Launch.of(GameSpec(game.id)).timeout
    spec = game.model_copy(update={"timeout": timeout}).spec
    agents, names = len(roles_of(spec, afresh=True)), policy_names(spec)
    policies = dict(game.policies) or ({name: (f"{name} *",) for name in names} if len(names) > 1 else {})
    each = max(agents // max(len(policies), 1), 1)
    asked = "copies" in given and "processes" not in given and game.id != EDITOR
    processes = math.ceil(game.copies / each) if asked else game.processes
    patterns = {name: list(own) for name, own in policies.items()}
    return keys | {
        "game": {"timeout": timeout, "copies": each * processes, "processes": processes, "policies": patterns}
    }
