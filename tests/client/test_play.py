"""`playcall play` shows the server exactly the episodes that it prints, and they are those of `trainer eval`."""

import json
from statistics import fmean

import pytest

from playcall.formats.releases import Candidate, Release
from playcall.formats.spec import GameSpec, PolicySpec, Space
from tests.client.policies import CHOICE, write_balancer
from tests.games.teams import TICTACTOE
from tests.support.policies import FLOAT, write_policy
from tests.support.recordings import episodes_in
from tests.support.wire import wait_until
from tests.trainer.commands import evaluated, trainer

# Random play lasts about 22 steps, so some episodes are terminated and some truncated.
SHORT = GameSpec("CartPole-v1", {"max_episode_steps": 25})


def write_board_gambler(path, **about):
    """Plays noughts and crosses, on a random free square if it samples, and otherwise on the first."""
    spec = PolicySpec(
        observations=(Space("action_mask", FLOAT, (9,)), Space("observation", FLOAT, (3, 3, 2))),
        actions=(Space("", CHOICE, (), (0,), (8,), discrete=True),),
        noise_size=9,
        game=GameSpec(TICTACTOE),
        about={"sample": "true"} | about,
    )
    graph = """
        gambler (float[batch, 9] "observation.action_mask", float[batch, 3, 3, 2] "observation.observation",
                 bool[batch] sample, float[batch, 9] noise) => (int64[batch] action)
        <int64[1] last = {1}, float one = {1.0}>
        {
            sampling = Unsqueeze(sample, last)
            drawn = Where(sampling, noise, one)
            scores = Mul(drawn, "observation.action_mask")
            action = ArgMax<axis = 1, keepdims = 0>(scores)
        }"""
    write_policy(path, spec, graph)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("play")
    folder = root / "policies"
    write_balancer(folder / "gambler.onnx", SHORT, sample="true")
    write_balancer(folder / "mixed/1.onnx", SHORT)
    write_balancer(folder / "mixed/2.onnx", SHORT, sample="true")
    write_board_gambler(folder / "crosses.onnx", agents="player_1")
    write_board_gambler(folder / "board/1.onnx")
    write_board_gambler(folder / "board/2.onnx", sample="false")
    for name in ("mixed", "board"):
        (folder / name / "release.json").write_text(Release(1, Candidate(2, 0.5)).to_json())
    return root


@pytest.fixture(scope="module")
def server(serve, root):
    return serve(root / "policies", "--record", root / "episodes")


def counted(server, policy, **labels):
    episodes, returns = server.score(policy=policy, **labels)
    return {"episodes": episodes, "mean_return": pytest.approx(returns / episodes)}


def test_the_server_counts_and_records_exactly_the_printed_episodes(command, server, root):
    played = command("play", "gambler", "--episodes", 20, "--json")
    assert counted(server, "gambler") == {"episodes": 20, "mean_return": played["mean_return"]}
    assert server.metric("playcall_steps_total", policy="gambler") == sum(played["lengths"])
    scored = evaluated(root / "policies/gambler.onnx", "--episodes", 20)
    assert played["returns"] == scored["returns"]

    wait_until(lambda: server.metric("playcall_recorded_episodes_total", policy="gambler") >= 20)
    recorded = episodes_in(root / "episodes/gambler")
    assert sorted(episode.rewards.sum() for episode in recorded) == sorted(played["returns"])
    assert {len(episode.rewards) for episode in recorded if episode.truncated[-1]} == {25}


def test_each_episode_of_a_canary_is_credited_to_its_version(command, server):
    played = command("play", "mixed", "--episodes", 20, "--json")
    assert played["version"] is None
    for version in (1, 2):
        returns = [total for total, by in zip(played["returns"], played["versions"], strict=True) if by == version]
        credited = {"episodes": len(returns), "mean_return": fmean(returns)}
        assert played["by_version"][str(version)] == credited == counted(server, "mixed", version=str(version))
    printed = command("play", "mixed", "--episodes", 20)
    assert "mixed@1 and mixed@2 played 20 episodes" in printed
    assert f"mixed@1: 25.00 over {played['versions'].count(1)} episodes" in printed


def test_each_agent_of_a_multi_agent_game_is_credited_to_its_version(command, server):
    played = command("play", "board", "--game", TICTACTOE, "--episodes", 20, "--json")
    assert played["by_version"] == {version: counted(server, "board", version=version) for version in "12"}
    assert sum(each["episodes"] for each in played["by_version"].values()) == 40


def test_a_multi_agent_game_gives_the_episodes_of_trainer_eval(command, server, root):
    options = ("--game", TICTACTOE, "--episodes", 20, "--seed", 3, "--json")
    played = command("play", "crosses", "--player", "player_2=random", *options)
    assert played["returns"] == json.loads(trainer("eval", root / "policies/crosses.onnx", *options).stdout)["returns"]
    assert counted(server, "crosses") == {"episodes": 20, "mean_return": played["mean_return"]}
