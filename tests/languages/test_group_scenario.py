"""Plays scenario.yaml. Every poll waits for all of its decisions, so timing plays no part."""

from collections import Counter

import numpy as np
import pytest
import yaml

from tests.languages.builds import HERE
from tests.languages.reference import Reference
from tests.support.policies import write_recurrent
from tests.support.servers import Server
from tests.support.wire import wait_until

SEED = 2**63 + 7
VERSIONS = (1, 2)


class Scenario:
    """Most public methods are events. Rewards are multiples of a quarter, so their sums are exact in any order."""

    def __init__(self, group, folder, replicas, reference):
        self._group, self._folder, self._replicas, self._reference = group, folder, replicas, reference
        self._random = np.random.default_rng(0)
        self._waiting, self._refused = {}, set()
        self._counted_by_the_dead = Counter()
        self._episodes_checked = 0

    def run(self):
        for event in yaml.safe_load((HERE / "scenario.yaml").read_text(encoding="utf-8")):
            ((name, argument),) = event.items()
            getattr(self, name)(argument)

    def spawn(self, keys):
        for key in keys:
            assert key not in self._reference.lives
            self._think(key)

    def play(self, frames):
        """In each frame, two in three of the agents think."""
        for _ in range(frames):
            for key in self._reference.lives:
                if self._random.random() < 2 / 3 and key not in self._waiting and key not in self._refused:
                    self._think(key)
            self._check_poll()
            if self._episodes_checked < self._reference.episodes.total():
                self.check_returns()

    def die(self, rewards):
        for key, reward in rewards.items():
            self._finish(key, reward, None)

    def time_limit(self, rewards):
        for key, reward in rewards.items():
            self._finish(key, reward, self._observe())

    def bad_observation(self, step):
        self._group.submit(step["key"], step["observation"], step["reward"], outputs=["logits"])
        self._reference.submit(step["key"], step["reward"])
        self._refused.add(step["key"])

    def publish(self, version):
        self._reference.publish(version, write_recurrent(self._folder / f"npc/{version}.onnx", seed=version))
        wait_until(lambda: all(each.metric("playcall_current_version") == version for each in self._running()))

    def kill(self, name):
        self._counted_by_the_dead.update(_counts(self._replicas[name]))
        self._replicas[name].kill()

    def start(self, name):
        self._replicas[name].start()

    def drain(self, name):
        """The game polls on, with no agent thinking, until the replica has exited."""
        self._counted_by_the_dead.update(_counts(self._replicas[name]))
        process = self._replicas[name].process
        process.terminate()
        wait_until(lambda: self._check_poll() or process.poll() is not None)
        assert process.returncode == 0

    def check_returns(self):
        counted = self._counted_by_the_dead.copy()
        for replica in self._running():
            counted.update(_counts(replica))
        for version in VERSIONS:
            assert counted["playcall_episodes_total", version] == self._reference.episodes[version]
            assert counted["playcall_episode_returns", version] == self._reference.returns[version]
        self._episodes_checked = self._reference.episodes.total()

    def _running(self):
        return [replica for replica in self._replicas.values() if replica.process.poll() is None]

    def _observe(self):
        return self._random.normal(size=4).astype(np.float32).tolist()

    def _think(self, key):
        self._waiting[key], reward = self._observe(), int(self._random.integers(-4, 5)) / 4
        self._group.submit(key, self._waiting[key], reward, outputs=["logits"])
        self._reference.submit(key, reward)

    def _finish(self, key, reward, final_observation):
        self._waiting.pop(key, None)
        self._group.finish(key, reward, final_observation=final_observation)
        self._reference.finish(key, reward)

    def _check_poll(self):
        decisions, errors, skipped = self._group.poll()
        assert {key: error.reason for key, error in errors.items()} == dict.fromkeys(self._refused, "BAD_INPUT")
        assert (decisions.keys(), skipped) == (self._waiting.keys(), 0)
        for key, observation in self._waiting.items():
            action, logits, version = self._reference.step(key, observation)
            # A matrix product's last bits depend on the size of its batch.
            outputs = {"logits": pytest.approx(logits, abs=1e-4)}
            assert decisions[key] == {"action": {"": action}, "outputs": outputs, "version": version}, key
        self._waiting, self._refused = {}, set()


class LocalScenario(Scenario):
    """With the policy inside the game, there is no replica to publish to, to stop or to count episodes."""

    def publish(self, _):
        pass

    kill = start = drain = publish

    def check_returns(self):
        pass


def _counts(replica):
    names = ("playcall_episodes_total", "playcall_episode_returns")
    return {(name, int(each.labels["version"])): each.value for name in names for each in replica.samples(name)}


def test_the_scenario_gives_the_references_actions_and_returns(group, tmp_path):
    reference = Reference(SEED)
    reference.publish(1, write_recurrent(tmp_path / "npc/1.onnx", seed=1))
    flags = ("--watch-interval", 0.1, "--grace-period", 3600)
    with Server(tmp_path, *flags) as a, Server(tmp_path, *flags) as b:
        group.open("npc", a, b, sample=True, seed=SEED)
        scenario = Scenario(group, tmp_path, {"a": a, "b": b}, reference)
        scenario.run()
        scenario.check_returns()
        assert reference.episodes.keys() == set(VERSIONS)
        assert a.metric("playcall_open_games") == len(reference.lives) == 0
        group.close()


@pytest.mark.local_only
def test_the_scenario_gives_the_same_actions_with_the_policy_inside_the_game(group, server, policies):
    reference = Reference(SEED)
    reference.publish(1, policies / "recurrent.onnx")
    group.open("recurrent", server, sample=True, seed=SEED)
    LocalScenario(group, policies, {}, reference).run()
    assert reference.episodes[1] > 15 and not reference.lives
