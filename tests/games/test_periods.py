"""The trading game's periods, measures and features."""

import math
import statistics
import warnings
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import data_equivalence
from typer.testing import CliRunner

from playcall.cli import app
from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games import capped, make_games
from playcall.games.episodes import play_episodes
from playcall.games.periods import period_of, select_period
from playcall.games.prices import ReadOptions, read_prices
from playcall.games.trading.orders import BUY, CLOSE, HOLD
from tests.games.playing import in_turn, make, play


def frame(count=100, frequency="D"):
    closes = 100 * np.exp(np.random.default_rng(0).normal(0, 0.02, count).cumsum())
    return pd.DataFrame({"Close": closes}, pd.date_range("2024-01-01", periods=count, freq=frequency))


def traded(seeds=1, **options):
    env = make("Trading", **{"prices": frame(), "window": 4} | options)
    times = {info["time"] for seed in range(seeds) for info in play(env, lambda _: [HOLD], seed).infos[1:]}
    return min(times), max(times)


def test_a_file_has_three_periods_that_do_not_overlap():
    assert traded(100, length=50) == ("2024-01-06", "2024-02-29")
    assert traded(period="validation") == ("2024-03-01", "2024-03-20")
    assert traded(period="test") == ("2024-03-21", "2024-04-09")


def test_each_split_starts_its_period():
    splits = {"validation_split": "2024-02-01", "split": date(2024, 3, 1)}
    assert traded(**splits) == ("2024-01-06", "2024-01-31")
    assert traded(period="validation", **splits) == ("2024-02-01", "2024-02-29")
    assert traded(period="test", **splits) == ("2024-03-01", "2024-04-09")
    with pytest.raises(BadInput, match="the test period starts before it, on 2024-03-21"):
        traded(validation_split="2024-04-01")


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("2024-02-01..2024-02-10", ("2024-02-01", "2024-02-10")),
        (["2024-02-01", "2024-02-10"], ("2024-02-01", "2024-02-10")),
        ("2024-04-01..", ("2024-04-01", "2024-04-09")),
        ((None, pd.Timestamp("2024-01-09")), ("2024-01-06", "2024-01-09")),
    ],
)
def test_a_period_may_be_given_as_dates(period, expected):
    assert traded(period=period) == expected


def test_a_last_date_includes_its_whole_day_and_a_time_only_itself():
    hours = frame(frequency="h")
    assert traded(prices=hours, period="2024-01-02..2024-01-02") == ("2024-01-02T00:00:00", "2024-01-02T23:00:00")
    assert traded(prices=hours, period="..2024-01-02 10:00+01:00")[1] == "2024-01-02T09:00:00"


@pytest.mark.parametrize(
    ("period", "message"),
    [("tests", '"validation", "test", "all", or dates'), ("1/2/24..", "a date such as"), ("2030-01-01..", "no bar")],
)
def test_a_period_that_cannot_be_played_is_refused(period, message):
    with pytest.raises(BadInput, match=message):
        traded(period=period)


def test_a_long_test_period_is_played_to_its_end(tmp_path):
    frame(10_100, "min").to_csv(tmp_path / "a.csv")
    game = GameSpec("playcall/Trading-v0", {"prices": str(tmp_path), "split": "2024-01-01T00:50", "length": 9})
    games = make_games(capped(game, None), 1)
    select_period(games, "test", {})
    assert play_episodes(games, lambda *_: {"": np.zeros((1, 1), int)}, 1, 0).lengths == [10_050]


def test_with_no_test_period_the_validation_period_is_scored():
    games = make_games(GameSpec("playcall/Trading-v0", {"prices": frame(), "split": "2030-01-01"}), 1)
    select_period(games, "test", {})
    assert str(period_of(games)) == "the validation period (2024-03-16 to 2024-04-09)"


def test_a_composite_holds_back_its_members_periods():
    members = {"pole": "CartPole-v1", "desk": {"id": "playcall/Trading-v0", "options": {"prices": "stocks"}}}
    games = make_games(GameSpec("playcall/Composite-v0", {"games": members}), 1)
    select_period(games, "test", {})
    assert str(period_of(games)) == "the test period (2010-07-27 to 2013-03-01)"


def test_the_measures_match_those_worked_out_by_hand():
    prices = frame(6).assign(Open=[100, 100, 100, 120, 90, 90], Close=[100, 100, 120, 90, 99, 150])
    env = make("Trading", prices=prices, period="all", window=1, commission=0)
    policy, buy_and_hold = play(env, in_turn([BUY], [HOLD], [CLOSE], [HOLD])).infos[-1]["performance"]

    def sharpe(*returns):
        return statistics.mean(returns) / statistics.stdev(returns) * math.sqrt(365.25)

    assert policy == pytest.approx(
        {"return": -0.1, "sharpe_ratio": sharpe(0.2, -0.25, 0, 0), "worst_drawdown": 0.25, "turnover": 2}
    )
    assert buy_and_hold == pytest.approx(
        {"return": 0.5, "sharpe_ratio": sharpe(0.2, -0.25, 0.1, 51 / 99), "worst_drawdown": 0.25, "turnover": 1}
    )


@pytest.mark.parametrize(
    "reshaped",
    [
        lambda table: table,
        lambda table: table["Close"],
        lambda table: table.rename_axis("Date").reset_index(),
        lambda table: table.tz_localize("America/New_York"),
        lambda table: table.assign(Ticker="X").rename_axis("Date").set_index("Ticker", append=True),
        lambda table: pd.concat({"X": table}, axis=1, names=["Ticker", "Price"]).swaplevel(axis=1),
    ],
)
def test_a_dataframe_plays_as_its_file_does(tmp_path, reshaped):
    frame().to_csv(tmp_path / "a.csv")
    one, other = (play(make("Trading", prices=each), lambda _: [BUY]) for each in (tmp_path, reshaped(frame())))
    assert one.rewards == other.rewards
    assert sum(one.rewards) == pytest.approx(
        100 * math.log(frame()["Close"].iloc[59] / frame()["Close"].iloc[33] / 1.001)
    )


def test_features_are_observed_up_to_the_latest_bar_and_gaps_are_filled_from_the_past():
    nan = math.nan
    prices = frame(8).assign(Volume=range(8), Signal=[nan, nan, -2, 3, nan, nan, 6, 7])
    env = make("Trading", prices=prices, features=["signal", "Volume"], period="all", window=2)
    episode = play(env, lambda _: [HOLD])
    assert episode.infos[0]["time"] == "2024-01-05"
    assert [each["features"].tolist() for each in episode.observations] == [
        [[3, 3], [3, 4]],
        [[3, 4], [3, 5]],
        [[3, 5], [6, 6]],
        [[6, 6], [7, 7]],
    ]


def test_later_features_change_nothing_before_them():
    def observed(values):
        env = make("Trading", prices=frame(20).assign(x=values), features="x", period="all", window=2)
        return tuple(play(env, lambda _: [BUY]).observations)

    one, other = observed(range(20)), observed([*range(10), *[1e6] * 10])
    assert data_equivalence(one[:8], other[:8], exact=True)
    assert not data_equivalence(one[8], other[8])


@pytest.mark.parametrize(
    "text",
    [
        "Date,Ticker,Close,RSI\n2024-01-12,A,1,30.5\n2024-01-12,B,2,-4",
        "Date;Ticker;Close;rsi\n12.01.2024;A;1;30,5\n12.01.2024;B;2;(4)",
        "Date,Ticker,Close,RSI\n2024-01-12,A,1,3.05e1\n2024-01-12,B,2,4-",
        "Date,A.Close,A.RSI,B.Close,B.RSI\n2024-01-12,1,3050%,2,-0.004K",
        "Price,Close,Close,RSI,RSI\nTicker,A,B,A,B\nDate,,,,\n2024-01-12,1,2,30.5,-4",
    ],
)
def test_each_asset_has_its_own_features_in_any_layout(text):
    assets = read_prices([text.encode()], ReadOptions(features=("RSI",)))
    assert {name: series.features["RSI"].tolist() for name, series in assets.items()} == {"A": [30.5], "B": [-4]}


def test_a_feature_among_columns_of_closes_belongs_to_every_asset():
    assets = read_prices([b"Date,A,B,Rate\n2024-01-12,1,2,-0.5"], ReadOptions(features=("Rate",)))
    assert {name: series.features["Rate"].tolist() for name, series in assets.items()} == {"A": [-0.5], "B": [-0.5]}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Date,Close,Volume\n2024-01-12,1,2", 'names "RSI", but the table has no such columns among Close, Volume'),
        ("Date,Close,RSI,rsi\n2024-01-12,1,2,3", "has 2 such columns"),
        ("Date,Close,RSI\n2024-01-12,1,high", "line 2: the \"RSI\" 'high' is not a number"),
        ("Date,Close,RSI\n2024-01-12,1,", 'has no value for "RSI"'),
        ("Date,Close,RSI\n2024-01-12,1,2\n2024-01-12,1,3", "line 3: prices has other features"),
    ],
)
def test_a_feature_that_cannot_be_read_says_why(rows, message):
    with pytest.raises(BadInput, match=message):
        read_prices([rows.encode()], ReadOptions(features=("RSI",)))


def test_other_columns_are_not_dropped_in_silence(tmp_path):
    rows = [f"{date(2024, 1, 1) + timedelta(day)},5,{day},up" for day in range(3)]
    (tmp_path / "X.csv").write_text("\n".join(["Date,Close,Volume,Mood", *rows]))
    with pytest.warns(UserWarning, match='not observed: Volume, Mood; name those to observe in .* "features"'):
        make("Trading", prices=str(tmp_path))
    with warnings.catch_warnings(action="error"):
        make("Trading", prices=str(tmp_path), features=[])
    printed = CliRunner().invoke(app, ["prices", str(tmp_path), "--feature", "Volume"]).stdout
    assert printed.endswith("last close 5, last Volume 2; other columns: Mood\n")
