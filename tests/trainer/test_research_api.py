"""What a researcher's script can extend and reach."""

import gc
import threading

import numpy as np
import pytest
import torch

import playcall_trainer
from playcall.errors import BadInput
from playcall_trainer import Callback, Ppo, PpoSettings
from tests.trainer.teaching import column, learner, learnt
from tests.trainer.teaching_games import PASSWORD, STAIRS

QUICK = {"rollout": 8, "epochs": 2, "minibatches": 1, "learning_rate": 0.02}


class Hooked(PpoSettings):
    hook: str

    def build(self, source):
        return {each.__name__: each for each in (Rewards, Policy, Extra, Misshapen, Floats)}[self.hook](self, source)


class Rewards(Ppo):
    def shape_rewards(self, rollout):
        return (rollout.trajectory.actions[..., 0] == 2).float()


class Policy(Ppo):
    def policy_loss(self, batch, log_probs, advantages, clip_range):
        return -log_probs * (batch.trajectory.actions[..., 0] == 2)


class Extra(Ppo):
    def extra_losses(self, batch, prediction):
        return {"mine": -10 * prediction.distribution.log_prob(torch.full_like(batch.trajectory.actions, 2))}


class Misshapen(Ppo):
    def shape_rewards(self, rollout):
        return rollout.trajectory.rewards[0]


class Floats(Ppo):
    def update(self, rollout):
        return super().update(rollout) | {"plain": 1.5, "whole": 2, "array": np.ones(1), "tensor": torch.ones(1)}


def hooked(hook):
    return {"game": PASSWORD, "agent": QUICK | {"kind": f"{__name__}:Hooked", "hook": hook}}


@pytest.mark.parametrize("hook", ["Rewards", "Policy", "Extra"])
def test_each_hook_of_ppo_steers_what_it_learns(hook):
    with learner(**hooked(hook)) as own:
        for _ in range(12):
            report = own.train_round()
        assert (own.agent.collect().trajectory.actions == 2).float().mean() > 0.9
    assert ("mine" in report) == (hook == "Extra")


def test_a_hook_with_the_wrong_shape_is_refused():
    with learner(**hooked("Misshapen")) as own, pytest.raises(BadInput, match=r"`shape_rewards` .*\[8, 8\], .*\[8\]"):
        own.train_round()


def test_an_update_may_return_plain_numbers():
    with learner(**hooked("Floats")) as own:
        assert own.train_round().items() >= {"plain": 1.5, "whole": 2, "array": 1, "tensor": 1}.items()


def test_a_callback_logs_its_own_metrics_and_reaches_the_policy(tmp_path):
    seen = []

    class Logs(Callback):
        def on_report(self, run, metrics):
            run.log({"size": next(run.policy.parameters()).norm(), "at": run.steps})

        def on_evaluation(self, run, mean_return):
            run.log({"half": mean_return / 2})

    class Reads(Callback):
        def on_start(self, run):
            assert (run.recipe["game"]["id"], type(run.algorithm)) == (STAIRS, Ppo)
            for wrong in ({"steps": 1}, {"rows": torch.ones(2)}, {"word": "1"}, {"a\nb": 1}, 3):
                with pytest.raises(BadInput):
                    run.log(wrong)

        def on_report(self, run, metrics):
            seen.append(metrics["at"])

    evaluation = {"episodes": 1, "every": 128}
    run = learnt(tmp_path, game=STAIRS, agent=QUICK, steps=256, evaluation=evaluation, callbacks=[Logs(), Reads()])
    assert column(run, "at") == column(run, "steps") == seen
    assert column(run, "half") == [4.5, 4.5]
    assert len(set(column(run, "size"))) == len(seen)


def test_a_result_acts_with_a_memory_of_its_episode_and_leaves_no_thread(tmp_path):
    shown = {"obs": [0, 3, 1, 3, 2, 3], "actions": [0, 0, 0, 1, 0, 2], "dones": [0, 1] * 3}
    np.savez(tmp_path / "shown.npz", **shown)
    recipe = {"game": PASSWORD, "agent": {"kind": "bc", "learning_rate": 0.03}, "network": {"frames": 2, "units": [16]}}
    recipe["evaluation"] = {"episodes": 0}
    result = playcall_trainer.train(recipe, episodes=tmp_path / "shown.npz", steps=8000, out=tmp_path / "run")
    actions = [result.act(seen, episode_start=seen != 3) for seen in shown["obs"]]
    assert actions == shown["actions"]
    del result
    gc.collect()
    assert "playcall-repository" not in [thread.name for thread in threading.enumerate()]


def test_dir_lists_the_api():
    assert [name for name in dir(playcall_trainer) if not name.startswith("_")] == sorted(playcall_trainer.__all__)
