"""The reference pages agree with the code on recipe keys, metrics and public names."""

import pkgutil
import re
import typing
import urllib.request
from itertools import product
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel

import playcall
from playcall_trainer.recipe.schema import Recipe
from tests.support.servers import Server

DOCS = Path(__file__).parents[2] / "docs"
RECIPE_PAGES = (
    "recipes",
    "research",
    "training",
    "recorded-play",
    "remote-games",
    "multi-agent",
    "imitation",
    "curriculum",
)


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in typing.get_args(annotation) for model in models_in(argument)]


def recipe_keys(model=Recipe, path=()):
    """Yields each key's declaration and its path. An algorithm, memory or other `kind` is also a parent of its keys."""
    kind = model.model_fields.get("kind")
    paths = [path, (*path, kind.default)] if kind and isinstance(kind.default, str) else [path]
    for key, field in model.model_fields.items():
        declared_in = next(base for base in model.__mro__ if key in vars(base).get("__annotations__", ()))
        yield from (((declared_in, key), (*each, field.alias or key)) for each in paths)
        for part in models_in(field.annotation) if key not in path else ():
            yield from recipe_keys(part, (*path, key))


def code_names(text):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", text))))


def documented_keys(page):
    """Yields `(key,)` and `(parent, key)` for each key that the page defines.

    A table defines the keys in its first two columns, under any parent that the row, the section's headings or its
    prose name. A paragraph or a row that names both a key and its parent defines it too.
    """
    headings = {}
    page = re.sub(r"```.*?```", "", page, flags=re.DOTALL)
    for marks, heading, body in re.findall(r"^(#+) (.*?)$(.*?)(?=^#+ |\Z)", page, re.DOTALL | re.MULTILINE):
        headings = {level: text for level, text in headings.items() if level < len(marks)} | {len(marks): heading}
        rows = re.findall(r"^\|(?! Key).*", body, re.MULTILINE)
        prose = re.sub(r"^\|(?! Key).*", "", body, flags=re.MULTILINE)
        for row in rows:
            keys = code_names(" ".join(row.split("|")[1:3]))
            yield from product(keys)
            yield from product(code_names(" ".join([*headings.values(), prose, row])), keys)
        for passage in (*rows, *prose.split("\n\n")):
            yield from product(code_names(passage), repeat=2)


def test_each_recipe_key_is_documented_under_its_parent():
    defined = {key for page in RECIPE_PAGES for key in documented_keys((DOCS / f"{page}.md").read_text())}
    keys = list(recipe_keys())
    documented = {field for field, path in keys if path[-2:] in defined}
    assert ("agent", "replay", "batch") in [path for _, path in keys]
    assert {".".join(path) for field, path in keys if field not in documented} == set()


def test_the_table_of_metrics_gives_the_names_and_labels_that_a_server_reports(tmp_path):
    pages = "".join((DOCS / f"{page}.md").read_text() for page in ("server", "monitoring"))
    rows = re.findall(r"^\| ((?:`playcall_\w+`,? ?)+)\|((?: `\w+`,?)*) \|", pages, re.MULTILINE)
    documented = {name: set(re.findall(r"\w+", labels)) for names, labels in rows for name in re.findall(r"\w+", names)}
    with Server("--record", tmp_path) as server, playcall.connect(server.address) as client:
        agent = client.agent("cartpole-memory")
        agent.step([0, 0, 0, 0])
        agent.close(1, episode_end=True)
        with urllib.request.urlopen(f"http://{server.metrics_address}/metrics") as page:
            families = text_string_to_metric_families(page.read().decode())
    reported = {
        family.name + ("_total" if family.type == "counter" else ""): family.samples
        for family in families
        if family.name.startswith("playcall_") and not family.name.endswith("_created")
    }
    assert set(reported) == set(documented)
    for name, samples in reported.items():
        assert all(set(sample.labels) - {"le"} == documented[name] for sample in samples), name


def test_the_public_names_exist_and_the_examples_import_no_others():
    surface = (DOCS / "architecture.md").read_text().partition("## The public surface")[2]
    public = {f"playcall.{name}" for name in playcall.__all__}
    for modules, names in re.findall(r"^\| (`playcall.*?) \| (`.*?`)(?:\. .*)? \|$", surface, re.MULTILINE):
        public |= {
            f"{module}.{name}" for module in re.findall(r"[\w.]+", modules) for name in re.findall(r"\w+", names)
        }
    assert all(map(pkgutil.resolve_name, public))
    sources = "".join(path.read_text() for path in DOCS.parent.glob("examples/**/*.py"))
    imports = re.findall(r"^from (playcall\S*) import (.*)", sources, re.MULTILINE)
    imported = {f"{module}.{name}" for module, names in imports for name in names.split(", ")}
    assert "playcall.games.trading.Desk" in imported
    assert imported - public == set()
