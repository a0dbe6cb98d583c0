import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from playcall.formats.noise import noise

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


def test_noise_is_uniform_and_never_reaches_the_ends():
    numbers = noise(np.arange(1000), np.ones(1000), 100)
    assert numbers.dtype == np.float32
    assert 0 < numbers.min() < numbers.max() < 1
    np.testing.assert_allclose(np.histogram(numbers, 10, (0, 1))[0], 10_000, rtol=0.04)
