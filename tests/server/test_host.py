"""Hosting an engine for a program that brings its own models."""

from contextlib import closing

import numpy as np
import pytest

import playcall
from playcall.errors import UnknownPolicy
from playcall.formats.spec import PolicySpec, Space
from playcall_server.host import Host, Limits, ListenSettings, ModelOutputs, Security


class Scaler:
    """Multiplies its observation by a gain. It is also its own observer, which counts the steps."""

    device, digest, steps = "cpu", bytes(32), 0
    spec = PolicySpec((Space("", np.dtype("float32"), (1,)),), (Space("", np.dtype("float32"), (1,)),))

    def __init__(self, gain):
        self.gain = gain

    def expected_seconds(self, games):
        return 0.0

    def run(self, inputs):
        return ModelOutputs({"": self.gain * inputs.observations[""]}, {}, {})

    def on_step(self, games, *_):
        self.steps += len(games)

    def on_close(self, games):
        pass


def test_a_host_plays_each_policy_with_its_own_model_and_observer_until_it_has_finished():
    double, triple = Scaler(2), Scaler(3)
    policies = {"double": (double, double), "triple": (triple, triple)}
    with (
        closing(Host(ListenSettings.parse("127.0.0.1:0", None, Security()), Limits(), policies)) as host,
        playcall.connect(host.addresses) as client,
    ):
        first, second = client.agent("double"), client.agent("triple")
        assert [agent.step([1.0]).action[0] for agent in (first, second, second)] == [2, 3, 3]
        assert (double.steps, triple.steps, host.open_games("triple")) == (1, 2, 1)
        host.finish(lambda name: UnknownPolicy(f"{name} has retired"), grace_period=0)
        with pytest.raises(UnknownPolicy, match="double has retired"):
            client.agent("double").step([1.0])
