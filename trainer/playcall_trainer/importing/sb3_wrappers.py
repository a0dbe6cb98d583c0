"""Works out how a Stable-Baselines3 model's wrappers changed its observations during training."""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.wrappers import NormalizeObservation
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.preprocessing import is_image_space, is_image_space_channels_first
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecNormalize,
    VecTransposeImage,
    unwrap_vec_wrapper,
)

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall_trainer.importing.statistics import ObservationStatistics

# Two consecutive raw observations seldom differ in magnitude by more than this factor.
_MAX_RATIO = 8


def members_of(value: Any) -> dict[str, Any]:
    """Returns the members of a space, an observation or its moments. One that is not a dictionary has the key ""."""
    return dict(value.items()) if isinstance(value, dict | spaces.Dict) else {"": value}


def find_normaliser(model: Any, given: Any) -> VecNormalize | None:
    """`given` is a VecNormalize, None to use the one in the model's environment, or False to use none."""
    if given is False:
        return None
    if not isinstance(given, VecNormalize | None):
        raise BadInput(f"`vec_normalize` is a {type(given).__name__}, but must be a VecNormalize, or False")
    if _games_normalise(model.get_env()):
        raise BadInput(
            "the model's game is in NormalizeObservation, whose statistics a new game would not have; train in "
            "VecNormalize, or pass vec_normalize=False if the served game applies the same, frozen statistics itself"
        )
    found = model.get_vec_normalize_env() if given is None else given
    if found is None and _was_normalised(model):
        raise BadInput(
            "the model's saved observations suggest that it was trained in VecNormalize, whose statistics are saved "
            "apart from it; pass vec_normalize=VecNormalize.load(path, env), or False if its observations were raw"
        )
    if found is None and model.get_env() is None and isinstance(model, OffPolicyAlgorithm):
        warnings.warn(
            f"a saved {type(model).__name__} does not always show whether it was trained in VecNormalize, and this one "
            "is taken not to have been; pass vec_normalize= its VecNormalize, or False to confirm",
            stacklevel=4,
        )
    return found


def _games_normalise(env: Any) -> bool:
    """Looks for a running NormalizeObservation. Only a DummyVecEnv or an open SubprocVecEnv can safely be asked."""
    games = None if env is None else env.unwrapped
    if not (isinstance(games, DummyVecEnv) or (isinstance(games, SubprocVecEnv) and not games.closed)):
        return False
    return any(games.env_is_wrapped(NormalizeObservation)) and any(games.get_attr("update_running_mean"))


def _was_normalised(model: Any) -> bool:
    """Stable-Baselines3 saves no flag for this, so it is inferred from the model's last observations."""
    original, seen = model._last_original_obs, model._last_obs
    if original is None or not isinstance(model, OffPolicyAlgorithm):
        return original is not None
    # An off-policy model always has both. Without VecNormalize, they are two consecutive raw observations.
    if seen is None:
        return False
    raws, lasts = members_of(original), members_of(seen)
    return any(
        isinstance(space, spaces.Box) and _differ_in_units(raws[key], lasts[key], space)
        for key, space in members_of(model.observation_space).items()
    )


def _differ_in_units(raw: Array, seen: Array, space: spaces.Box) -> bool:
    if raw.dtype != seen.dtype:
        return True
    if raw.shape != seen.shape or seen.dtype != np.float32:
        return False
    raw_fits, seen_fits = ((space.low <= each) & (each <= space.high) for each in (raw, seen))
    if (raw_fits & ~seen_fits).any():
        return True
    raw_size, seen_size = (np.sqrt(np.square(each, dtype=float).mean()) for each in (raw, seen))
    # Normalised numbers are about 1 in size.
    return bool(1 / 3 < seen_size < 3 and not 1 / _MAX_RATIO < raw_size / seen_size < _MAX_RATIO)


def statistics_of(normaliser: VecNormalize | None, model: Any) -> dict[str, ObservationStatistics]:
    if normaliser is None or not normaliser.norm_obs:
        return {}
    members, moments = members_of(model.observation_space), members_of(normaliser.obs_rms)
    for key, each in moments.items():
        if key in members and _is_a_stack(members[key].shape, each.mean.shape):
            # The zeros that fill a new episode's stack are not normalised, and a raw stack does not mark them.
            raise BadInput(
                f"the model sees frames of {list(each.mean.shape)} that were stacked after VecNormalize, as by "
                "VecFrameStack, and a policy cannot normalise such a stack; train with VecNormalize outside "
                "VecFrameStack, or have the game normalise and stack its frames, and pass vec_normalize=False"
            )
        if key not in members or members[key].shape != each.mean.shape:
            raise BadInput(f"the VecNormalize is for {normaliser.observation_space}, which the model does not observe")
        if model.num_timesteps and not each.mean.any() and (each.var == 1).all():
            raise BadInput("the VecNormalize is a new one, with no statistics; pass what VecNormalize.load returns")
    return {
        key: ObservationStatistics(each.mean, np.sqrt(each.var + normaliser.epsilon), normaliser.clip_obs)
        for key, each in moments.items()
    }


def _is_a_stack(stack: tuple[int, ...], frame: tuple[int, ...]) -> bool:
    return len(stack) == len(frame) and stack != frame and not np.mod(stack, frame).any()


def raw_members(model: Any, normaliser: VecNormalize | None) -> dict[str, Any]:
    """Returns the members' spaces before normalisation, which matters because it turns an image's bytes into floats."""
    members = members_of(model.observation_space)
    if normaliser is not None and normaliser.norm_obs and hasattr(normaliser, "old_obs"):
        last = members_of(normaliser.get_original_obs())
        for key in members_of(normaliser.obs_rms):
            if last[key].dtype == np.uint8 and members[key].dtype != np.uint8:
                members[key] = spaces.Box(0, 255, members[key].shape, np.uint8)
    return members


def transposed_pictures(model: Any, normaliser: VecNormalize | None) -> set[str]:
    """The members that the game gives with channels last, and the model sees with channels first."""
    if (env := model.get_env()) is not None:
        return _transposed_in(env)
    # Without the environment, every picture is taken to have been transposed, as is usual.
    pictures = {key for key, space in members_of(model.observation_space).items() if is_image_space(space)}
    raw = raw_members(model, normaliser)
    normalised = {
        key for key, space in raw.items() if is_image_space(space) and is_image_space_channels_first(space)
    } - pictures
    if normaliser is not None and normaliser.venv is not None:
        normalised &= _transposed_in(normaliser)
    return pictures | normalised


def _transposed_in(env: Any) -> set[str]:
    if (transposer := unwrap_vec_wrapper(env, VecTransposeImage)) is None:
        return set()
    before, after = (members_of(each.observation_space) for each in (transposer.venv, transposer))
    return {key for key, space in after.items() if before[key].shape != space.shape}
