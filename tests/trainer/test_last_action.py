"""A server writes a demonstrated action into a policy's state exactly as the policy would have."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from playcall.formats.last_action import remembered
from playcall.formats.spec import PolicySpec, Space
from playcall_trainer.networks.actions import ActionCodec

FLOAT, WHOLE = np.dtype(np.float32), np.dtype(np.int64)
KINDS = [
    Space("", WHOLE, (), (0,), (1,), discrete=True),
    Space("", WHOLE, (), (-2,), (2,), discrete=True),
    Space("", WHOLE, (2, 2), (0, 1, 0, 3), (2, 2, 6, 3), discrete=True),
    Space("", FLOAT, (2,), (-1, 0.1), (3, 0.7)),
    Space("", FLOAT, (2,), (0, 2), (math.inf, 2)),
    Space("", FLOAT, (), (-3e38,), (3e38,)),
    Space("", WHOLE, (1,), (0,), (10,)),
]


@given(st.lists(st.sampled_from(KINDS), min_size=1, max_size=4))
def test_any_actions_are_remembered_as_the_network_encodes_them(kinds):
    spaces = tuple(
        Space(f"a{number}", kind.dtype, kind.shape, kind.low, kind.high, kind.discrete)
        for number, kind in enumerate(kinds)
    )
    random, codec = np.random.default_rng(0), ActionCodec(spaces)
    actions = {
        space.name: np.clip(random.uniform(-3, 7, (20, *space.shape)), *space.bounds).astype(space.dtype)
        for space in spaces
    }
    spec = PolicySpec((Space("", FLOAT),), spaces, state=(Space("last_action", FLOAT, (codec.feature_size,)),))
    expected = codec.features(codec.from_game({name: torch.tensor(array) for name, array in actions.items()}))
    assert remembered(spec, actions) == pytest.approx(expected.numpy(), abs=1e-6)
