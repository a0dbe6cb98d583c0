"""Real Stable-Baselines3 models, imported in one call and played through the server's engine."""

import pickle

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize, VecTransposeImage

import playcall_server
from playcall.errors import BadInput
from playcall_trainer import import_sb3
from tests.foreign.graphs import Noise

VECTOR = Box(40, 60, (3,))
FORCES = Box(np.float32([0, -4]), np.float32([0.5, 4]))
SENSES = Dict(image=Box(0, 255, (36, 37, 3), np.uint8), place=VECTOR, floor=Discrete(3), dials=MultiDiscrete([2, 3]))


def on_policy():
    return {"n_steps": 8, "policy_kwargs": {"net_arch": [8], "ortho_init": False}}


def off_policy():
    return {"buffer_size": 16, "learning_starts": 8, "batch_size": 4, "policy_kwargs": {"net_arch": [8]}}


class MaskedNoise(Noise):
    def action_masks(self):
        return np.ones(self.action_space.nvec.sum(), bool)


def normalised(observations, actions, **options):
    return VecNormalize(DummyVecEnv([lambda: Noise(observations, actions)]), clip_obs=1.5, **options)


def recurrent():
    options = {"net_arch": [8], "ortho_init": False, "lstm_hidden_size": 6, "n_lstm_layers": 2}
    return RecurrentPPO("MlpLstmPolicy", normalised(VECTOR, FORCES), n_steps=8, batch_size=8, policy_kwargs=options)


MODELS = {
    "PPO": lambda: PPO(
        "MultiInputPolicy", normalised(SENSES, FORCES, norm_obs_keys=["place"]), batch_size=8, **on_policy()
    ),
    "A2C": lambda: A2C("MlpPolicy", Noise(Box(-9, 9, (3,)), MultiBinary(3)), **on_policy()),
    "DQN": lambda: DQN("MlpPolicy", Noise(Discrete(9), Discrete(4)), **off_policy()),
    "SAC": lambda: SAC("MlpPolicy", normalised(VECTOR, FORCES), use_sde=True, **off_policy()),
    "TD3": lambda: TD3("MlpPolicy", Noise(Box(-9, 9, (3,), np.float64), FORCES), **off_policy()),
    "RecurrentPPO": recurrent,
    "MaskablePPO": lambda: MaskablePPO(
        "MlpPolicy", MaskedNoise(Box(-9, 9, (3,)), MultiDiscrete([3, 2])), batch_size=8, **on_policy()
    ),
}


@pytest.mark.parametrize("kind", MODELS)
def test_a_loaded_model_is_served_with_the_actions_that_it_predicts(kind, tmp_path):
    torch.manual_seed(0)
    trained = MODELS[kind]().learn(16)
    game_space, normaliser = trained.get_env().unwrapped.observation_space, trained.get_vec_normalize_env()
    if kind in ("PPO", "RecurrentPPO"):
        # As another script would get them, with no environment.
        trained.save(tmp_path / "model")
        model, normaliser = type(trained).load(tmp_path / "model"), pickle.loads(pickle.dumps(normaliser))
        path = import_sb3(model, str(tmp_path / "policy.onnx"), normaliser)
    else:
        model, was_training = trained, trained.policy.training
        path = import_sb3(model, tmp_path / "policy.onnx")
        assert model.policy.training == was_training

    state, taken, random = None, set(), np.random.default_rng(0)
    with playcall_server.load(path) as client, client.agent("policy") as agent:
        for step in range(30):
            seen = observation = game_space.sample()
            masks = {}
            if kind == "MaskablePPO":
                masks = {"action_masks": np.append(random.permutation([1, 1, 0]), random.permutation([1, 0]))}
                observation = {"observation": seen, "action_mask": masks["action_masks"]}
            seen, start = normaliser.normalize_obs(seen) if normaliser else seen, step % 10 == 0
            expected, state = model.predict(seen, state, np.array([start]), deterministic=True, **masks)
            action = agent.step(observation, episode_start=start).action
            np.testing.assert_allclose(action, expected, atol=1e-5)
            taken.add(str(action))
    assert len(taken) > 1


def test_a_policy_that_does_not_act_as_exported_leaves_no_file(tmp_path):
    class Contrary(ActorCriticPolicy):
        def predict(self, *arguments, **options):
            actions, state = super().predict(*arguments, **options)
            return 1 - actions, state

    with pytest.raises(BadInput, match=r"at step 1 of a batch of 1, the export gives \d but `predict` gives \d"):
        import_sb3(A2C(Contrary, Noise(VECTOR, Discrete(2)), **on_policy()), tmp_path / "policy.onnx")
    assert not list(tmp_path.iterdir())


def test_what_is_not_a_loaded_model_and_its_statistics_is_refused(tmp_path):
    model = MODELS["A2C"]()
    for given, statistics, reason in [
        ("ppo.zip", None, "unpickles nothing; pass what PPO.load returns"),
        (model, tmp_path / "vec_normalize.pkl", "pass what VecNormalize.load returns"),
        (model.policy, None, "must be one of PPO, A2C"),
        (QRDQN("MlpPolicy", Noise(VECTOR, Discrete(2)), **off_policy()), None, "`model` is a QRDQN"),
        (model, model.get_env(), "must be a VecNormalize"),
        (model, normalised(Box(0, 1, (5,)), FORCES), "which the model does not observe"),
    ]:
        with pytest.raises(BadInput, match=reason):
            import_sb3(given, tmp_path / "policy.onnx", statistics)


def reloaded(model, folder, **options):
    model.learn(16).save(folder / "model")
    return type(model).load(folder / "model", **options)


@pytest.mark.parametrize(
    ("kind", "observations"),
    [
        (A2C, Box(-9, 9, (3,))),
        (SAC, VECTOR),
        (TD3, Box(-9, 9, (3,), np.float64)),
        (DQN, Dict(place=VECTOR)),
    ],
)
def test_a_model_that_is_loaded_without_its_statistics_is_refused(kind, observations, tmp_path):
    env = normalised(observations, Discrete(2) if kind is DQN else FORCES)
    policy = "MultiInputPolicy" if kind is DQN else "MlpPolicy"
    model = reloaded(kind(policy, env, **(on_policy() if kind is A2C else off_policy())), tmp_path)
    with pytest.raises(BadInput, match="trained in VecNormalize"):
        import_sb3(model, tmp_path / "policy.onnx")
    with pytest.raises(BadInput, match="a new one, with no statistics"):
        import_sb3(model, tmp_path / "policy.onnx", normalised(observations, FORCES))
    assert not (tmp_path / "policy.onnx").exists()


@pytest.mark.parametrize("env", [None, "CartPole-v1"])
def test_a_loaded_off_policy_model_must_be_told_whether_it_was_normalised(env, tmp_path):
    DQN("MlpPolicy", "CartPole-v1", seed=0, **off_policy()).learn(16).save(tmp_path / "model.zip")
    model = DQN.load(tmp_path / "model.zip", env=env and gymnasium.make(env))
    with pytest.raises(BadInput, match="or False if its observations were raw"):
        import_sb3(model, tmp_path / "policy.onnx")
    assert import_sb3(model, tmp_path / "policy.onnx", vec_normalize=False).exists()


def test_a_loaded_model_whose_observations_were_raw_needs_no_statistics(tmp_path):
    plain = reloaded(A2C("MlpPolicy", "CartPole-v1", seed=0, **on_policy()), tmp_path)
    assert import_sb3(plain, tmp_path / "a.onnx").exists()
    only_rewards = A2C("MlpPolicy", normalised(VECTOR, FORCES, norm_obs=False), **on_policy())
    assert import_sb3(reloaded(only_rewards, tmp_path), tmp_path / "b.onnx", vec_normalize=False).exists()


def test_statistics_that_a_policy_cannot_hold_are_refused_by_name(tmp_path):
    stacked = VecFrameStack(normalised(VECTOR, FORCES), 4)
    inside = gymnasium.wrappers.NormalizeObservation(Noise(VECTOR, FORCES))
    for env, reason in (stacked, "stacked after VecNormalize"), (inside, "in NormalizeObservation"):
        with pytest.raises(BadInput, match=reason):
            import_sb3(A2C("MlpPolicy", env, **on_policy()), tmp_path / "policy.onnx")


@pytest.mark.parametrize(("shape", "pickled"), [((5, 4, 3), True), ((5, 4, 3), False), ((3, 5, 4), False)])
def test_a_normalised_picture_is_taken_as_the_game_gives_it(shape, pickled, tmp_path):
    picture, last = Box(0, 255, shape, np.uint8), shape[-1] == 3
    games = DummyVecEnv([lambda: Noise(picture, Box(-9, 9, (2,)))])
    normaliser = VecNormalize(VecTransposeImage(games) if last else games)
    model = reloaded(A2C("MlpPolicy", normaliser, **on_policy()), tmp_path)
    path = import_sb3(
        model, tmp_path / "policy.onnx", pickle.loads(pickle.dumps(normaliser)) if pickled else normaliser
    )
    with playcall_server.load(path) as client, client.agent("policy") as agent:
        assert [(space.dtype, space.shape) for space in agent.policy.spec.observations] == [(np.uint8, shape)]
        raw = picture.sample()
        expected, _ = model.predict(
            normaliser.normalize_obs(raw.transpose(2, 0, 1) if last else raw), deterministic=True
        )
        np.testing.assert_allclose(agent.step(raw).action, expected, atol=1e-5)


def test_the_command_sends_a_saved_model_to_import_sb3(bench):
    MODELS["A2C"]().save(bench.folder / "model.zip")
    assert "import_sb3 with any VecNormalize" in bench.refusal(bench.folder / "model.zip")


def test_a_policy_that_torch_exported_with_generated_names_needs_no_flag(bench):
    class Deterministic(torch.nn.Module):
        def __init__(self, policy):
            super().__init__()
            self.policy = policy

        def forward(self, observation):
            return self.policy(observation, deterministic=True)

    model = A2C("MlpPolicy", "CartPole-v1", seed=0, **on_policy())
    torch.distributions.Distribution.set_default_validate_args(False)
    try:
        torch.onnx.export(Deterministic(model.policy).eval(), torch.zeros(1, 4), bench.folder / "a2c.onnx")
    finally:
        torch.distributions.Distribution.set_default_validate_args(True)
    policy = bench.imports(bench.folder / "a2c.onnx", "--game=CartPole-v1")
    assert "view action 2 choices" in policy.lines
    observations = np.random.default_rng(0).normal(0, 3, (32, 4))
    assert policy(observations)["action"] == model.predict(observations, deterministic=True)[0].tolist()
