import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playcall.formats.noise import keyed_noise, noise, noise_keys

GAMMA = 0x9E3779B97F4A7C15
WORDS = st.integers(0, 2**64 - 1)
VECTORS = [[1163578, 8146194, 2330631], [1409135, 439437, 1949469], [8083969, 7727126, 5548650]]


def mix(bits):
    bits %= 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def test_noise_is_frozen():
    assert (noise([0, 7, 2**64 - 1], [1, 2, 2**64 - 1], 3) * 2**23 - 0.5).tolist() == VECTORS


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4))
def test_each_row_is_the_documented_hash_of_its_own_seed_and_step(games):
    expected = [
        [((mix(mix(mix(seed + GAMMA) + step * GAMMA) + index * GAMMA) >> 41) + 0.5) / 2**23 for index in (1, 2)]
        for seed, step in games
    ]
    assert noise(*zip(*games, strict=True), 2).tolist() == expected


@pytest.mark.parametrize("first_step", [0, 1000, 2**64 - 150])
@pytest.mark.parametrize(("games", "size", "lead"), [(1, 1, 0), (1, 6, 0), (64, 6, 0), (3, 5000, 0), (3, 2, 1)])
def test_noise_that_is_made_in_blocks_equals_that_of_single_steps(first_step, games, size, lead):
    for seeds in (range(games), range(7, 7 + games)):
        for step in (*range(first_step, first_step + 150 - lead), first_step + 1):
            numbers = [step] * (games - 1) + [step + lead]
            assert np.array_equal(keyed_noise(noise_keys(seeds), numbers, size), noise(seeds, numbers, size))


def test_noise_is_uniform_and_never_reaches_the_ends():
    numbers = noise(np.arange(1000), np.ones(1000), 100)
    assert numbers.dtype == np.float32
    assert 0 < numbers.min() < numbers.max() < 1
    np.testing.assert_allclose(np.histogram(numbers, 10, (0, 1))[0], 10_000, rtol=0.04)
