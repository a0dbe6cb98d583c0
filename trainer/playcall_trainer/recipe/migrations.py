"""Brings a recipe of an earlier format up to the current one.

To add a version, raise `FORMAT_VERSION` in schema.py, and append a function to `MIGRATIONS`.
"""

from typing import NamedTuple

from playcall.errors import BadInput
from playcall.games import is_multi_agent
from playcall_trainer.recipe.schema import FORMAT_VERSION, Document


class Stated(NamedTuple):
    """What a recipe's author wrote."""

    document: Document
    defaults_version: int
    """The version whose defaults it takes. With 1, a key that is left out has the value that its field declares."""


def migrated(document: Document, source: str) -> Stated:
    """A recipe that gives no version is of the current one."""
    found = document.get("format_version", FORMAT_VERSION)
    versions = [str(version) for version in range(1, FORMAT_VERSION + 1)]
    if str(found) not in versions:
        known = f"{', '.join(versions[:-1])} or {versions[-1]}"
        raise BadInput(f'{source}: "format_version" is {found!r:.40}, but should be {known}')
    stated = Stated(document, int(found))
    for migrate in MIGRATIONS[int(found) - 1 :]:
        stated = migrate(stated)
    return stated._replace(document=stated.document | {"format_version": FORMAT_VERSION})


def from_version_1(stated: Stated) -> Stated:
    """Version 1 suited its defaults to the environment only for remote and multi-agent games."""
    document = stated.document
    game = document.get("game")
    multi_agent = is_multi_agent(str(game.get("id") if isinstance(game, dict) else game))
    remote = bool(document.get("spaces") and not document.get("episodes"))
    return Stated(document, 2 if multi_agent or remote else 1)


def from_version_2(stated: Stated) -> Stated:
    """Version 3 has the same keys, and changed only defaults."""
    return stated


MIGRATIONS = (from_version_1, from_version_2)
"""In order, from the first version on."""
