import numpy as np
import pytest
import torch
from torch.testing import assert_close

from playcall_trainer.networks.dictionaries import NeuralDictionaries
from tests.games.toys import COUNTER
from tests.trainer.commands import learn, settings
from tests.trainer.learners import learner, trained


class BruteForce:
    """One action's entries by fingerprint, with the least recently used first."""

    def __init__(self):
        self.entries = {}

    def write(self, fingerprint, key, value):
        if fingerprint in self.entries:
            value = 0.75 * self.entries.pop(fingerprint)[1] + 0.25 * value
        elif len(self.entries) == 6:
            del self.entries[next(iter(self.entries))]
        self.entries[fingerprint] = key, value

    def look_up(self, query, count):
        distances = {name: ((key - query) ** 2).sum() for name, (key, _) in self.entries.items()}
        nearest = sorted(distances, key=distances.get)[:count]
        for name in nearest:
            self.entries[name] = self.entries.pop(name)
        values = [self.entries[name][1] for name in nearest]
        return np.average(values, weights=[1 / (distances[name] + 0.001) for name in nearest]) if nearest else 0


@pytest.mark.parametrize("neighbours", [1, 3])
def test_lookup_update_and_eviction_match_brute_force(neighbours):
    random = np.random.default_rng(0)
    dictionaries, expected = NeuralDictionaries(2, 6, 3, neighbours), [BruteForce(), BruteForce()]
    for _ in range(40):
        query = torch.tensor(random.normal(size=(1, 3))).float()
        slots = dictionaries.nearest(query)
        assert_close(dictionaries.nearest_of(query, torch.tensor([1])), slots[:, 1])
        found = dictionaries.kernel_average(query[:, None], slots, dictionaries.keys[slots], dictionaries.values[slots])
        np.testing.assert_allclose(found[0], [each.look_up(query[0].numpy(), neighbours) for each in expected], 0, 1e-5)
        for rank in range(neighbours):
            dictionaries.touch(slots[..., rank])

        keys, returns = random.normal(size=(3, 3)).astype(np.float32), random.normal(size=3)
        actions, fingerprints = random.integers(2, size=3), random.integers(12, size=3)
        dictionaries.write(torch.tensor(keys), actions, returns, fingerprints, rate=0.25)
        for action, *entry in zip(actions, fingerprints, keys, returns, strict=True):
            expected[action].write(*entry)
    assert [set(each.tolist()) for each in dictionaries.fingerprints.split(6)] == [
        set(each.entries) for each in expected
    ]


def nec(**changes):
    brief = {"kind": "nec", "entries": 8, "neighbours": 2, "start": 0, "discount": 0.5, "rollout": 4} | changes
    return learner({"id": COUNTER, "copies": 1}, brief, normalise=False, units=[4])


def test_n_step_returns_are_written_when_the_episode_ends():
    agent = nec(n_step=3)
    dictionaries = agent.policy.network.head.dictionaries
    agent.collect()
    assert not dictionaries.values.any()
    agent.collect()
    assert sorted(dictionaries.values[dictionaries.values > 0].tolist()) == [1, 1.5, 1.75, 1.75, 1.75]


def test_replay_trains_the_encoder_the_keys_and_the_values():
    agent = trained(nec(), rounds=3)
    dictionaries = agent.policy.network.head.dictionaries
    learnt = [dictionaries.keys, dictionaries.values, *agent.policy.network.trunk.parameters()]
    fresh = agent.collect()
    before = [each.clone() for each in learnt]
    agent.update(fresh)
    assert not any(map(torch.equal, before, learnt))
    filled = dictionaries.values != 0
    assert_close(dictionaries.squared_lengths[filled], dictionaries.keys[filled].square().sum(-1))


@pytest.mark.parametrize(("steps", "warned"), [(8, True), (300, False)])
def test_a_run_that_ends_before_any_episode_says_so(tmp_path, capsys, steps, warned):
    learn(
        ["fourrooms-nec", *settings(steps=steps, agent__start=0, agent__rollout=1, evaluation="{episodes: 0}")],
        tmp_path,
    )
    assert ("nothing was learnt" in capsys.readouterr().err) == warned
