"""The score that each recipe must reach, and what it is compared with."""

from collections.abc import Callable
from dataclasses import dataclass, field

from benchmarks.scores import multi_agent, remote, studies
from benchmarks.scores.playing import mean_info
from playcall.games.episodes import Episodes
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.storage.folder import RunFolder


class Under(float):
    """A target to stay below. A plain number is one to reach."""


class OfScripted(float):
    """A target that is a share of the scripted player's score."""


@dataclass(frozen=True)
class Variant:
    """A recipe with some keys changed, for comparison."""

    recipe: str
    label: str
    assignments: tuple[str, ...]


@dataclass(frozen=True)
class Goal:
    name: str
    target: float | None = None
    """With none, the score is only reported."""
    reference: str = ""
    """From the RL Baselines3 Zoo, unless it says otherwise."""
    variant: Variant | None = None
    counts: str = ""
    """The entry of an episode's last `info` that is scored, in place of the return."""
    study: Callable[[RunFolder], studies.Findings] | None = None
    also: dict[str, float] = field(default_factory=dict)
    """Targets for anything else that is measured."""
    sooner_than: str = ""
    """Another goal, whose runs must take more steps."""
    remote_game: remote.Command | None = None
    """Plays for the trainer, if the recipe listens."""

    @property
    def source(self) -> str:
        return self.variant.recipe if self.variant else self.name

    @property
    def assignments(self) -> list[str]:
        return list(self.variant.assignments) if self.variant else []

    def recipe(self, seed: int = 0) -> Recipe:
        return load_recipe(self.source, [*self.assignments, f"seed={seed}"])

    def score(self, played: Episodes) -> float:
        return mean_info(played, self.counts) if self.counts else played.mean_return


_NO_MEMORY = "network.memory=[]", "network.last_action=false"
_STOCKS = "game.options.prices=stocks", "game.options.assets=null", "steps=60000", "evaluation.stop_at=null"
_PPO = (
    "agent={kind: ppo, rollout: 48, epochs: 4, discount: 0.95, gae_lambda: 0.9, learning_rate: {start: 3e-3}}",
    "agent.rewards.normalise=false",
    "steps=200000",
)
_BEAT_CONSTANTS: dict[str, float] = dict.fromkeys(("pixel control", "value replay", "reward prediction"), Under(1))

CORE = (
    Goal("cartpole-ppo", 495, "500"),
    Goal("acrobot-ppo", -85, "-74"),
    Goal("pendulum-ppo", -200, "-172"),
    Goal("lunarlander-ppo", 230, "242"),
    Goal("cartpole-memory", 475, "500"),
    Goal("cartpole-no-memory", Under(100), variant=Variant("cartpole-memory", "with no memory", _NO_MEMORY)),
    Goal("pong-ppo", 17, "21 in 10M steps"),
    Goal("pong-sticky", 12, "16.7 (SLM-Lab)"),
    Goal("breakout-ppo", 150, "398 in 10M steps", also={"seconds": Under(3600)}),
    Goal("hopper-ppo", 2400, "2,410"),
    Goal("halfcheetah-ppo", 4500, "5,819"),
    Goal("doorkey-ppo", 0.95, "0.964"),
    Goal("cartpole-a2c", 490, "500"),
    Goal("cartpole-a3c", 475),
    Goal("cartpole-reinforce", 475, "483 (SLM-Lab)"),
    Goal("cartpole-cem", 475),
    Goal("cartpole-sarsa", 430, "431 (SLM-Lab)"),
    Goal("cartpole-dqn", 490, "500"),
    Goal("mountaincar-dqn", -115, "-101"),
    Goal("lunarlander-dqn", 230, "266 (SLM-Lab)"),
    Goal("cartpole-drqn", 400),
    Goal("spaceinvaders-dqn", 400, "623 in 10M steps"),
    Goal("pendulum-ddpg", -170, "-152"),
    Goal("pendulum-sac", -170, "-157"),
    Goal("cartpole-sac", 450, "406 (SLM-Lab)"),
    *(Goal(f"recall-{memory}", 0.9) for memory in ("window", "rnn", "gru", "lstm", "peephole-lstm", "stack")),
    Goal("recall-no-memory", Under(0.4), variant=Variant("recall-lstm", "with no memory", _NO_MEMORY)),
)

RESEARCH = (
    Goal("fourrooms-sil", 0.9, sooner_than="fourrooms-a2c"),
    Goal("fourrooms-a2c", variant=Variant("fourrooms-sil", "without self-imitation", ("agent.self_imitation=null",))),
    Goal("pong-unreal", 17, study=studies.heads_against_constants, also=_BEAT_CONSTANTS),
    Goal("fourrooms-nec", Under(2), counts="steps_over_shortest", sooner_than="fourrooms-dqn"),
    Goal("fourrooms-dqn", counts="steps_over_shortest"),
    Goal("pong-nec", -15),
    Goal("fourrooms-hierarchical", 0.9, study=studies.shuffled_goals),
    Goal(
        "fourrooms-classic",
        variant=Variant("fourrooms-hierarchical", "in the classic form", ("agent.game_reward_share=0",)),
        study=studies.shuffled_goals,
    ),
    *(
        Goal(name, 350, study=studies.members, also={"CartPole": 450, "Acrobot": -100})
        for name in ("multitask-dqn", "hydra-dqn")
    ),
    Goal("flappy-maml", 2, study=studies.adaptation),
    Goal(
        "flappy-pretrained",
        variant=Variant("flappy-maml", "as ordinary pre-training", ("agent.shots=0", "agent.inner.rollout=432")),
        study=studies.adaptation,
    ),
    Goal("flappy-ordinary", variant=Variant("flappy-maml", "as ordinary PPO", _PPO), study=studies.unseen_tasks),
    *(Goal(f"flappy-{agent}", 0.9, counts="cleared_share") for agent in ("a2c", "ppo", "drqn")),
    Goal("beacon-dqn", OfScripted(0.9)),
    Goal("trading-unreal", OfScripted(0.8), study=studies.heads_against_constants, also=_BEAT_CONSTANTS),
    Goal("trading-portfolio", OfScripted(0.8)),
    *(
        Goal(f"stocks-{name}", variant=Variant(f"trading-{name}", "on stocks", _STOCKS), study=studies.test_period)
        for name in ("unreal", "portfolio")
    ),
)

_LOCAL_CARTPOLE_STEPS = 20_480

REMOTE = (
    Goal(
        "cartpole-listen",
        475,
        remote_game=remote.cartpole,
        study=remote.cartpole_return,
        also={"seconds": Under(120), "steps": Under(1.5 * _LOCAL_CARTPOLE_STEPS)},
    ),
    Goal("cartpole-listen-memory", 450, remote_game=remote.cartpole, study=remote.cartpole_return),
    Goal("arena", 0.09, remote_game=remote.arena, study=remote.arena_lead, also={"seconds": Under(600)}),
)

MULTI_AGENT = (
    Goal("tictactoe-selfplay", Under(0.02), study=multi_agent.tictactoe),
    Goal(
        "connect4-selfplay", 0.7, study=multi_agent.connect_four, also={"against random": 0.95, "seconds": Under(1800)}
    ),
    Goal("spread-ppo", 0.7, study=multi_agent.spread),
)

GOALS = {goal.name: goal for goal in CORE + RESEARCH + REMOTE + MULTI_AGENT}

TUNED_ON = {
    **dict.fromkeys(("cartpole-dqn", "recall-gru", "recall-stack", "fourrooms-nec", "fourrooms-dqn"), "scored seeds"),
    **dict.fromkeys(("cartpole-listen-memory", "tictactoe-selfplay"), "scored seeds"),
    **dict.fromkeys(("hopper-ppo", "flappy-maml", "cartpole-listen", "arena", "connect4-selfplay"), "both"),
    "breakout-ppo": "other seeds",
}
"""The training seeds whose results guided a recipe's settings, where that is known."""
