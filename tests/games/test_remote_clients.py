"""The example clients, each in its own process against a real server."""

from importlib.resources import files

import numpy as np
import pytest

import playcall
from playcall.formats.spec import GameSpec, PolicySpec
from playcall.games import make_games
from playcall.games.starcraft.screen import scripted_action
from tests.games.playing import make, play
from tests.support.checkout import ROOT
from tests.support.policies import write_policy
from tests.support.processes import python

STOCKS = GameSpec("playcall/Trading-v0", {"prices": "stocks", "window": 8, "commission": 0.002, "split": "2012-10-01"})


def write_for(path, game, graph, **fields):
    games = make_games(game, 1)
    return write_policy(path, PolicySpec(games.observations, games.actions, game=game, **fields), graph)


def write_seeker(path):
    """Picks the pixel with the most beacon around it."""
    graph = """
        seeker (uint8[batch, 1, 28, 28] observation) => (int64[batch] action)
        <uint8 neutral = {3}>
        {
            found = Equal(observation, neutral)
            beacon = Cast<to = 1>(found)
            near = AveragePool<kernel_shape = [5, 5], pads = [2, 2, 2, 2], count_include_pad = 1>(beacon)
            flat = Flatten(near)
            action = ArgMax<axis = 1, keepdims = 0>(flat)
        }"""
    return write_for(path, GameSpec("playcall/Beacon-v0"), graph)


def write_trader(path):
    """Its orders are a fixed random function of the prices, the account and the reward, so any slip changes them."""
    weights = ", ".join(f"{weight:.3f}" for weight in np.random.default_rng(0).normal(size=102 * 12))
    graph = f"""
        trader (float[batch, 8, 12] "observation.external", float[batch, 5] "observation.internal", float[batch] reward)
            => (int64[batch, 3] action)
        <float[102, 12] weights = {{{weights}}}, int64[3] by_asset = {{-1, 3, 4}}, int64[1] last = {{1}}>
        {{
            prices = Flatten("observation.external")
            rewards = Unsqueeze(reward, last)
            features = Concat<axis = 1>(prices, "observation.internal", rewards)
            flat = MatMul(features, weights)
            scores = Reshape(flat, by_asset)
            action = ArgMax<axis = 2, keepdims = 0>(scores)
        }}"""
    return write_for(path, STOCKS, graph, uses_reward=True)


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    write_seeker(folder / "seeker.onnx")
    write_trader(folder / "trader.onnx")
    return serve(folder, f"pong={files('playcall_server') / 'policies' / 'pong.onnx'}")


@pytest.fixture
def run(server):
    def printed_lines(name, *arguments):
        episodes = server.metric("playcall_episodes_total")
        printed = python(ROOT / f"examples/{name}_client.py", *arguments, "--server", server.address).stdout
        assert server.metric("playcall_episodes_total") == episodes + 1
        return printed.splitlines()

    return printed_lines


def test_the_atari_client_wins_points_at_pong(run):
    ((_, score, _, steps, _),) = map(str.split, run("atari", "--steps", "400"))
    assert int(score) > 0
    assert steps == "400"


def test_the_starcraft_client_scores_as_the_scripted_player_does(run):
    scripted = sum(play(make("Beacon"), scripted_action).rewards)
    assert run("starcraft", "seeker", "--simulator") == [f"score {scripted:g}"]


def test_the_trading_client_gets_the_orders_of_the_backtest(server, run):
    env = make("Trading", period="test", **STOCKS.options)
    observation, info = env.reset(seed=0)
    reward, over, expected = 0.0, False, []
    with playcall.connect(server.address) as client, client.agent("trader") as agent:
        while not over:
            observation, reward, _, over, info = env.step(agent.step(observation, reward).action)
            for asset, units, price, _ in info["fills"]:
                expected.append(f"{info['time']} {['AAPL', 'IBM', 'MSFT'][asset]} {units:+.4f} at {price:.4f}")
    assert len(expected) > 50
    assert run("trading", "trader") == [*expected, f"equity {info['equity']:.2f}"]
