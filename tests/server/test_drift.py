"""Drift: what the check names in a sample of steps, and what it leaves alone."""

import numpy as np
import pytest

import playcall
from playcall.drift.samples import columns, describe, sampled_spaces, thinned
from playcall.errors import BadInput
from playcall.formats.spec import PolicySpec, Space, list_members
from playcall_server.engine.live_sample import LiveSample
from playcall_server.engine.stats import VersionStats
from tests.support.distributions import trained_on
from tests.support.policies import FLOAT, write_adder
from tests.support.servers import Server

EPISODE_STEPS = 50
SPACES = (
    Space("self", FLOAT, (5,)),
    Space("screen", np.dtype(np.uint8), (1, 40, 40)),
    *list_members(Space("enemies", FLOAT, (2,)), 24),
)


def steps(seed, games, count):
    """`self` has two plain sensors, a ray that mostly sees nothing, a level that lasts an episode, and a constant."""
    random = np.random.default_rng(seed)
    for step in range(count // games):
        if step % EPISODE_STEPS == 0:
            levels = random.integers(0, 3, games)
        rays = random.random(games) * (random.random(games) < 0.3)
        own = np.stack([random.normal(0, 1, games), random.normal(5, 0.2, games), rays, levels, np.ones(games)], 1)
        counts = random.integers(0, 25, games, np.int32)
        enemies = random.normal(10, 1, (games, 24, 2)) * (np.arange(24) < counts[:, None])[..., None]
        screens = random.integers(20, 120, (games, 1, 40, 40), np.uint8)
        yield {"self": own, "screen": screens, "enemies": enemies, "enemies.count": counts}


@pytest.fixture(scope="module")
def spec():
    plain, played = PolicySpec(SPACES, SPACES[:1]), list(steps(0, 8, 4000))
    sample = {s.name: thinned(s, np.concatenate([step[s.name] for step in played])) for s in sampled_spaces(plain)}
    values = {space.name: columns(space, sample)[0] for space in SPACES}
    trained = tuple(describe(name, each, each.min(0), each.max(0)) for name, each in values.items())
    return PolicySpec.from_json(PolicySpec(SPACES, SPACES[:1], distributions=trained).to_json())


def looks(spec, games, count, fault=lambda step: None):
    stats = VersionStats()
    sample = LiveSample(spec, stats)
    for number, step in enumerate(steps(1, games, count), 1):
        fault(step)
        stats.steps += games
        sample.add({space.name: step[space.name].astype(space.dtype) for space in SPACES}, games, ())
        stats.episodes += games * (number % EPISODE_STEPS == 0)
        if number * games % 1000 < games:
            yield [(each.member, each.element, each.kind) for each in sample.drift(games)]


def scale(member, element, factor):
    def fault(step):
        step[member][..., element] *= factor

    return fault


def swap(step):
    step["self"][:, [0, 1]] = step["self"][:, [1, 0]]


@pytest.mark.parametrize("games", [1, 8, 50])
@pytest.mark.parametrize(
    ("fault", "named"),
    [
        (scale("self", 0, 10), {("self", 0, "out of range")}),
        (scale("self", 0, 0), {("self", 0, "stuck")}),
        (scale("self", 4, 2), {("self", 4, "out of range")}),
        (scale("enemies", 1, 10), {("enemies", 1, "out of range")}),
        (scale("screen", slice(None), 0), {("screen", None, "stuck")}),
        (swap, {("self", 0, "swapped"), ("self", 1, "swapped")}),
    ],
)
def test_a_broken_input_is_named_alone_within_two_thousand_steps(spec, games, fault, named):
    assert set(list(looks(spec, games, 2000, fault))[-1]) == named


def test_a_ray_that_mostly_sees_nothing_is_called_dead_once_enough_episodes_have_passed(spec):
    found = list(looks(spec, 8, 3000, scale("self", 2, 0)))
    assert (found[0], found[-1]) == ([], [("self", 2, "stuck")])


@pytest.mark.parametrize(("games", "count"), [(1, 8000), (8, 40_000), (500, 50_000)])
def test_sound_inputs_raise_no_alarm(spec, games, count):
    assert not any(looks(spec, games, count))


def test_a_magnified_input_that_stays_in_range_is_named_for_its_speed(tmp_path):
    def wave(speeds):
        return np.sin(np.arange(250)[:, None, None] * np.array(speeds) + np.arange(8)[:, None])

    slow = wave([0.03, 0.03])
    trained_on(write_adder(tmp_path / "npc.onnx"), {"": slow.reshape(-1, 2)}, {"": np.diff(slow, axis=0)})
    with Server(tmp_path) as server, playcall.connect(server.address) as client, client.group("npc") as group:
        for speeds, named in (([0.03, 0.03], set()), ([0.03, 0.3], {"observation[1]"})):
            for frame, observations in enumerate(wave(speeds)):
                # The agents come in another order in each frame.
                for key in np.roll(range(8), frame).tolist():
                    group.submit(key, observations[key])
                group.poll(60)
            assert {each.labels["input"] for each in server.samples("playcall_drifted_input_range")} == named


def test_figures_that_make_no_sense_are_refused(spec):
    with pytest.raises(BadInput, match='the distribution of "self" needs 5 finite numbers as its mode'):
        PolicySpec.from_json(spec.to_json().replace('"mode": [', '"mode": [1, ', 1))


def test_the_metrics_name_the_input_until_it_is_fixed_and_a_file_without_figures_has_none(tmp_path):
    random = np.random.default_rng(0)
    trained_on(write_adder(tmp_path / "npc.onnx"), {"": random.uniform(-1, 1, (999, 2))})
    write_adder(tmp_path / "old.onnx")
    with Server(tmp_path) as server, playcall.connect(server.address) as client:
        assert not client.describe("npc").spec.distributions

        def drifted(factors):
            with client.agents("old", 20) as old:
                for observations in random.uniform(-1, 1, (100, 20, 2)) * factors:
                    client.act("npc", observations)
                    old.step(observations)
            return [(each.labels, each.value) for each in server.samples("playcall_drifted_inputs")]

        assert drifted([1, 10]) == [({"policy": "npc", "version": "1"}, 1)]
        ranges = server.samples("playcall_drifted_input_range", input="observation[1]")
        assert [each.value for each in ranges] == pytest.approx([-10, 10, -1, 1], rel=0.1)
        assert drifted([1, 1]) == [({"policy": "npc", "version": "1"}, 0)]
