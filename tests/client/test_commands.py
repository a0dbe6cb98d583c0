import itertools
import sys

import numpy as np
import pytest

import playcall
from playcall.formats.noise import noise
from playcall.games import make_games
from playcall.games.episodes import play_episodes
from tests.client.policies import CARTPOLE
from tests.support.processes import python
from tests.support.servers import free_address


def test_play_uses_the_policys_own_game_and_options(command):
    result = command("play", "balancer", "--episodes", 3, "--json")
    assert (result["mean_return"], result["returns"]) == (40, [40, 40, 40])
    assert "mean return: 7.00" in command("play", "balancer", "--game-option", "max_episode_steps=7")


def test_play_samples_as_the_policy_was_evaluated(command):
    numbers = itertools.count(1)

    def gambler(observations, rewards, starts):
        return {"": (noise([5, 6], [next(numbers)] * 2, 1)[:, 0] > 0.5).astype(np.int64)}

    expected = play_episodes(make_games(CARTPOLE, 2), gambler, episodes=5, seed=5).returns
    options = ("--episodes", 5, "--games", 2, "--seed", 5, "--json")
    assert command("play", "gambler", *options)["returns"] == expected
    assert command("play", "balancer", "--sample", *options)["returns"] == expected
    assert command("play", "gambler", "--greedy", *options)["returns"] == [40] * 5 != expected


def test_play_writes_a_video_of_a_game_that_the_user_names(command, tmp_path):
    game = ("--game", "CartPole-v1", "--game-option", "max_episode_steps=3")
    command("play", "importer", *game, "--episodes", 1, "--video", tmp_path / "play.gif")
    assert (tmp_path / "play.gif").read_bytes().startswith(b"GIF")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["importer"], "would import a module.*--game"),
        (["adder"], "names no game"),
        (["adder", "--game", "CartPole-v1"], "the game's observations are"),
        (["balancer", "--game-option", "fast"], "KEY=VALUE"),
    ],
)
def test_play_refuses_a_game_it_should_not_build(command, arguments, complaint):
    with pytest.raises(playcall.BadInput, match=complaint):
        command("play", *arguments)
    assert "this" not in sys.modules


def test_list_and_describe(command):
    rows = [" ".join(line.split()) for line in command("list").splitlines()]
    assert "balancer 1 CartPole-v1 float32[4] one of 2" in rows
    assert "word: one of 4 from 1 to 4" in command("describe", "echo")
    assert command("describe", "adder", "--json") in command("list", "--json")["policies"]


def test_bench_counts_the_steps_that_the_server_took(command, server):
    before = server.metric("playcall_steps_total", policy="echo")
    result = command("bench", "echo", "--games", 3, "--seconds", 0.05, "--json")
    warm_up = 5
    assert server.metric("playcall_steps_total", policy="echo") - before == 3 * (result["calls"] + warm_up)


def test_a_mistake_is_one_line_and_a_failing_exit():
    address = free_address()
    result = python("-m", "playcall", "list", "--server", address, "--wait", "0.1", status=1)
    assert result.stdout == ""
    assert result.stderr == f"error: no Playcall server answers at {address}; start one with `playcall-server`\n"


def test_play_names_a_missing_extra(server):
    code = "import sys; sys.modules['ale_py'] = None; from playcall.__main__ import main; main()"
    refusal = python("-c", code, "play", "balancer", "--server", server.address, status=1)
    assert 'pip install ".[games]"' in refusal.stderr
