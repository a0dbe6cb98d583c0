from dataclasses import replace
from pathlib import Path

import onnx

from playcall.drift.samples import columns, describe, sampled_spaces, thinned
from playcall.formats.members import ArrayDict
from playcall.formats.spec import METADATA_KEY, PolicySpec


def trained_on(path: Path, observations: ArrayDict, changes: ArrayDict | None = None) -> Path:
    """Makes a policy file say that these were its observations in training."""
    model = onnx.load(path)
    spec = PolicySpec.from_json({each.key: each.value for each in model.metadata_props}[METADATA_KEY])
    spaces = sampled_spaces(spec)
    sample = {space.name: thinned(space, observations[space.name]) for space in spaces}
    values = {space.name: columns(space, sample)[0] for space in spaces}
    distributions = tuple(
        describe(name, each, each.min(0), each.max(0), (changes or {}).get(name)) for name, each in values.items()
    )
    onnx.helper.set_model_props(model, {METADATA_KEY: replace(spec, distributions=distributions).to_json()})
    onnx.save(model, path)
    return path
