"""Describes the public surface of whichever Playcall is imported. stored/surface.json is the first release's."""

import dataclasses
import inspect
import pkgutil
import typing
import urllib.request

import gymnasium
import typer
import yaml
from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel

import playcall.games
from playcall_trainer.recipe.schema import Recipe

COMMANDS = {"playcall": "playcall.cli", "playcall-server": "playcall_server.cli", "trainer": "playcall_trainer.cli"}


def python_name(dotted):
    """A function's parameters, or an exception's bases. Anything else only has to exist."""
    parent, _, name = dotted.rpartition(".")
    owner = pkgutil.resolve_name(parent)
    if dataclasses.is_dataclass(owner) and name in {field.name for field in dataclasses.fields(owner)}:
        return None
    found = pkgutil.resolve_name(dotted)
    if name == "__init__" or inspect.isroutine(found):
        return parameters(found)
    if inspect.isclass(found) and issubclass(found, Exception):
        return " ".join(base.__name__ for base in found.__mro__[1:])
    return None


def parameters(function):
    """Those that may be passed by position, in order, and the default of each that has one."""
    named = [
        each
        for each in inspect.signature(function).parameters.values()
        if each.name != "self" and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    return {
        "positional": [each.name for each in named if each.kind != each.KEYWORD_ONLY],
        "defaults": {each.name: repr(each.default) for each in named if each.default is not each.empty},
        "required": [each.name for each in named if each.default is each.empty],
    }


def game_options():
    ids = (game for game in gymnasium.registry if game.startswith("playcall/"))
    return {game: parameters(pkgutil.resolve_name(gymnasium.spec(game).entry_point))["defaults"] for game in ids}


def flags():
    """For each command, each flag's default and environment variable."""
    found = {}
    for program, module in COMMANDS.items():
        root = typer.main.get_command(pkgutil.resolve_name(f"{module}:app"))
        for name, command in getattr(root, "commands", {"": root}).items():
            prefix = command.context_settings.get("auto_envvar_prefix")
            found[f"{program} {name}".strip()] = {
                flag: [str(each.default), each.envvar or (prefix and f"{prefix}_{each.name.upper()}")]
                for each in command.params
                for flag in (*each.opts, *each.secondary_opts)
                if flag.startswith("-") or each.envvar
            }
    return found


def recipe_keys(model=Recipe, path="recipe"):
    """For each part of a recipe, such as `recipe.agent[ppo]`, its keys and those defaults that are plain values."""
    keys = {}
    found = {path: keys}
    for key, field in model.model_fields.items():
        keys[key] = field.default if isinstance(field.default, str | int | float) else None
        for part in _models(field.annotation):
            kind = part.model_fields.get("kind")
            one_kind = kind and len(typing.get_args(kind.annotation)) == 1
            found |= recipe_keys(part, f"{path}.{key}[{kind.default}]" if one_kind else f"{path}.{key}")
    return found


def _models(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in typing.get_args(annotation) for model in _models(argument)]


def chart_values(chart):
    def leaves(path, value):
        if isinstance(value, dict) and value:
            return {leaf: end for key in value for leaf, end in leaves(f"{path}.{key}", value[key]).items()}
        return {path[1:]: value}

    return leaves("", yaml.safe_load((chart / "values.yaml").read_text()))


def metrics(server):
    """Each family's type and label names, after one whole episode on a server that records."""
    with playcall.connect(server.address) as client:
        agent = client.agent("cartpole-memory")
        agent.step([0, 0, 0, 0])
        agent.close(1, episode_end=True)
    with urllib.request.urlopen(f"http://{server.metrics_address}/metrics") as page:
        families = text_string_to_metric_families(page.read().decode())
    return {
        family.name: [family.type, *sorted({label for sample in family.samples for label in sample.labels})]
        for family in families
        if family.name.startswith("playcall_") and not family.name.endswith("_created")
    }
