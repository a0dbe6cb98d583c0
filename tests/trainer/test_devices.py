"""The code that a GPU runs, on torch's meta device: its tensors have no numbers, so nothing there can be waited for."""

import pytest
import torch
from torch.overrides import TorchFunctionMode

from playcall.errors import BadInput
from playcall_trainer.networks.memories.fused import in_one_block
from playcall_trainer.networks.precision import encoding_in
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs import devices
from playcall_trainer.runs.devices import DeviceChoice, choose_device
from tests.trainer.kinds import CASES, PPO
from tests.trainer.learners import learner, strict


class NoStrays(TorchFunctionMode):
    """Fails on any operation but a copy that mixes the two devices. A single number may come from the CPU."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        given = [*args, *(kwargs or {}).values()]
        leaves = [each for part in given for each in (part if isinstance(part, list | tuple) else [part])]
        devices = {each.device.type for each in leaves if torch.is_tensor(each) and each.ndim}
        assert len(devices) < 2 or function is torch.Tensor.copy_, f"{function} was given a CPU tensor"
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
            with agent.policy.parameter_noise():
                report = agent.update(experience)
    assert report and all(value.is_meta for value in report.values())


def test_those_checks_can_fail():
    with pytest.raises(AssertionError, match="a CPU tensor"), NoStrays():
        torch.zeros(3, device="meta")[torch.tensor([1])]
    with pytest.raises(NotImplementedError):
        torch.zeros(3, device="meta").cpu()


def test_bfloat16_rounds_the_encoders_and_leaves_the_rest_float32():
    agent = learner(strict("channels-last"), PPO, memory="lstm", normalise=False)
    stacked, state = agent.source.peek().observations, agent.policy.initial_state(3)
    exact = agent.policy.predict(stacked, state).outputs["value"]
    with encoding_in("bfloat16"):
        rounded = agent.policy.predict(stacked, state).outputs["value"]
        report = agent.update(agent.collect())
    assert 0 < (exact - rounded).abs().max() < 0.05
    assert {each.dtype for each in (rounded, *report.values(), *agent.policy.parameters())} == {torch.float32}


@pytest.fixture
def one_gpu(monkeypatch):
    """A GPU is found, though nothing can run on it."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)


def test_auto_leaves_the_gpu_to_the_networks_and_agents_that_can_use_it(one_gpu, monkeypatch):
    monkeypatch.setattr(devices, "_convolve_on_gpu", lambda: None)
    wide = ["network.units=[600, 600]", "network.initialiser=torch"]
    recipes = [
        ("fourrooms-sil", ["network.encoder=null"]),
        ("cartpole-a2c", wide),
        ("cartpole-a2c", []),
        ("cartpole-a3c", wide),
    ]
    chosen = [choose_device(DeviceChoice.AUTO, load_recipe(*recipe)).type for recipe in recipes]
    assert chosen == ["cuda", "cuda", "cpu", "cpu"]


def test_a_gpu_that_cannot_convolve_is_skipped_or_refused(one_gpu, monkeypatch, capsys):
    def fail():
        raise RuntimeError("cuDNN error: CUDNN_STATUS_NOT_INITIALIZED")

    monkeypatch.setattr(devices, "_convolve_on_gpu", fail)
    assert choose_device(DeviceChoice.AUTO, load_recipe("pong-ppo")).type == "cpu"
    assert "CUDNN_STATUS_NOT_INITIALIZED" in capsys.readouterr().err
    with pytest.raises(BadInput, match="a trial convolution failed"):
        choose_device(DeviceChoice.CUDA, load_recipe("pong-ppo"))


def test_more_ranks_than_gpus_is_one_line(one_gpu, monkeypatch):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    with pytest.raises(BadInput, match="started 2 processes on this machine, and each needs one of its 1 GPUs"):
        choose_device(DeviceChoice.CUDA, load_recipe("cartpole-ppo"))


def test_a_recurrent_kernels_weights_are_one_block_that_passes_gradients_back():
    weights = list(torch.nn.LSTMCell(3, 2).parameters())
    packed = in_one_block(weights)
    assert [each.data_ptr() - packed[0].data_ptr() for each in packed] == [0, 4 * 24, 4 * 40, 4 * 48]
    sum(each.square().sum() / 2 for each in packed).backward()
    torch.testing.assert_close([each.grad for each in weights], weights)
