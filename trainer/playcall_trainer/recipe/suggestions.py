"""Finds the key that was probably meant by an unknown one."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from playcall_trainer.agents import BUILT_IN
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.recipe.schema import EvaluationSettings, GameSettings
from playcall_trainer.settings import Settings

_STABLE_BASELINES3 = {
    "activation_fn": ["network.activation"],
    "action_noise": ["agent.exploration"],
    "batch_size": ["agent.minibatches", "agent.replay.batch", "agent.rollout"],
    "buffer_size": ["agent.replay.capacity"],
    "clip_reward": ["agent.rewards.clip"],
    "ent_coef": ["agent.entropy_weight", "agent.initial_temperature"],
    "env": ["game"],
    "env_kwargs": ["game.options"],
    "env_wrapper": ["game.wrappers"],
    "eval_freq": ["evaluation.every"],
    "exploration_final_eps": ["agent.exploration.epsilon.floor"],
    "exploration_fraction": ["agent.exploration.epsilon.steps"],
    "exploration_initial_eps": ["agent.exploration.epsilon.start"],
    "features_extractor_class": ["network.encoder"],
    "frame_stack": ["network.frames"],
    "gamma": ["agent.discount"],
    "gradient_steps": ["agent.updates"],
    "learning_starts": ["agent.start"],
    "log_std_init": ["agent.initial_std"],
    "lstm_hidden_size": ["network.memory.size"],
    "max_grad_norm": ["agent.optimiser.clip_norm"],
    "n_envs": ["game.copies"],
    "n_epochs": ["agent.epochs"],
    "n_eval_episodes": ["evaluation.episodes"],
    "n_steps": ["agent.rollout"],
    "n_timesteps": ["steps"],
    "net_arch": ["network.units"],
    "norm_obs": ["network.normalise"],
    "norm_reward": ["agent.rewards.normalise"],
    "normalize_advantage": ["agent.standardise_advantages"],
    "optimizer_class": ["agent.optimiser.kind"],
    "ortho_init": ["network.initialiser"],
    "policy_kwargs": ["network"],
    "rms_prop_eps": ["agent.optimiser.epsilon"],
    "save_freq": ["checkpoints.every"],
    "share_features_extractor": ["agent.shared_trunk"],
    "target_entropy": ["agent.entropy_per_element"],
    "target_update_interval": ["agent.target.every"],
    "tau": ["agent.target.rate"],
    "total_timesteps": ["steps"],
    "train_freq": ["agent.rollout"],
    "vf_coef": ["agent.value_weight"],
}
"""From each name to the keys that do its job. The first key that the recipe's algorithm has is suggested."""
_SECTIONS: dict[str, type[Settings]] = {
    "network": NetworkSettings,
    "game": GameSettings,
    "evaluation": EvaluationSettings,
}


def suggest(key: str, section: Sequence[str], known: Collection[str]) -> str | None:
    """The full dotted key to use instead of `key`, which was given in a `section` that has the `known` keys."""
    in_agent = list(section) == ["agent"]
    if key in _STABLE_BASELINES3:
        # n_steps is the length of a rollout in on-policy algorithms, and of a return in off-policy ones.
        meant = ["agent.n_step"] if key == "n_steps" and in_agent and "replay" in known else _STABLE_BASELINES3[key]
        usable = (each for each in meant if not (in_agent and each.startswith("agent.")) or each.split(".")[1] in known)
        return next(usable, None)
    if not section and (home := _section_with(key)):
        return f"{home}.{key}"
    nearest = get_close_matches(key, list(known), n=1)
    return ".".join([*section, *nearest]) if nearest else None


def _section_with(key: str) -> str | None:
    """Where a key belongs that was put at the top of the recipe."""
    if any(key in algorithm.model_fields for algorithm in BUILT_IN):
        return "agent"
    return next((name for name, settings in _SECTIONS.items() if key in settings.model_fields), None)
