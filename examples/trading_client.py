"""Trades against a server as on a live feed: one bar comes in, and orders for the next go out."""

import argparse
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

import playcall
from playcall.games.prices import ReadOptions
from playcall.games.trading import Desk
from playcall.games.trading.markets import RecordedMarket, load_series

Array = NDArray[np.float64]


def trade(agent: playcall.Agent, desk: Desk, feed: Iterable[tuple[str, Array, Array]], names: list[str]) -> None:
    """The feed gives each bar's time, and for every asset its open, high, low and close, and any features."""
    for time, bar, features in feed:
        reward = desk.receive(bar, features)
        for fill in desk.fills:
            print(f"{time} {names[fill.asset]} {fill.units:+.4f} at {fill.price:.4f}")
        if desk.ruined:
            agent.close(reward, episode_end=True)
            break
        if desk.ready:
            desk.place(agent.step(desk.observe(), reward).action)
    else:
        agent.close(episode_end=True, final_observation=desk.observe())
    print(f"equity {desk.equity:.2f}")


def replay(server: str, policy: str, prices: str, assets: list[str] | None) -> None:
    """The test period of some price files stands in for a broker's feed."""
    with playcall.connect(server, wait=3) as client, client.agent(policy) as agent:
        game = agent.policy.spec.game
        trained = game.options if game else {}
        rules = {name: trained[name] for name in ("orders", "window", "commission", "cash") if name in trained}
        named = trained.get("features") or ()
        features = (named,) if isinstance(named, str) else tuple(named)
        series = load_series(prices, assets, ReadOptions(features=features))
        market = RecordedMarket(series, period="test", split=trained.get("split"))
        desk = Desk(len(market.names), features=len(features), **rules)
        past = market.stretch(desk.window + 1, np.random.default_rng())
        trade(agent, desk, zip(past.labels, past.bars, past.features, strict=True), market.names)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy")
    parser.add_argument("--server", default="localhost:50051")
    parser.add_argument("--prices", default="stocks", help="a price file or a folder of them")
    parser.add_argument("--assets", nargs="+", help="the default is all of them")
    try:
        replay(**vars(parser.parse_args()))
    except playcall.PlaycallError as error:
        raise SystemExit(f"error: {error}") from None
