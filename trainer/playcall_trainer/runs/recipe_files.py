"""Reads recipe files and `--set` overrides, and explains validation errors."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from playcall.errors import BadInput
from playcall.formats.text import decode
from playcall_trainer.runs.recipe import Recipe

Document = dict[str, Any]
_BUNDLED = Path(__file__).parent.parent / "recipes"


class _Loader(yaml.SafeLoader):
    """YAML 1.1, but `3e-4` is a number, and a key given twice is an error."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f'the key "{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?(\d[\d_]*\.?\d*|\.\d+)[eE][-+]?\d+$"), list("-+.0123456789")
)


def bundled_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUNDLED.glob("*.yaml"))}


def find_recipe(name_or_path: str) -> Path:
    bundled = bundled_recipes()
    if Path(name_or_path).is_file():
        return Path(name_or_path)
    if name_or_path in bundled:
        return bundled[name_or_path]
    nearest = get_close_matches(name_or_path, bundled, n=1)
    hint = f'did you mean "{nearest[0]}"?' if nearest else "`trainer recipes` lists them"
    raise BadInput(f'"{name_or_path}" is neither a file nor a bundled recipe; {hint}')


def read_document(path: Path) -> Document:
    document = _parse(decode(path.read_bytes()), path.name)
    if not isinstance(document, dict):
        raise BadInput(f'{path.name}: a recipe is a mapping of keys such as "game" and "agent"')
    return document


def load_recipe(name_or_path: str, assignments: Iterable[str] = ()) -> Recipe:
    path = find_recipe(name_or_path)
    return parse_recipe(read_document(path), path.name, assignments)


def assigned(document: Document, assignments: Iterable[str]) -> Document:
    """`assignments` are `KEY=VALUE`, with a dotted key and a YAML value."""
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not (key.strip() and equals):
            raise BadInput(f'--set takes KEY=VALUE, not "{assignment}"')
        document = _assigned(document, key.strip().split("."), _parse(value, f"--set {key}"))
    return document


def parse_recipe(document: Document, source: str, assignments: Iterable[str] = ()) -> Recipe:
    document = assigned(document, assignments)
    try:
        return Recipe.model_validate(document)
    except ValidationError as error:
        raise BadInput(f"{source}: {_explain(error.errors()[0], document)}") from None


def recipe_text(recipe: Recipe) -> str:
    """The whole recipe, defaults included, so that it means the same when a default changes."""
    return yaml.safe_dump(recipe.model_dump(mode="json"), sort_keys=False, allow_unicode=True)


def _parse(text: str, source: str) -> Any:
    # JSON is YAML too, except that editors may indent it with tabs.
    if text.lstrip().startswith("{"):
        text = text.replace("\t", " ")
    try:
        return yaml.load(text.replace("\N{NO-BREAK SPACE}", " "), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{source}{line}: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(f"{source} is not YAML: {str(error).splitlines()[0]}") from None


def _assigned(node: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    key, *rest = keys
    if isinstance(node, list):
        if not (key.isdigit() and int(key) < len(node)):
            raise BadInput(f'--set: "{key}" is not a position in a list of {len(node)}')
        return [_assigned(item, rest, value) if at == int(key) else item for at, item in enumerate(node)]
    node = node if isinstance(node, dict) else {}
    inner = node.get(key)
    if rest and isinstance(inner, str | int | float):
        inner = _longhand(key, inner)
    return node | {key: _assigned(inner, rest, value)}


def _longhand(key: str, shorthand: str | float) -> Document:
    """What a bare value stands for, so that setting a key beneath it does not lose it."""
    return {{"game": "id", "episodes": "path"}.get(key, "kind" if isinstance(shorthand, str) else "start"): shorthand}


def _explain(error: ErrorDetails, document: Document) -> str:
    facts = error.get("ctx", {})
    path = _keys_typed(error["loc"], document)

    def quoted(*more: object) -> str:
        return '"' + ".".join(map(str, [*path, *more])) + '"'

    match error["type"]:
        case "unknown_key":
            hint = f"did you mean {quoted(facts['nearest'])}?" if facts["nearest"] else f"the keys are {facts['known']}"
            return f"unknown key {quoted(facts['key'])}; {hint}"
        case "missing":
            return f"{quoted(error['loc'][-1])} is missing"
        case "union_tag_not_found":
            return f"{quoted('kind')} is missing"
        case "union_tag_invalid":
            return f"{quoted('kind')} is {facts['tag']!r}, but should be one of {facts['expected_tags']}"
        case "value_error":
            return f"in {quoted()}, {facts['error']}" if path else str(facts["error"])
        case "model_type" | "model_attributes_type":
            return f"{quoted()} is {error['input']!r}, but should be a mapping of keys to values"
        case "tuple_type":
            return f"{quoted()} is {error['input']!r}, but should be a list"
    return f"{quoted()} is {error['input']!r}, but {error['msg'].removeprefix('Input ')}"


def _keys_typed(location: tuple[int | str, ...], node: Any) -> list[int | str]:
    """Pydantic's location without the steps that it adds for unions and shorthands."""
    path = []
    for step in location:
        if (isinstance(node, dict) and step in node) or (isinstance(node, list) and isinstance(step, int)):
            path.append(step)
            node = node[step]  # type: ignore[index]
    return path
