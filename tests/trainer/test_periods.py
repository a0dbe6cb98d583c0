"""A run on price files learns on one period, is chosen on the next, and is reported on the last."""

import json
import math
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from playcall.cli import app as playcall_app
from playcall.errors import BadInput
from playcall_trainer import train
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.storage.folder import RunFolder
from tests.support.servers import Server
from tests.trainer.commands import learn, settings, trainer

TRADING = "playcall/Trading-v0"
STORED = Path(__file__).parents[1] / "stored/checkpoint-2/trading"
SMALL = {"network.units": [8], "game.copies": 4, "agent.rollout": 64, "agent.learning_rate": 0.01}
TEST_PERIOD = "Scored on the test period, 2024-06-09 to 2024-07-18"


def prices(count=200):
    """They rise by 1% a day in the train period, by 2% in the validation period, and then fall by 1%."""
    closes = 100 * np.exp(np.repeat([0.01, 0.02, -0.01], [120, 40, count - 160]).cumsum())
    return pd.DataFrame({"Close": closes}, pd.date_range("2024-01-01", periods=count))


def scored(source, *flags):
    return json.loads(trainer("eval", source, "--episodes", 2, "--json", *flags).stdout)


def small(file, **more):
    return settings(**SMALL, game__options=json.dumps({"prices": str(file), "window": 2, "length": 16}), **more)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A run that has learnt to buy, and what it printed."""
    folder = tmp_path_factory.mktemp("trading")
    prices().to_csv(folder / "a.csv")
    result = trainer("train", "--game", TRADING, "--out", folder / "run", *small(folder / "a.csv", steps=2048))
    return folder / "run", result.stderr


def test_a_run_is_chosen_on_validation_and_reported_on_test(trained):
    run, printed = trained
    assert "Learning on the train period (2024-01-04 to 2024-04-29)" in printed
    assert "on the validation period (2024-04-30 to 2024-06-08)" in printed.partition("Exported")[2]
    # It buys at the first open, which here is the first close, and so has 39 days of each period's trend.
    commission = 100 * math.log(1.001)
    assert float(RunFolder(run).load_best().spec.about["evaluation_return"]) == pytest.approx(78 - commission)
    returns = np.array([1 / 1.001, *[math.exp(-0.01)] * 39]) - 1
    sharpe = f"{returns.mean() / returns.std(ddof=1) * math.sqrt(365.25):.2f}"
    assert printed.splitlines()[-4:] == [
        TEST_PERIOD,
        "              return  Sharpe ratio  worst drawdown  turnover",
        f"policy        -32.4%  {sharpe}       32.4%           1.0",
        f"buy-and-hold  -32.4%  {sharpe}       32.4%           1.0",
    ]


def test_eval_reports_the_test_period_with_no_interval(trained):
    run, _ = trained
    found = scored(run)
    assert (found["period"]["name"], found["lengths"], found["interval"]) == ("test", [40, 40], None)
    assert (found["period"]["learnt_on"], found["period"]["chosen_on"]) == (False, False)
    assert found["performance"]["buy_and_hold"]["return"] == pytest.approx(math.exp(-0.39) / 1.001 - 1)
    printed = trainer("eval", run, "--checkpoint", "last", "--sample").stdout
    assert f"{TEST_PERIOD}\n" in printed
    assert "interval" not in printed


@pytest.mark.parametrize(
    ("period", "remark"),
    [
        ("train", "The policy was trained on bars of this period"),
        ("validation", "The policy was chosen on bars of this period"),
        ("2024-04-29..2024-07-01", "The policy was trained on bars of this period"),
        ("2024-07-01..", "the given period, 2024-07-01 to 2024-07-18\n"),
    ],
)
def test_eval_takes_another_period_and_says_if_the_policy_has_seen_it(trained, period, remark):
    assert remark in trainer("eval", trained[0], "--episodes", 1, "--game-option", f"period={period}").stdout


def test_play_reports_what_eval_does(trained):
    run, _ = trained
    with Server(f"trader={run / 'policy.onnx'}") as server:
        command = ["play", "trader", "--server", server.address, "--episodes", "2"]
        text, as_json = (CliRunner().invoke(playcall_app, [*command, *flag]).stdout for flag in ([], ["--json"]))
    assert TEST_PERIOD in text
    assert "deviation" not in text
    played, expected = json.loads(as_json), scored(run)
    assert all(played[key] == expected[key] for key in ("returns", "period", "performance"))


def test_a_run_keeps_its_periods_when_its_file_grows(trained, tmp_path):
    run, _ = trained
    prices(300).to_csv(tmp_path / "a.csv")
    assert scored(run, "--game-option", f"prices={tmp_path / 'a.csv'}")["period"]["first"] == "2024-06-09"
    prices().to_csv(tmp_path / "a.csv")
    learn(["trading-unreal", *settings(steps=1, game__options__prices=tmp_path / "a.csv")], tmp_path / "run")
    prices(300).to_csv(tmp_path / "a.csv")
    again = ["trading-unreal", *settings(steps=1500, game__options__prices=tmp_path / "a.csv")]
    about = learn(again, tmp_path / "run", resume=True).load_last().spec.about
    assert (about["learnt_on"], about["chosen_on"]) == ("2024-02-03..2024-04-29", "2024-04-30..2024-06-08")


def test_a_sweep_chooses_on_validation(trained, tmp_path):
    flags = settings(steps=256, sweep="{space: {seed: [1]}}")
    printed = trainer("sweep", trained[0] / "config.yaml", "--trials", 1, "--out", tmp_path, *flags).stderr
    assert "on the validation period" in printed.partition("Trial 0 scored")[2]


def test_train_takes_a_dataframe_with_features(tmp_path):
    options = {"prices": prices().assign(Volume=range(200)), "features": ["Volume"], "window": 2}
    result = train(game=TRADING, set=SMALL | {"game.options": options}, steps=256, out=tmp_path)
    assert result.evaluate(2) == scored(tmp_path)
    assert result.evaluate(1)["period"]["first"] == "2024-06-09"
    assert result.evaluate(1, game_options={"period": "validation"})["period"]["chosen_on"]
    with pytest.raises(BadInput, match=r'begun with "game\.options\.prices"'):
        other = options | {"prices": prices().assign(Volume=0)}
        train(game=TRADING, set=SMALL | {"game.options": other}, steps=256, out=tmp_path, resume=True)


def test_a_game_from_a_callable_has_the_three_periods_too(tmp_path):
    result = train(game=lambda: gymnasium.make(TRADING, prices=prices()), set=SMALL, steps=256, out=tmp_path)
    assert RunFolder(tmp_path).load_best().spec.about["chosen_on"] == "2024-04-30..2024-06-08"
    assert result.evaluate(1)["period"]["first"] == "2024-06-09"


def test_a_later_run_knows_what_its_starting_weights_were_trained_on(trained, tmp_path):
    config = str(trained[0] / "config.yaml")
    learn([config, *settings(steps=256, game__options__period="all")], tmp_path / "all")
    learn([config, *settings(steps=256, start_from=tmp_path / "all")], tmp_path / "later")
    assert scored(tmp_path / "later")["period"]["learnt_on"]


def test_a_policy_from_recordings_does_not_claim_to_be_new_to_a_period(trained, tmp_path):
    with Server(f"trader={trained[0] / 'policy.onnx'}", "--record", tmp_path / "recorded") as server:
        CliRunner().invoke(playcall_app, ["play", "trader", "--server", server.address, "--episodes", "2"])
        server.stop()
    learn(["cartpole-clone", *settings(game="null", episodes=tmp_path / "recorded", steps=64)], tmp_path / "run")
    assert "does not say which bars it learnt on" in trainer("eval", tmp_path / "run", "--episodes", 1).stdout


def test_a_stored_run_whose_game_cannot_be_given_its_old_bars_is_refused(tmp_path):
    run = shutil.copytree(STORED, tmp_path / "run")
    with pytest.raises(BadInput, match='build the trading game with the option "validation_split" as false'):
        learn([str(run / "config.yaml"), "game.options.validation_split=null"], run, resume=True)


def test_a_stored_policy_file_is_scored_on_bars_that_it_has_not_seen():
    period = scored(STORED / "policy.onnx")["period"]
    assert (period["name"], period["first"], period["learnt_on"]) == ("test", "2010-07-27", False)
    assert scored(STORED / "policy.onnx", "--game-option", "period=validation")["period"]["learnt_on"]


def test_a_stored_run_resumes_on_its_own_training_bars(tmp_path, capsys):
    run = shutil.copytree(STORED, tmp_path / "run")
    last = learn([str(run / "config.yaml")], run, resume=True).load_last()
    assert "cannot be restored" not in capsys.readouterr().err
    assert (last.steps, last.spec.about["chosen_on"]) == (512, "2000-03-06..2010-07-26")
    assert last.recipe == load_recipe(str(STORED / "config.yaml"))
