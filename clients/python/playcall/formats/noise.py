"""The random numbers behind sampled actions, as a pure function of a game's seed and step number.

With no generator to carry, a game samples alike whoever shares its batch and whichever replica answers:

    key = mix(seed + GAMMA)
    bits[i] = mix(mix(key + step_number * GAMMA) + (i + 1) * GAMMA)
    noise[i] = ((bits[i] >> 41) + 0.5) / 2**23

`mix` is the SplitMix64 finaliser, and sums and products wrap at 64 bits. 23 bits and a half fit a float32 exactly,
whereas 24 could round up to 1.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playcall.formats.members import Array

# An operation takes half as long with an array of no axes as with a scalar, which numpy must convert each time.
_GAMMA = np.array(0x9E3779B97F4A7C15, np.uint64)
_FACTORS = [np.array(factor, np.uint64) for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)]
_SHIFTS = [np.array(shift, np.uint64) for shift in (30, 27, 31)]
_DROPPED_BITS = np.array(41, np.uint64)
_HALF, _UNIT = np.array(0.5, np.float32), np.array(2**-23, np.float32)
# Hashing this many numbers takes only about three times as long as hashing one.
_BLOCK_NUMBERS = 4096
_MAX_BLOCK_STEPS = 64


def noise(seeds: ArrayLike, step_numbers: ArrayLike, size: int) -> NDArray[np.float32]:
    """Uniform numbers strictly between 0 and 1, [B, size], from seeds [B] and step numbers [B]."""
    return _hash(noise_keys(seeds), np.asarray(step_numbers, np.uint64), size)


def noise_keys(seeds: ArrayLike) -> Array:
    """The part of the hash that is the same at every step of a game."""
    return _mix(np.asarray(seeds, np.uint64) + _GAMMA)


def keyed_noise(keys: Array, step_numbers: Sequence[int], size: int) -> NDArray[np.float32]:
    """The same as `noise`, for a caller that keeps its games' keys. The result must not be written to.

    Games that share a step number, as one game or a vector does, will probably take their next steps together too.
    Their noise is therefore made for a block of steps at a time.
    """
    steps = min(_BLOCK_NUMBERS // (len(keys) * size), _MAX_BLOCK_STEPS)
    if steps < 2 or step_numbers.count(number := step_numbers[0]) < len(keys):
        return _hash(keys, np.array(step_numbers, np.uint64), size)
    numbers: NDArray[np.float32] = _block(keys.tobytes(), number - number % steps, steps, size)[number % steps]
    return numbers


@lru_cache(256)
def _block(keys: bytes, first_step: int, steps: int, size: int) -> NDArray[np.float32]:
    """Noise [steps, B, size]."""
    step_numbers = np.arange(steps, dtype=np.uint64) + np.uint64(first_step)
    return _hash(np.frombuffer(keys, np.uint64), step_numbers[:, None], size)


def _hash(keys: Array, step_numbers: Array, size: int) -> NDArray[np.float32]:
    steps = _mix(keys + step_numbers * _GAMMA)
    bits = _mix(steps[..., None] + np.arange(1, size + 1, dtype=np.uint64) * _GAMMA)
    numbers: NDArray[np.float32] = ((bits >> _DROPPED_BITS).astype(np.float32) + _HALF) * _UNIT
    return numbers


def _mix(bits: Array) -> Array:
    bits = (bits ^ (bits >> _SHIFTS[0])) * _FACTORS[0]
    bits = (bits ^ (bits >> _SHIFTS[1])) * _FACTORS[1]
    mixed: Array = bits ^ (bits >> _SHIFTS[2])
    return mixed
