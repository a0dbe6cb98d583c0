"""Works out how a Stable-Baselines3 model's wrappers changed its observations during training."""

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
from playcall_trainer.importing.statistics import ObservationStatistics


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
    if found is None and _may_have_been_normalised(model):
        raise BadInput(
            f"this saved {type(model).__name__} may have been trained in VecNormalize, whose statistics are saved "
            "apart from it; pass vec_normalize=VecNormalize.load(path, env), or False if its observations were raw"
        )
    return found


def _games_normalise(env: Any) -> bool:
    """Looks for a running NormalizeObservation. Only a DummyVecEnv or an open SubprocVecEnv can safely be asked."""
    games = None if env is None else env.unwrapped
    if not (isinstance(games, DummyVecEnv) or (isinstance(games, SubprocVecEnv) and not games.closed)):
        return False
    return any(games.env_is_wrapped(NormalizeObservation)) and any(games.get_attr("update_running_mean"))


def _may_have_been_normalised(model: Any) -> bool:
    """Stable-Baselines3 saves no flag for this, but an on-policy model keeps a raw observation only in VecNormalize."""
    if model._last_original_obs is None:
        return False
    if not isinstance(model, OffPolicyAlgorithm):
        return True
    # An off-policy model always keeps one, so only the environment that it was trained in can tell.
    was_loaded = model.get_env() is None or model._last_obs is None
    # VecNormalize changes only boxes, and leaves no image space an image space.
    members = members_of(model.observation_space).values()
    return was_loaded and any(isinstance(each, spaces.Box) and not is_image_space(each) for each in members)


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
