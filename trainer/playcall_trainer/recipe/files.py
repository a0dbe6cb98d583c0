"""Reads recipe files and `--set` overrides, and explains validation errors."""

import re
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from playcall.errors import BadInput
from playcall.formats.text import decode, printable
from playcall.games import is_godot
from playcall_trainer.recipe.defaults import default_document, lacking_one, outline_of
from playcall_trainer.recipe.godot import keys_of_godot_game
from playcall_trainer.recipe.limits import MAX_BYTES, MAX_DEPTH, check_size, too_deep
from playcall_trainer.recipe.migrations import migrated
from playcall_trainer.recipe.schema import Document, Recipe
from playcall_trainer.recipe.suggestions import suggest

_BUNDLED = Path(__file__).parent.parent / "recipes"
_SHORTHANDS = {"game": "id", "episodes": "path", "imitate": "from"}


class _Loader(yaml.SafeLoader):
    """YAML 1.1, but `3e-4` is a number, a date is text, and a key given twice is an error."""

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> str:
        # JSON writes an emoji as two escapes, which YAML would leave as two halves of a character.
        return str(super().construct_scalar(node)).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f'the key "{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: str(node.value))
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
    with path.open("rb") as file:
        contents = file.read(MAX_BYTES + 1)
    if len(contents) > MAX_BYTES:
        raise BadInput(f"{path.name} is larger than the limit of {MAX_BYTES:,} bytes for a recipe")
    document = _parse(decode(contents), path.name)
    if not isinstance(document, dict):
        raise BadInput(f'{path.name}: a recipe is a mapping of keys such as "game" and "agent"')
    return document


def load_recipe(name_or_path: str, assignments: Iterable[str] = ()) -> Recipe:
    """A bundled recipe or a file, with any `KEY=VALUE` changes, and with its defaults filled in."""
    path = find_recipe(name_or_path)
    return resolve_recipe(assigned(read_document(path), assignments), path.name)


def stored_recipe(path: Path) -> Recipe:
    """A run's config.yaml. It states every key, so no environment is made to choose defaults."""
    return parse_recipe(read_document(path), path.name)


def resolve_recipe(document: Document, source: str, published_as: str | None = None) -> Recipe:
    """Fills in what `document` leaves out with the defaults that suit its environment and its algorithm.

    `source` names the document in errors. A run that follows recordings takes those of the policy `published_as`.
    """

    def parsed(candidate: Document) -> Recipe:
        recipe = parse_recipe(candidate, source)
        if published_as:
            recipe.follow_recordings_of(published_as)
        return recipe

    check_size(document, source)
    document, defaults_version = migrated(document, source)
    if defaults_version == 1:
        return parsed(document)
    outline = parsed(outline_of(document))
    if outline.game and is_godot(outline.game.id):
        document = overlaid(document, keys_of_godot_game(outline))
        outline = parsed(outline_of(document))
    defaults = default_document(outline, document, defaults_version)
    try:
        return parsed(overlaid(defaults, document))
    except BadInput:
        # A default gives way if it conflicts with a key that the user set.
        for fewer in lacking_one(defaults):
            with suppress(BadInput):
                return parsed(overlaid(fewer, document))
        raise


def with_keys_of_run(document: Document, source: str, stored: Recipe) -> Document:
    """`document` with each key that it leaves out taken from the run that it resumes, since defaults can change."""
    check_size(document, source)
    document = migrated(document, source).document
    begun = _without_other_kinds(stored.model_dump(mode="json"), document)
    for key in {"spaces", "policies"} & document.keys():
        del begun[key]  # A member that is left out is a change of the spaces.
    return overlaid(begun, document)


def _without_other_kinds(base: Document, document: Any) -> Document:
    """`base` without each section that `document` gives another `kind`, which would not know its keys."""
    stated = {"kind": document} if isinstance(document, str) else document if isinstance(document, dict) else {}
    if "kind" in base and stated.get("kind", base["kind"]) != base["kind"]:
        return {}
    return {
        key: _without_other_kinds(value, stated.get(key)) if isinstance(value, dict) else value
        for key, value in base.items()
    }


def parse_recipe(document: Document, source: str, assignments: Iterable[str] = ()) -> Recipe:
    """Migrates and validates a document that is complete, such as a stored one. `resolve_recipe` completes one."""
    document = assigned(document, assignments)
    check_size(document, source)
    document = migrated(document, source).document
    try:
        return Recipe.model_validate(document)
    except ValidationError as error:
        raise BadInput(printable(f"{source}: {_explain(error.errors()[0], document)}")) from None


def parse_assignments(assignments: Iterable[str]) -> Document:
    """From `KEY=VALUE`, with a dotted key and a YAML value, to the changes that `overridden` takes."""
    changes: Document = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not (key.strip() and equals):
            raise BadInput(f'--set takes KEY=VALUE, not "{assignment}"')
        changes.pop(key.strip(), None)  # A repeated key must come after the changes in between.
        changes[key.strip()] = _parse(value, f"--set {key}")
    return changes


def overridden(document: Document, changes: Document) -> Document:
    for key, value in changes.items():
        if key.count(".") >= MAX_DEPTH:
            raise too_deep("a key of --set")
        document = _assigned(document, key.split("."), value)
    return document


def assigned(document: Document, assignments: Iterable[str]) -> Document:
    return overridden(document, parse_assignments(assignments))


def overlaid(base: Document, document: Document) -> Document:
    """`base` with each key that `document` states, as if each had been given with --set."""
    merged = dict(base)
    for key, value in document.items():
        under = base.get(key)
        if key in ("agent", *_SHORTHANDS) and isinstance(value, str) and isinstance(under, dict):
            value = _longhand(key, value)
        if isinstance(value, dict) and isinstance(under, str | int | float):
            under = _longhand(key, under)
        merged[key] = overlaid(under, value) if isinstance(value, dict) and isinstance(under, dict) else value
    return merged


def differences(old: Any, new: Any, key: str = "") -> Iterator[tuple[str, Any, Any]]:
    """The dotted keys at which two documents differ, with both values."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from differences(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    elif old != new:
        yield key, old, new


def recipe_text(recipe: Recipe) -> str:
    """The whole recipe, defaults included, so that it means the same when a default changes."""
    return yaml.safe_dump(recipe.model_dump(mode="json"), sort_keys=False, allow_unicode=True)


def _parse(text: str, source: str) -> Any:
    # JSON is YAML too, except that editors may indent it with tabs.
    if text.lstrip().startswith("{"):
        text = text.replace("\t", " ")
    try:
        loader = _Loader(text.replace("\N{NO-BREAK SPACE}", " "))
        # The size is checked before the values are built, because merged aliases can double at each level.
        check_size(node := loader.get_single_node(), source)
        check_size(document := node and loader.construct_document(node), source)
        return document
    except RecursionError:
        raise too_deep(source) from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{source}{line}: {error.problem}") from None
    except (yaml.YAMLError, ValueError, LookupError, OverflowError) as error:  # A tag such as !!bool raises any.
        raise BadInput(f"{source} is not YAML: {str(error).splitlines()[0]}") from None


def _assigned(node: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    key, *rest = keys
    if isinstance(node, list):
        if key not in map(str, range(len(node))):
            raise BadInput(f'--set: "{key}" is not a position in a list of {len(node)}')
        return [_assigned(item, rest, value) if at == int(key) else item for at, item in enumerate(node)]
    node = node if isinstance(node, dict) else {}
    inner = node.get(key)
    if rest and isinstance(inner, str | int | float):
        inner = _longhand(key, inner)
    return node | {key: _assigned(inner, rest, value)}


def _longhand(key: str, shorthand: str | float) -> Document:
    """What a bare value stands for, so that setting a key beneath it does not lose it."""
    if isinstance(shorthand, bool):
        return {}
    return {_SHORTHANDS.get(key, "kind" if isinstance(shorthand, str) else "start"): shorthand}


def _explain(error: ErrorDetails, document: Document) -> str:
    facts, given = error.get("ctx", {}), reprlib.repr(error["input"])
    path = _keys_typed(error["loc"], document)

    def quoted(*more: object) -> str:
        return '"' + ".".join(map(str, [*path, *more])) + '"'

    match error["type"]:
        case "unknown_key":
            meant = suggest(facts["key"], list(map(str, path)), facts["known"].split(", "))
            hint = f'did you mean "{meant}"?' if meant else f"the keys are {facts['known']}"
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
            return f"{quoted()} is {given}, but should be a mapping of keys to values"
        case "too_long":
            return f"{quoted()} is longer than the limit of {facts['max_length']} items"
        case "tuple_type":
            return f"{quoted()} is {given}, but should be a list"
    return f"{quoted()} is {given}, but {error['msg'].removeprefix('Input ')}"


def _keys_typed(location: tuple[int | str, ...], node: Any) -> list[int | str]:
    """Pydantic's location without the steps that it adds for unions and shorthands."""
    path = []
    for step in location:
        if (isinstance(node, dict) and step in node) or (isinstance(node, list) and isinstance(step, int)):
            path.append(step)
            node = node[step]  # type: ignore[index]
    return path
