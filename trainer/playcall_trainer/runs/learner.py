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
from playcall_trainer.agents.shared.addons import OnPolicyAlgorithm
from playcall_trainer.agents.shared.base import Algorithm
from playcall_trainer.agents.shared.curiosity import Curiosity
from playcall_trainer.agents.shared.imitation.loss import Imitation
from playcall_trainer.agents.shared.imitation.settings import ImitationSettings
from playcall_trainer.console import say, warn
from playcall_trainer.experience.observed import ObservedInTraining
from playcall_trainer.experience.source import ExperienceSource, draw_seed
from playcall_trainer.export.writing import require_exportable
from playcall_trainer.networks.encoders import has_channels_last
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.networks.precision import encoding_in
from playcall_trainer.recipe.limits import check_memory
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.recipe.spaces import game_spaces
from playcall_trainer.runs.compiling import compile_as_asked
from playcall_trainer.runs.devices import configure_torch, keep_freed_memory
from playcall_trainer.runs.patching.members import in_the_earlier_order
from playcall_trainer.runs.patching.warm_start import WarmStart
from playcall_trainer.runs.sources import SourceFactory, describe, open_source
from playcall_trainer.runs.storage.checkpoints import Checkpoint, about
from playcall_trainer.runs.storage.earlier_weights import in_the_order_of
from playcall_trainer.schedules import Clock, constant
from playcall_trainer.tensors import Tensors, as_scalar

_LONG_RUN = 100_000


class Learner:
    def __init__(
        self,
        recipe: Recipe,
        device: torch.device,
        earlier: Checkpoint | None = None,
        on_untrained: Callable[[TorchPolicy, PolicySpec], None] | None = None,
        source_factory: SourceFactory = open_source,
        *,
        resumes: bool = False,
    ) -> None:
        """`earlier` is the checkpoint that the run starts from, or that it `resumes`.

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
        _require_same_spaces_in_evaluation(recipe, self.spaces)
        if not (recipe.game or recipe.spaces):
            say(f'From the recordings, the actions are {describe(self.spaces.actions)}; "spaces" can say otherwise')
        if trained_on := ranks.from_first(earlier and earlier.spec.to_json()):
            ordered = in_the_order_of if resumes else in_the_earlier_order
            self.spaces = ordered(PolicySpec.from_json(trained_on), self.spaces)
        torch.manual_seed(weights_seed)
        self.policy = recipe.build_policy(self.spaces.observations, self.spaces.actions).to(device)
        self._warm_start = WarmStart(recipe, self.policy)
        if earlier and resumes:
            self.policy.load_state_dict(earlier.weights)
        elif earlier:
            self._warm_start.load(earlier)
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
            self._warm_start.begin(self.source)
            self.imitation = _imitation(recipe, self.source, draw_seed(random) + ranks.rank())
            self.agent: Algorithm[Any, Any] = agent.build(self.source)
            self.agent.optimiser.extra_loss = self.imitation
            if recipe.curiosity:
                if not isinstance(self.agent, OnPolicyAlgorithm):
                    raise BadInput(f'{agent.kind} takes no "curiosity", since it does not extend ppo or a2c')
                self.agent.addons.curiosity = Curiosity(recipe.curiosity, self.source)
            self.observed = ObservedInTraining(self.source, self.spaces)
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
        imitation = self.imitation
        if imitation:
            imitation.begin_round()
        with self.policy.parameter_noise(), encoding_in(self._recipe.precision):
            experience = self.agent.collect()
            with self._warm_start.updating(experience):
                report = self.agent.update(experience)
        imitated = imitation.end_round() if imitation else {}
        if not (report or imitated):
            return {}
        optimiser = self.agent.optimiser
        scalars = _as_scalars({**(report or {}), **imitated, **optimiser.take_report()})
        if not all(map(math.isfinite, scalars.values())):
            self._require_finite({name: torch.tensor(value) for name, value in scalars.items()})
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
            "imitation": self.imitation and self.imitation.state_dict(),
            "warm_start": self._warm_start.state_dict(),
            "observed": self.observed.state_dict(),
        }

    def resume(self, steps: int, weights: Tensors, states: list[dict[str, Any]]) -> None:
        """`states` holds what each process of the run saved."""
        self.clock.steps = steps
        self.policy.load_state_dict(weights)
        state = states[ranks.rank() % len(states)]
        self.agent.load_state_dict(state["agent"])
        if self.imitation and state.get("imitation"):
            self.imitation.load_state_dict(state["imitation"])
        if "warm_start" in state:
            self._warm_start.load_state_dict(state["warm_start"])
        if "observed" in state:
            self.observed.load_state_dict(state["observed"])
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


def _require_same_spaces_in_evaluation(recipe: Recipe, spaces: PolicySpec) -> None:
    if not (recipe.game and spaces.game and any(wrapper.training_only for wrapper in recipe.game.wrappers)):
        return
    wrappers = tuple(wrapper for wrapper in recipe.game.wrappers if not wrapper.training_only)
    evaluated = game_spaces(recipe.model_copy(update={"game": recipe.game.model_copy(update={"wrappers": wrappers})}))
    if (evaluated.observations, evaluated.actions) != (spaces.observations, spaces.actions):
        raise BadInput(
            'a wrapper in "game.wrappers" that is "training_only" changes the spaces, '
            "so the policy could not play the game without it"
        )


def _imitation(recipe: Recipe, source: ExperienceSource, seed: int) -> Imitation | None:
    """A listening run has one even if its recipe does not ask, because a game may send demonstrations at any time."""
    agent, settings = recipe.agent, recipe.imitate or ImitationSettings()
    if not (recipe.imitate or (recipe.listens and agent.can_imitate)):
        return None
    if settings.path and (role := recipe.game.policy if recipe.game else next(iter(recipe.policies), None)):
        settings = settings.of_policy(role)
    if agent.only_imitates:
        settings = settings.model_copy(update={"weight": constant(1.0)})
    return Imitation(settings, source, seed, getattr(agent, "rollout", None))


def _as_scalars(report: dict[str, Any]) -> dict[str, float]:
    """Reads all the tensors at once, since each reading waits for a GPU."""
    tensors = {name: each for name, each in report.items() if isinstance(each, torch.Tensor) and not each.ndim}
    read = dict(zip(tensors, torch.stack(list(tensors.values())).tolist(), strict=True)) if tensors else {}
    return {name: read[name] if name in read else as_scalar(name, each) for name, each in report.items()}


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
