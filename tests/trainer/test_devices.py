"""The code that a GPU runs, on torch's meta device: its tensors have no numbers, so nothing there can be waited for."""

import json

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from playcall_trainer.networks.precision import encoding_in
from tests.trainer.commands import settings, trainer
from tests.trainer.learners import learner, strict

REPLAY = {"start": 0, "rollout": 10, "updates": 2, "n_step": 2, "replay": {"batch": 4, "prioritised": True}}
PPO = {"kind": "ppo", "rollout": 10, "epochs": 1, "minibatches": 2, "rewards": {"normalise": True}}
IMITATION = {"updates": 1, "replay": {"prioritised": True}}
CASES = {
    "ppo": (strict("channels-last"), PPO, {"frames": 2, "memory": "lstm", "last_action": True, "last_reward": True}),
    "dirichlet": (strict("shares"), PPO | {"continuous_head": "dirichlet"}, {"memory": [["stack", "window"]]}),
    "unreal": (strict("channels-last"), PPO | {"auxiliary": {"off_policy": 1}, "self_imitation": IMITATION}, {}),
    "a2c_q": (strict("multi-binary"), {"kind": "a2c_q", "rollout": 10}, {"memory": "gru"}),
    "reinforce": (strict("shares"), {"kind": "reinforce", "centre_returns": True}, {}),
    "sarsa": (strict("multi-binary"), {"kind": "sarsa", "rollout": 10}, {"noisy": True}),
    "dqn": (strict("channels-last"), {"kind": "dqn", "double": True} | REPLAY, {"frames": 2}),
    "drqn": (strict("multi-binary"), {"kind": "dqn"} | REPLAY, {"memory": "rnn"}),
    "ddpg": (strict("shares"), {"kind": "ddpg"} | REPLAY, {}),
    "sac": (strict("tuple"), {"kind": "sac"} | REPLAY, {}),
    "nec": (strict("channels-last"), {"kind": "nec", "start": 0, "rollout": 10, "entries": 30}, {}),
    "hierarchical": (strict("multi-binary"), {"kind": "hierarchical"} | REPLAY, {}),
    "multitask": ({"id": "playcall/Composite-v0", "copies": 2}, {"kind": "multitask_dqn"} | REPLAY, {}),
}


class NoStrays(TorchDispatchMode):
    """Fails on any operation but a copy that mixes the two devices. A single number may come from the CPU."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        devices = {each.device.type for each in tree_leaves((args, kwargs)) if torch.is_tensor(each) and each.ndim}
        assert len(devices) < 2 or function is torch.ops.aten.copy_.default, f"{function} was given a CPU tensor"
        return function(*args, **kwargs or {})


class DownloadsAreZeros(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        if function is torch.Tensor.cpu and args[0].is_meta:
            return torch.zeros_like(args[0], device="cpu")
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("name", CASES)
def test_nothing_strays_from_the_device_and_an_update_never_waits_for_it(name):
    game, agent, network = CASES[name]
    agent = learner(game, agent, device="meta", **network)
    with NoStrays():
        for _ in range(2):
            with DownloadsAreZeros():
                experience = agent.collect()
            with agent.policy.perturbed():
                report = agent.update(experience)
    assert report and all(value.is_meta for value in report.values())


def test_those_checks_can_fail():
    with pytest.raises(AssertionError, match="a CPU tensor"), NoStrays():
        torch.zeros(3, device="meta")[torch.tensor([1])]
    with pytest.raises(NotImplementedError):
        torch.zeros(3, device="meta").cpu()


def test_bfloat16_rounds_the_encoders_and_leaves_the_rest_float32():
    agent = learner(strict("channels-last"), PPO, memory="lstm", normalise=False)
    view, state = agent.actor.peek().view, agent.policy.initial_state(3)
    exact = agent.policy.predict(view, state).outputs["value"]
    with encoding_in("bfloat16"):
        rounded = agent.policy.predict(view, state).outputs["value"]
        report = agent.update(agent.collect())
    assert 0 < (exact - rounded).abs().max() < 0.05
    assert {each.dtype for each in (rounded, *report.values(), *agent.policy.parameters())} == {torch.float32}


@pytest.mark.gpu
@pytest.mark.parametrize("name", CASES)
def test_on_a_gpu_an_update_never_synchronises(name):
    game, agent, network = CASES[name]
    agent = learner(game, agent, device="cuda", **network)
    agent.update(agent.collect())
    experience = agent.collect()
    torch.cuda.set_sync_debug_mode("error")
    try:
        report = agent.update(experience)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert report and all(value.isfinite() for value in report.values())


@pytest.mark.gpu
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_gpu_learns_cartpole(tmp_path, precision):
    result = trainer("train", "cartpole-ppo", "--device", "cuda", "--out", tmp_path, *settings(precision=precision))
    assert "with the cuda" in result.output
    assert json.loads(trainer("eval", tmp_path, "--json").stdout)["mean_return"] > 450
