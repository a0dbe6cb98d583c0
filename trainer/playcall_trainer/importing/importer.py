"""Writes a foreign ONNX model as a policy file."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from playcall.errors import BadInput
from playcall.formats.files import written_atomically
from playcall.formats.spec import GameSpec, PolicySpec
from playcall.formats.text import printable
from playcall.games import is_atari, make_games
from playcall.games.adapters.masks import READ_MASKS
from playcall_trainer.importing.batching import batchings
from playcall_trainer.importing.hints import ImportHints
from playcall_trainer.importing.mapping import choose_mapping
from playcall_trainer.importing.model import ForeignModel
from playcall_trainer.importing.parity import ImportMismatch, check_rows
from playcall_trainer.importing.roles import takes_a_mask
from playcall_trainer.importing.summary import summarise
from playcall_trainer.importing.wrapping import wrap


def import_policy(source: Path, path: Path, hints: ImportHints, game: GameSpec | None, statistics: Path | None) -> str:
    """Returns the mapping that it chose. The file appears only once it has matched the original."""
    if path.exists() and path.samefile(source):
        raise BadInput(f"the policy would overwrite {source}; give -o another name")
    if source.suffix.lower() == ".zip":
        raise BadInput(
            f"{source} is an archive, and not an ONNX file; load a Stable-Baselines3 model in Python, "
            "and pass it to playcall_trainer.import_sb3 with any VecNormalize that it was trained in"
        )
    original = ForeignModel(source, hints.batch_axes)
    mapping = choose_mapping(
        original, hints, _spaces_of(game, takes_a_mask(original, hints)) if game else None, statistics
    )
    mapping = replace(mapping, spec=replace(mapping.spec, about={"imported_from": printable(source.name)}))
    failures = []
    for batching in batchings(original, mapping):
        wrapped = wrap(original, mapping, batching)
        try:
            check_rows(original, mapping, wrapped)
        except ImportMismatch as failure:
            failures.append(failure)
            continue
        with written_atomically(path) as file:
            file.write(wrapped.SerializeToString())
        return summarise(original, mapping, batching, hints)
    raise BadInput(f"{source} cannot be made to take a batch of independent games: {failures[0]}")


def _spaces_of(game: GameSpec, masked: bool) -> PolicySpec:
    """Unless the model takes a mask, any mask outside the observation is ignored, as it was in the model's training."""
    built = game if masked or is_atari(game.id) else replace(game, options={READ_MASKS: False} | game.options)
    with closing(make_games(built, 1)) as games:
        return PolicySpec(games.observations, games.actions, game=game)
