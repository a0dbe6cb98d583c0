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
    takes_defaults: bool = True
    """If false, a key that is left out keeps the value that its field declares, whatever the environment is."""


def migrated(document: Document, source: str) -> Stated:
    """A recipe that gives no version is of the current one."""
    found = document.get("format_version", FORMAT_VERSION)
    versions = [str(version) for version in range(1, FORMAT_VERSION + 1)]
    if str(found) not in versions:
        raise BadInput(f'{source}: "format_version" is {found!r:.40}, but should be {" or ".join(versions)}')
    stated = Stated(document)
    for migrate in MIGRATIONS[int(found) - 1 :]:
        stated = migrate(stated)
    return stated._replace(document=stated.document | {"format_version": FORMAT_VERSION})


def from_version_1(stated: Stated) -> Stated:
    """Version 1 suited its defaults to the environment only for remote and multi-agent games."""
    document = stated.document
    game = document.get("game")
    multi_agent = is_multi_agent(str(game.get("id") if isinstance(game, dict) else game))
    remote = bool(document.get("spaces") and not document.get("episodes"))
    return Stated(document, takes_defaults=multi_agent or remote)


MIGRATIONS = (from_version_1,)
"""In order, from the first version on."""
