import itertools

import pytest
import torch
from torch.testing import assert_close

from playcall.errors import BadInput
from playcall_trainer.agents.shared.optimiser import Optimiser, OptimiserSettings
from playcall_trainer.agents.shared.targets import TargetNetwork, TargetSettings
from playcall_trainer.evaluation.episodes import evaluate
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.export.writing import export_policy
from playcall_trainer.recipe.defaults import default_document
from playcall_trainer.recipe.files import parse_recipe
from playcall_trainer.recipe.schema import FORMAT_VERSION
from playcall_trainer.schedules import Clock, constant
from tests.games.toys import COUNTER, PLAYABLE
from tests.trainer.learners import learner, strict, trained

REPLAY = {
    "start": 10,
    "rollout": 8,
    "updates": 2,
    "n_step": 2,
    "replay": {"batch": 8, "sequence_length": 4, "burn_in": 1},
}
BRIEF = {
    "ppo": {"rollout": 8, "epochs": 1, "shared_trunk": True},
    "a2c": {"shared_trunk": True},
    "a2c_q": {},
    "reinforce": {},
    "sarsa": {},
    "dqn": REPLAY,
    "ddpg": REPLAY,
    "sac": REPLAY,
}
RESEARCH = {"nec": {"start": 0, "rollout": 10, "entries": 12, "neighbours": 3}, "hierarchical": REPLAY}
MEMORIES = [None, "window", "rnn", "gru", "lstm", "peephole_lstm", "stack"]
DISCRETE, CONTINUOUS, MIXED = ["discrete", "masked"], ["box"], ["tuple"]


def is_supported(agent, memory, spaces):
    if agent in ("ddpg", "sac") and memory:
        return False
    return spaces in {"ddpg": CONTINUOUS, "dqn": DISCRETE, "sarsa": DISCRETE, "a2c_q": DISCRETE}.get(agent, [spaces])


def every_pair():
    """Few cases that between them hold every supported pair of agent, memory and kind of action."""
    cases = [case for case in itertools.product(BRIEF, MEMORIES, DISCRETE + CONTINUOUS + MIXED) if is_supported(*case)]
    wanted = {pair for case in cases for pair in itertools.combinations(case, 2)}
    while wanted:
        best = max(cases, key=lambda case: len(wanted.intersection(itertools.combinations(case, 2))))
        wanted -= set(itertools.combinations(best, 2))
        yield best


def trains_exports_and_plays(agent, folder):
    policy = agent.policy
    before = [parameter.clone() for parameter in policy.network.trunk.parameters()]
    trained(agent)
    assert not any(map(torch.equal, before, policy.network.trunk.parameters()))
    export_policy(policy, policy.spec(), folder / "policy.onnx")
    # The game itself refuses an action outside its space or its mask.
    evaluate(open_policy_file(folder / "policy.onnx"), agent.source.games, episodes=6, seed=0, sample=True)


@pytest.mark.parametrize(("kind", "memory", "spaces"), list(every_pair()))
def test_every_pair_trains_and_exports(tmp_path, kind, memory, spaces):
    settings = {"kind": kind, "learning_rate": 0.01} | BRIEF[kind]
    trains_exports_and_plays(learner(strict(spaces), settings, memory=memory, units=[8]), tmp_path)


PIXELS = {"kind": "conv2d", "layers": [{"channels": 4, "padding": 2, "dilation": 2, "batch_norm": True}]}
OPTIONS = {
    "dirichlet": ("shares", {"kind": "ppo", "continuous_head": "dirichlet", "optimiser": {"kind": "adamw"}}, {}),
    "squashed, from a series": (
        "box",
        {"kind": "a2c", "continuous_head": "squashed", "n_step": 1, "optimiser": {"kind": "rmsprop"}},
        {"encoder": {"kind": "conv1d", "layers": [{"channels": 4, "kernel": 2}]}, "frames": 2, "activation": "elu"},
    ),
    "a Q-value per pixel": (
        "screen",
        {"kind": "dqn", "head": "pixel", "double": True, "optimiser": {"kind": "sgd", "clip_value": 1}},
        {"encoder": PIXELS, "units": [], "frames": 2, "combine_frames": "maximum", "initialiser": "xavier"},
    ),
    "noisy, duelling, and memories in layers": (
        "masked",
        {"kind": "dqn", "head": "duelling", "target": None, "exploration": {"kind": "boltzmann"}},
        {"noisy": True, "memory": ["gru", ["stack", "window"]], "last_action": True, "initialiser": "kaiming"},
    ),
    "self-imitation and auxiliary tasks": (
        "channels-last",
        {"kind": "ppo", "self_imitation": {}, "auxiliary": {"off_policy": 1, "sequence_length": 4}},
        {"memory": "lstm", "frames": 2},
    ),
    "episodic control": ("discrete", {"kind": "nec"}, {"frames": 2}),
    "goals": ("masked", {"kind": "hierarchical"}, {"memory": "lstm", "last_action": True}),
    "elites": ("multi-binary", {"kind": "reinforce", "elite_percentile": 50, "optimiser": {"kind": "adadelta"}}, {}),
}


@pytest.mark.parametrize("option", OPTIONS)
def test_each_further_part_trains_and_exports(tmp_path, option):
    spaces, settings, network = OPTIONS[option]
    agent = learner(
        strict(spaces), (BRIEF | RESEARCH)[settings["kind"]] | settings | {"learning_rate": 0.01}, **network
    )
    trains_exports_and_plays(agent, tmp_path)


@pytest.mark.parametrize("kind", BRIEF)
def test_every_agents_defaults_learn_from_any_space_or_name_what_they_cannot_play(kind):
    refused = {}
    for spaces in PLAYABLE:
        stated = {"game": strict(spaces), "agent": {"kind": kind}}
        document = default_document(parse_recipe(stated, "test"), stated, FORMAT_VERSION)
        try:
            trained(learner(strict(spaces), {"kind": kind} | document["agent"] | BRIEF[kind], **document["network"]))
        except BadInput as error:
            refused[spaces] = str(error)
    continuous = {"box", "unbounded", "integers", "tuple", "dict"}
    expected = {"sac": {"unbounded"}, "ddpg": set(PLAYABLE) - {"box", "integers"}}
    expected |= dict.fromkeys(("dqn", "sarsa", "a2c_q"), continuous)
    assert refused.keys() == expected.get(kind, set())
    assert all('"ppo"' in message or '"sac"' in message for message in refused.values())


QUICK_REPLAY = {"start": 10, "updates": 4, "replay": {"batch": 16}, "target": {"rate": 0.3}}


@pytest.mark.parametrize(
    ("settings", "output"),
    [
        ({"kind": "ppo", "rollout": 10, "epochs": 3, "minibatches": 1}, "value"),
        ({"kind": "a2c", "n_step": 3}, "value"),
        ({"kind": "a2c_q", "gae_lambda": 0.9}, "q_values"),
        ({"kind": "sarsa", "n_step": 3}, "q_values"),
        ({"kind": "dqn", "n_step": 3} | QUICK_REPLAY, "q_values"),
    ],
    ids=lambda value: value["kind"] if isinstance(value, dict) else value,
)
def test_a_time_limit_is_not_a_terminal_state(settings, output):
    game = {"id": COUNTER, "options": {"increment": 0}, "copies": 2}
    common = {"discount": 0.9, "learning_rate": {"start": 0.3, "floor": 0.02, "steps": 1500}}
    agent = trained(learner(game, settings | common, units=[]), rounds=150)
    values = agent.policy.predict(agent.source.peek().observations, {}).outputs[output]
    assert_close(values, torch.full_like(values, 10), atol=0.2, rtol=0)


@pytest.mark.parametrize(
    ("settings", "expected"), [({"every": 2}, [0, 8, 8]), ({"rate": 0.5}, [4, 6, 7]), (None, [8] * 3)]
)
def test_a_target_is_copied_averaged_or_absent(settings, expected):
    network = torch.nn.Linear(1, 1)
    torch.nn.init.zeros_(network.bias)
    target = TargetNetwork(network, settings and TargetSettings(**settings))
    torch.nn.init.constant_(network.bias, 8)
    assert [target.update() or target.network.bias.item() for _ in range(3)] == expected


@pytest.mark.parametrize(("kind", "attribute", "count"), [("sac", "critics", 2), ("ddpg", "critic", 1)])
def test_a_critics_batch_norms_learn_their_statistics(kind, attribute, count):
    agent = trained(learner(strict("box"), {"kind": kind} | REPLAY, encoder=PIXELS, units=[4]))
    saved = getattr(agent, attribute).state_dict()
    for weights in saved["_networks"], saved["_target"]["network"]:
        means = [tensor for name, tensor in weights.items() if name.endswith("running_mean")]
        assert [mean.all() for mean in means] == [True] * count


@pytest.mark.parametrize("kind", ["adam", "adamw", "sgd"])
def test_the_optimiser_steps_and_clips_as_torchs_own_does(kind):
    ours, theirs = (torch.nn.Parameter(torch.arange(6.0).reshape(2, 3)) for _ in range(2))
    optimiser = Optimiser([ours], OptimiserSettings(kind=kind, weight_decay=0.1, clip_norm=2), constant(0.1), Clock(1))
    maker = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW, "sgd": torch.optim.SGD}[kind]
    reference = maker([theirs], lr=0.1, weight_decay=0.1, **{} if kind == "sgd" else {"eps": 1e-5})
    for scale in (1, 0.01, 5, 0.1):
        optimiser.minimise(scale * ours.T.square().sum())
        reference.zero_grad()
        (scale * theirs.square().sum()).backward()
        torch.nn.utils.clip_grad_norm_([theirs], 2)
        reference.step()
        assert_close(ours, theirs)


@pytest.mark.parametrize(("share", "rises"), [(1.0, True), (0.1, False)])
def test_discrete_sacs_temperature_moves_toward_its_target_entropy(share, rises):
    agent = learner(strict("masked"), {"kind": "sac", "entropy_share": share, "learning_rate": 0.01} | REPLAY)
    trained(agent, rounds=5)
    assert (agent.temperature["log"].exp() > agent.settings.initial_temperature) == rises


@pytest.mark.parametrize(
    ("settings", "network", "message"),
    [
        ({"kind": "sac"}, {"memory": "gru"}, "sac takes no memory"),
        ({"kind": "dqn", "double": True, "target": None}, {}, "needs a target network"),
        ({"kind": "dqn", "exploration": {"kind": "gaussian"}}, {}, "should be one of 'epsilon_greedy', 'boltzmann'"),
        ({"kind": "dqn", "head": "pixel"}, {}, "needs a conv2d"),
        ({"kind": "a2c", "n_step": 2, "gae_lambda": 0.9}, {}, "give one of them"),
        ({"kind": "reinforce", "elite_percentile": 70, "centre_returns": True}, {}, "count equally"),
        ({"kind": "nec"}, {"memory": "gru"}, "nec takes no memory"),
        ({"kind": "nec", "entries": 20}, {}, "20 neighbours need more than 20 entries"),
        ({"kind": "a3c", "self_imitation": {}}, {}, "not with a3c"),
        ({"kind": "maml", "inner": {"kind": "ppo", "discount": 0.5}}, {}, 'set "agent.discount"'),
        ({"kind": "ppo"}, {"combine_frames": "maximum"}, "maximum of one frame"),
    ],
)
def test_a_combination_that_makes_no_sense_is_refused(settings, network, message):
    with pytest.raises(BadInput, match=message):
        learner("CartPole-v1", settings, **network)


def test_the_moments_of_a_dead_unit_never_become_subnormal():
    weight = torch.nn.Parameter(torch.ones(1))
    optimiser = Optimiser([weight], OptimiserSettings(), constant(0.1), Clock(1))
    optimiser.minimise(weight.sum())
    for _ in range(1000):
        optimiser.minimise(0 * weight.sum())
        mean = optimiser.state_dict()["state"][0]["exp_avg"]
        assert mean == 0 or mean >= torch.finfo().tiny
    assert mean == 0
