"""One process's share of a run: its source of experience, its algorithm and its random streams."""

import gc
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from playcall.errors import BadInput, PolicyFailed
from playcall.formats.spec import PolicySpec
from playcall_trainer import ranks
from playcall_trainer.agents.shared.base import Algorithm
from playcall_trainer.console import say, warn
from playcall_trainer.experience.source import draw_seed
from playcall_trainer.export.writing import require_exportable
from playcall_trainer.networks.encoders import has_channels_last
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.networks.precision import encoding_in
from playcall_trainer.recipe.limits import check_memory
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.recipe.spaces import game_spaces
from playcall_trainer.runs.compiling import compile_as_asked
from playcall_trainer.runs.devices import configure_torch, keep_freed_memory
from playcall_trainer.runs.sources import SourceFactory, describe, open_source
from playcall_trainer.runs.storage.checkpoints import Checkpoint, about
from playcall_trainer.runs.storage.earlier_weights import in_the_order_of, load_weights
from playcall_trainer.schedules import Clock
from playcall_trainer.tensors import Tensors

_LONG_RUN = 100_000


class Learner:
    def __init__(
        self,
        recipe: Recipe,
        device: torch.device,
        earlier: Checkpoint | None = None,
        on_untrained: Callable[[TorchPolicy, PolicySpec], None] | None = None,
        source_factory: SourceFactory = open_source,
    ) -> None:
        """`earlier` is the checkpoint that the run resumes or starts from.

        `on_untrained` gets the initial weights before any experience is read, as games may need them first.
        """
        agent, processes = recipe.agent, ranks.count()
        if processes > 1 and not agent.data_parallel:
            raise BadInput(f"this {agent.kind} runs in one process; under torchrun use ppo or a2c, with no replay")
        if recipe.game and recipe.game.copies % processes:
            raise BadInput(f'"game.copies" is {recipe.game.copies}, which {processes} processes cannot share equally')
        random = np.random.default_rng(recipe.seed)
        weights_seed, training_seed, self.evaluation_seed = (draw_seed(random) for _ in range(3))

        self.spaces = game_spaces(recipe)
        if not (recipe.game or recipe.spaces):
            say(f'From the recordings, the actions are {describe(self.spaces.actions)}; "spaces" can say otherwise')
        if trained_on := ranks.from_first(earlier and earlier.spec.to_json()):
            self.spaces = in_the_order_of(PolicySpec.from_json(trained_on), self.spaces)
        torch.manual_seed(weights_seed)
        self.policy = recipe.build_policy(self.spaces.observations, self.spaces.actions).to(device)
        if earlier:
            load_weights(earlier, self.policy)
        check_memory(recipe, self.policy)
        if ranks.rank() == 0:
            _say_image_layouts(self.policy)
        configure_torch(self.policy)
        self._threads = torch.get_num_threads()
        keep_freed_memory()
        if custom := recipe.custom_classes:
            require_exportable(self.policy, " or ".join(f'"{key}" ({kind})' for kind, key in custom.items()))
        if processes > 1:
            self.policy.load_state_dict(ranks.from_first(self.policy.state_dict()))
            training_seed += ranks.rank()
            torch.manual_seed(training_seed)
        if on_untrained:
            on_untrained(self.policy, self.policy.spec(self.spaces.game, about(recipe, steps=0)))
        self._recipe = recipe
        self._begun = self._predates_compile = False
        self.clock = Clock(recipe.steps)
        self.source = source_factory(recipe, self.policy, self.clock, training_seed)
        try:
            self.agent: Algorithm[Any, Any] = agent.build(self.source)
        except BaseException:
            self.source.close()
            raise

    def train_round(self) -> dict[str, float]:
        """One round, and the scalars that the agent reports for it."""
        if not self._begun:
            self._begun = True
            compile_as_asked(self._recipe, self.agent, predates_compile=self._predates_compile)
            if self.clock.total >= _LONG_RUN:
                _freeze_live_objects()
        with self.policy.parameter_noise(), encoding_in(self._recipe.precision):
            report = self.agent.update(self.agent.collect())
        if not report:
            return {}
        optimiser = self.agent.optimiser
        report = report | optimiser.take_report()
        scalars = dict(zip(report, torch.stack(list(report.values())).tolist(), strict=True))
        if not all(map(math.isfinite, scalars.values())):
            self._require_finite(report)
        return scalars | {"learning_rate": optimiser.learning_rate} | self.source.diagnostics()

    def weights(self) -> Tensors:
        weights = self.policy.state_dict()
        self._require_finite(weights)
        return weights

    def state_dict(self) -> dict[str, Any]:
        """Everything but the weights."""
        on_gpu = self.policy.device.type == "cuda"
        return {
            "agent": self.agent.state_dict(),
            "source": self.source.state_dict(),
            "random": torch.get_rng_state(),
            "gpu_random": torch.cuda.get_rng_state() if on_gpu else None,
            "predates_compile": self._predates_compile,
        }

    def resume(self, steps: int, weights: Tensors, states: list[dict[str, Any]]) -> None:
        """`states` holds what each process of the run saved."""
        self.clock.steps = steps
        self.policy.load_state_dict(weights)
        state = states[ranks.rank() % len(states)]
        self.agent.load_state_dict(state["agent"])
        self._predates_compile = state.get("predates_compile", True)
        if len(states) == ranks.count():
            continues = self.source.resume(state["source"])
            torch.set_rng_state(state["random"])
            if state["gpu_random"] is not None and self.policy.device.type == "cuda":
                torch.cuda.set_rng_state(state["gpu_random"])
        else:
            continues = False
            self.source.reward_shaper.load_statistics(state["source"]["reward_shaper"])
        if not continues:
            if not self._recipe.listens:
                warn("the games cannot be restored, so they start fresh episodes")
            self.agent.restart()

    def close(self) -> None:
        gc.unfreeze()
        torch.set_num_threads(self._threads)  # Compiling may have given them to onnxruntime.
        self.agent.close()
        self.source.close()

    def _require_finite(self, tensors: Tensors) -> None:
        for name, tensor in tensors.items():
            if not tensor.isfinite().all():
                raise PolicyFailed(
                    f"{name} stopped being finite by step {self.clock.steps:,}, though the game's numbers were; "
                    'lower "agent.learning_rate", or rescale with "agent.rewards"'
                )


def _freeze_live_objects() -> None:
    """Torch's many objects make each full collection take a tenth of a second, and many games cause one often."""
    gc.collect()  # Otherwise the garbage of a sweep's earlier trials would be frozen too, and pile up.
    gc.freeze()


def _say_image_layouts(policy: TorchPolicy) -> None:
    for member in policy.preprocessor.members:
        shape = member.shape[1:]
        if member.encoder.kind == "conv2d" and len(shape) >= 3:
            last = has_channels_last(shape, policy.preprocessor.settings.image_layout)
            height, width = shape[-3:-1] if last else shape[-2:]
            channels = math.prod(shape) // (height * width)
            image = f"{channels} channel{'s' * (channels > 1)} of {height} by {width}"
            say(f'Reading {member.key} {list(shape)} as {image}; "network.image_layout" can say otherwise')
