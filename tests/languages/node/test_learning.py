import re

import pytest

import playcall_trainer
from benchmarks.scores import remote
from playcall_trainer.recipe.files import resolve_recipe
from playcall_trainer.runs.storage.folder import RunFolder
from tests.deploy.prometheus import Prometheus
from tests.languages.builds import run
from tests.languages.node.programs import NODE_CLIENT, node
from tests.support.servers import Server
from tests.support.wire import wait_until
from tests.trainer.commands import running


@pytest.mark.learning
def test_a_javascript_game_gets_a_good_agent_just_by_playing(tmp_path):
    learn = [node(), NODE_CLIENT / "examples/learn.js"]
    policies, recorded, prometheus = tmp_path / "policies", tmp_path / "recorded", Prometheus()
    train = ["cartpole-remote", "--from", recorded, "--follow", "--publish", policies, "--out", tmp_path / "run"]
    with (
        running("train", *train, until=(policies / "cartpole-remote/1.onnx").exists),
        Server(policies, "--record", recorded, "--watch-interval", 0.2) as server,
        prometheus.scraping(
            tmp_path, {"job_name": "playcall", "static_configs": [{"targets": [server.metrics_address]}]}
        ),
    ):
        output = run(*learn, server.address)
        assert float(re.search(r"^mean return (\S+)", output, re.MULTILINE)[1]) >= 450
        wait_until(
            lambda: prometheus.values("sum(playcall_episodes_total)") == [server.metric("playcall_episodes_total")]
        )
        means = prometheus.series(
            "last_over_time(playcall_episode_returns[1h]) / last_over_time(playcall_episodes_total[1h]) > 0"
        )
    by_version = sorted((int(each["metric"]["version"]), round(float(each["value"][1]))) for each in means)
    assert by_version[0][0] == 1 and by_version[0][1] < 30
    assert max(mean for _, mean in by_version[1:]) >= 450


@pytest.mark.learning
@pytest.mark.parametrize(("agent", "steps"), [("ppo", 40_000), ("a2c", 60_000), ("dqn", 20_000), ("sac", 12_000)])
def test_a_recipe_of_only_spaces_steps_and_an_agent_learns_a_remote_game(tmp_path, agent, steps):
    document = {"spaces": {"observations": {"shape": [4]}, "actions": {"choices": 2}}, "steps": steps, "agent": agent}
    remote.train_with_game(resolve_recipe(document, ""), RunFolder(tmp_path), remote.cartpole)
    assert remote.cartpole_return(RunFolder(tmp_path))["score"] > 100  # Random play returns 22.


def test_tictactoe_in_node_plays_the_trainer_against_its_past_selves(tmp_path):
    game = [node(), NODE_CLIENT / "examples/tictactoe.js"]
    last = playcall_trainer.train("tictactoe-listen", launch=game, out=tmp_path, steps=5000).metrics[-1]
    # Random play draws one game in eight, and the two sides are still equal.
    assert 0.05 < last["stats/drawn"] < 0.25 and abs(last["return"]) < 0.2
    assert last["restarts"] == 0 and abs(last["rating"]) < 200
