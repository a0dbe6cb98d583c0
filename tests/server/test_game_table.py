import numpy as np

from playcall.formats.noise import noise
from playcall_server.engine.games import slots_of
from playcall_server.engine.snapshots import GameSnapshot
from tests.server.engines import adder_engine


def test_a_game_keeps_its_sampling_as_slots_are_added_reused_and_compacted(policies):
    (policy,) = adder_engine(policies).policies
    table, random, games = policy.games, np.random.default_rng(0), []
    for seed in range(60):
        sample = (True, False, None)[seed % 3]
        games += policy.open([GameSnapshot(seed)], (), first_row=0, pin=None, sample=sample, stream=None)
        if seed % 4 == 3:
            policy.remove([games.pop(random.integers(1, len(games)))])
        if seed % 16 == 15:
            table.compact()
        numbers = [seed] * len(games)
        sampling = table.sampling(policy.current, slots_of(games), numbers)
        assert sampling.mask.tolist() == [game.sample is True for game in games]
        assert np.array_equal(sampling.noise, noise([game.seed for game in games], numbers, 2))
