"""The five sample models, imported, served by a real server and verified against their recorded episodes."""

import json

import numpy as np
import onnx
import pytest

import playcall
from tests.foreign.graphs import SAMPLES, model
from tests.support.processes import python
from tests.trainer.commands import trainer

WITH_GAME = {
    "sb3_ppo_cartpole": ["--game=CartPole-v1"],
    "sb3_lstm_cartpole_novel": ["--game=CartPole-v1", "--game-option=hide=[1,3]"],
    "sb3_sac_pendulum": ["--game=Pendulum-v1", "--rescale"],
    "rsl_rl_gru": ["--game=Pendulum-v1"],
    "mlagents_lstm_2branch": [],
}
WITHOUT_GAME = {
    "sb3_ppo_cartpole": [],
    "sb3_lstm_cartpole_novel": [],
    "sb3_sac_pendulum": ["--rescale", "--low=-2", "--high=2"],
    "rsl_rl_gru": [],
}
EARNINGS = """(float[B,1] obs, float[B,1] reward, float[B,1] sum_in) => (float[B,1] action, float[B,1] sum_out) {
    sum_out = Add(sum_in, reward)
    action = Add(sum_out, obs)
}"""


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    folder, earnings = tmp_path_factory.mktemp("policies"), tmp_path_factory.mktemp("models") / "earnings.onnx"
    onnx.save(model(EARNINGS), earnings)
    imports = [(name, name, flags) for name, flags in WITH_GAME.items()]
    imports += [(f"{name}-bare", name, flags) for name, flags in WITHOUT_GAME.items()]
    imports.append(("swapped", "sb3_lstm_cartpole_novel", ["--state=h_in=c_out", "--state=c_in=h_out"]))
    imports.append(("unscaled", "sb3_sac_pendulum", []))
    for name, sample, flags in imports:
        trainer("import", SAMPLES / f"{sample}.onnx", "-o", folder / f"{name}.onnx", *flags)
    trainer("import", earnings, "-o", folder / "earnings.onnx")
    return serve(folder)


@pytest.fixture
def earnings(tmp_path):
    """Writes episodes of 3, 1 and 2 steps, in which the action is the observation plus the episode's rewards so far."""

    def write(**changes):
        arrays = {
            "obs": [10, 20, 30, 40, 50, 60],
            "rewards": [1, 2, 3, 4, 5, 6],
            "dones": [0, 0, 1, 1, 0, 1],
            "actions": [10, 21, 33, 40, 50, 65],
        }
        np.savez(tmp_path / "episodes.npz", **{key: rows for key, rows in (arrays | changes).items() if rows})
        return tmp_path / "episodes.npz"

    return write


@pytest.mark.parametrize("name", WITH_GAME)
def test_each_sample_takes_its_recorded_actions_with_64_games_in_a_call(command, tmp_path, name):
    with np.load(SAMPLES / f"{name}.npz") as two:
        np.savez(tmp_path / "64.npz", **{key: np.concatenate([two[key]] * 32) for key in two})
        steps = 32 * len(two["actions"])
    result = command("verify", name, tmp_path / "64.npz", "--games", 64, "--json")
    assert (result["episodes"], result["steps"], result["difference"]) == (64, steps, None)


@pytest.mark.parametrize("name", WITHOUT_GAME)
def test_the_samples_need_no_game(command, name):
    assert "actions of 2 episodes" in command("verify", f"{name}-bare", SAMPLES / f"{name}.npz")


def test_an_imported_policy_carries_its_game_and_hidden_elements(command):
    # Shown the velocities that it never saw in training, it would fall long before the limit.
    play = ["play", "sb3_lstm_cartpole_novel", "--episodes=2", "--game-option=max_episode_steps=100", "--json"]
    assert command(*play)["returns"] == [100, 100]
    assert command(*play, "--game-option=hide=[]")["mean_return"] < 100


def test_swapping_h_and_c_fails_with_one_line_and_a_non_zero_exit(server):
    arguments = ["verify", "swapped", SAMPLES / "sb3_lstm_cartpole_novel.npz", "--server", server.address, "--json"]
    result = python("-m", "playcall", *arguments, status=1)
    found = json.loads(result.stdout)["difference"]
    assert found["step"] > 0
    assert result.stderr == (
        f"error: episode {found['episode']}, step {found['step']}: "
        f"swapped@1 gave action {found['served']}, but the recording has {1 - found['served']}\n"
    )


def test_a_forgotten_rescale_fails_at_the_first_step(command):
    with pytest.raises(playcall.PlaycallError, match="episode 0, step 0: unscaled@1 gave action"):
        command("verify", "unscaled", SAMPLES / "sb3_sac_pendulum.npz")


@pytest.mark.parametrize("games", [1, 2, 64])
def test_verify_sends_rewards_and_names_the_place_of_a_difference(command, earnings, games):
    assert command("verify", "earnings", earnings(), "--games", games) == (
        "earnings@1 took all 6 actions of 3 episodes to within 0.0001\n"
    )
    with pytest.raises(playcall.PlaycallError, match=r"episode 2, step 1: .* \[65.0\], but the recording has \[66.0\]"):
        command("verify", "earnings", earnings(actions=[10, 21, 33, 40, 50, 66]), "--games", games)


def test_floats_are_compared_within_the_tolerance(command, earnings):
    nearly = earnings(actions=[10.01, 21, 33, 40, 50, 65])
    assert "to within 0.001" in command("verify", "earnings", nearly, "--tolerance", 1e-3)
    with pytest.raises(playcall.PlaycallError, match="episode 0, step 0"):
        command("verify", "earnings", nearly)


def test_choices_are_compared_exactly_whatever_the_tolerance(command):
    with pytest.raises(playcall.PlaycallError, match="swapped@1 gave action"):
        command("verify", "swapped", SAMPLES / "sb3_lstm_cartpole_novel.npz", "--tolerance", 10)


def test_verify_refuses_episodes_that_do_not_fit_the_policy(command, earnings):
    with pytest.raises(playcall.BadInput, match='has no "rewards"'):
        command("verify", "earnings", earnings(rewards=None))
    with pytest.raises(playcall.BadInput, match=r"shape \[3\] per step, not \[4\]"):
        command("verify", "sb3_ppo_cartpole", SAMPLES / "rsl_rl_gru.npz")
