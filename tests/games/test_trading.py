import math
from datetime import date, timedelta

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from playcall.errors import BadInput
from playcall.games.trading import Desk
from playcall.games.trading.orders import BUY, CLOSE, HOLD, SELL
from tests.games.playing import in_turn, make, play


def write_prices(path, bars):
    """Each bar is an open and a close, on consecutive days from 2024-01-01."""
    rows = [f"{date(2024, 1, 1) + timedelta(day)},{first},{last}" for day, (first, last) in enumerate(bars)]
    path.write_text("\n".join(["Date,Open,Close", *rows]))
    return str(path)


def random_bars(seed, count=60):
    return 100 * np.exp(np.random.default_rng(seed).normal(0, 0.02, 2 * count).cumsum()).reshape(count, 2)


def column(episode, name):
    return [info[name] for info in episode.infos]


def test_discrete_orders_match_a_ledger_worked_out_by_hand(tmp_path):
    bars = [(90, 90), (90, 95), (100, 110), (115, 120), (101, 99), (100, 90), (80, 70), (75, 60)]
    prices = write_prices(tmp_path / "a.csv", bars)
    env = make("Trading", prices=prices, period="all", window=1, commission=0.01, cash=10_100)
    episode = play(env, in_turn([BUY], [BUY], [CLOSE], [SELL], [HOLD], [CLOSE]))
    # Buy 100 at 100 and pay 100. A second buy adds nothing. Sell 100 at 101 and pay 101, which leaves 9,999.
    # Sell 99 short at 100 and pay 99, so cash is 19,800. Buy them back at 75 for 7,425 and pay 74.25.
    assert column(episode, "equity") == pytest.approx([10_100, 11_000, 12_000, 9_999, 10_890, 12_870, 12_300.75])
    assert column(episode, "commission") == pytest.approx([0, 100, 100, 201, 300, 300, 374.25])
    assert column(episode, "buy_and_hold") == pytest.approx([10_100, 11_000, 12_000, 9_900, 9_000, 7_000, 6_000])
    fills = [fill for fills in column(episode, "fills") for fill in fills]
    np.testing.assert_allclose(fills, [(0, 100, 100, 100), (0, -100, 101, 101), (0, -99, 100, 99), (0, 99, 75, 74.25)])
    assert sum(episode.rewards) == pytest.approx(100 * math.log(12_300.75 / 10_100))
    short = [-8_910 / 10_890, 19_800 / 10_890, 790 / 10_100]
    np.testing.assert_allclose(episode.observations[4]["internal"], short, rtol=1e-6)


def test_weights_match_a_ledger_worked_out_by_hand():
    desk = Desk(2, "weights", window=1, commission=0.01, cash=10_080)
    desk.place([0.5, 0.3, 0.2])
    desk.receive([[50, 60, 50, 60], [10, 10, 10, 10]])
    # Commission on 8,000 leaves 10,000: 100 units at 50, 300 at 10, and 2,000 in cash.
    assert (*desk.account.units, desk.account.cash, desk.equity) == pytest.approx((100, 300, 2_000, 11_000))
    desk.place([0, 0.25, 0])
    desk.receive([[51, 51, 51, 51], [20, 20, 20, 20]])
    # Selling 5,100 costs 51. Then 7,049 in cash buys 7,049 / 1.01 more of the second asset.
    bought = 7_049 / 1.01
    assert (*desk.account.units, desk.account.cash) == pytest.approx((0, 300 + bought / 20, 0), abs=1e-6)
    assert desk.account.commission_paid == pytest.approx(80 + 51 + bought / 100)


def test_the_window_holds_each_price_against_the_close_before_it():
    desk = Desk(2, window=2)
    for bar in ([1, 1, 1, 1], [1, 1, 1, 2], [4, 16, 1, 8], [8, 32, 2, 4]):
        desk.receive([bar, [5, 5, 5, 5]])
    doublings = [[1, 3, -1, 2, 0, 0, 0, 0], [0, 2, -2, -1, 0, 0, 0, 0]]
    np.testing.assert_allclose(desk.observe()["external"], 100 * math.log(2) * np.array(doublings), rtol=1e-6)


@pytest.mark.parametrize("orders", ["discrete", "weights"])
def test_future_prices_change_nothing_before_them(tmp_path, orders):
    def played(name, bars):
        prices = [write_prices(tmp_path / f"{name}{asset}.csv", bars[asset]) for asset in range(2)]
        env = make("Trading", prices=prices, orders=orders, period="all", window=4)
        env.action_space.seed(0)
        return play(env, lambda _: env.action_space.sample())

    bars = np.array([random_bars(0), random_bars(1)])
    changed = bars.copy()
    changed[:, 30, 1] *= 1.5
    changed[:, 31:] = random_bars(2, 29)
    one, other = played("one", bars), played("other", changed)
    step = 30 - 4
    assert data_equivalence(tuple(one.observations[:step]), tuple(other.observations[:step]), exact=True)
    assert (one.infos[:step], one.rewards[: step - 1]) == (other.infos[:step], other.rewards[: step - 1])
    assert one.infos[step]["fills"] == other.infos[step]["fills"] != []
    assert not data_equivalence(one.observations[step], other.observations[step])


@pytest.mark.parametrize("orders", ["discrete", "weights"])
def test_a_live_feed_gives_the_backtests_observations_and_fills(tmp_path, orders):
    bars = random_bars(0)
    env = make("Trading", prices=write_prices(tmp_path / "a.csv", bars), orders=orders, period="all", window=4)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in bars]
    backtest = play(env, in_turn(*actions))
    desk, live = Desk(1, orders, window=4), []
    for first, last in bars:
        reward = desk.receive([[first, max(first, last), min(first, last), last]])
        if desk.ready:
            live.append((desk.observe(), reward, desk.fills))
            desk.place(actions[len(live) - 1])
    observations, rewards, fills = zip(*live, strict=True)
    assert data_equivalence(observations, tuple(backtest.observations), exact=True)
    assert (list(rewards), list(fills)) == ([0, *backtest.rewards], column(backtest, "fills"))


def test_training_never_reaches_the_test_period(tmp_path):
    options = {"prices": write_prices(tmp_path / "a.csv", random_bars(0)), "split": "2024-02-01", "window": 4}
    train = make("Trading", length=20, validation_split=False, **options)
    times = {time for seed in range(40) for time in column(play(train, lambda _: [HOLD], seed), "time")[1:]}
    assert (min(times), max(times)) == ("2024-01-06", "2024-01-31")
    times = column(play(make("Trading", period="test", **options), lambda _: [HOLD]), "time")[1:]
    assert (times[0], times[-1], len(times)) == ("2024-02-01", "2024-02-29", 29)
    with pytest.raises(BadInput, match='"test" period has no bar to trade: there are 60 bars from 2024-01-01'):
        make("Trading", **options | {"period": "test", "split": "2025-01-01"}).reset()


def test_assets_trade_only_when_all_have_a_bar(tmp_path):
    (tmp_path / "a.csv").write_text("Date,Close\n" + "".join(f"2024-01-0{day},{day}\n" for day in (1, 2, 3, 5, 6, 7)))
    (tmp_path / "b.csv").write_text("Date,Close\n" + "".join(f"2024-01-0{day},{day}0\n" for day in (2, 3, 4, 6, 7, 8)))
    env = make("Trading", prices=str(tmp_path), assets=["B", "a"], period="all", window=1)
    episode = play(env, lambda _: [BUY, BUY])
    assert column(episode, "time") == ["2024-01-03", "2024-01-06", "2024-01-07"]
    assert [fill.price for fill in episode.infos[1]["fills"]] == [60, 6]


def test_apples_split_is_not_a_crash():
    episode = play(make("Trading", prices="stocks", assets="AAPL", period="all"), lambda _: [BUY])
    split = column(episode, "time").index("2005-02-28")
    assert np.abs(episode.observations[split]["external"][-1]).max() < 3
    assert column(episode, "equity") == pytest.approx(column(episode, "buy_and_hold"))


def test_a_short_that_loses_everything_ends_the_episode(tmp_path):
    prices = write_prices(tmp_path / "a.csv", [(1, 1), (1, 1), (1, 3), (3, 3)])
    episode = play(make("Trading", prices=prices, period="all", window=1), lambda _: [SELL])
    assert (episode.terminated, episode.rewards) == (True, [100 * math.log(0.01)])
    assert np.isfinite(episode.observations[-1]["internal"]).all()


@pytest.mark.parametrize(("orders", "takes_falls"), [("discrete", True), ("weights", False)])
def test_the_oracle_catches_every_move_of_the_periodic_market(orders, takes_falls):
    env = make("Trading", orders=orders, commission=0)
    episode = play(env, lambda _: env.unwrapped.oracle_action())
    moves = np.array([observation["external"][-1, 3] for observation in episode.observations[1:]])
    gains = np.array(episode.rewards)
    np.testing.assert_allclose(gains[moves > 0], moves[moves > 0], rtol=1e-5)
    assert ((gains[moves < 0] > 1e-9) == takes_falls).all()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Desk(1).receive([[1, 1, 1, 0]]), "4 positive prices"),
        (lambda: Desk(1).receive([[1, 1, 1, math.nan]]), "4 positive prices"),
        (lambda: Desk(2).receive([1, 1, 1, 1]), "each of 2 assets"),
        (lambda: Desk(1).observe(), "needs 33 bars"),
        (lambda: Desk(1).place([4]), "3 .close"),
        (lambda: Desk(1, "weights").place([-1, 2]), "from 0 to 1"),
    ],
)
def test_a_desk_refuses_what_it_cannot_use(mistake, message):
    with pytest.raises(BadInput, match=message):
        mistake()
