"""The score that each recipe must reach."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    name: str
    target: float
    reference: str = ""
    """From the RL Baselines3 Zoo, unless it says otherwise."""
    without_memory: str = ""
    """For a control: the recipe to run with its memory removed. The score must then stay *under* the target."""

    @property
    def recipe(self) -> str:
        return self.without_memory or self.name

    @property
    def assignments(self) -> list[str]:
        return ["network.memory=[]", "network.last_action=false"] if self.without_memory else []

    def is_met_by(self, score: float) -> bool:
        return score < self.target if self.without_memory else score >= self.target


GOALS = (
    Goal("cartpole-ppo", 495, "500"),
    Goal("acrobot-ppo", -85, "-74"),
    Goal("pendulum-ppo", -200, "-172"),
    Goal("lunarlander-ppo", 230, "242"),
    Goal("cartpole-memory", 475, "500"),
    Goal("cartpole-no-memory", 100, without_memory="cartpole-memory"),
    Goal("pong-ppo", 17, "21 in 10M steps"),
    Goal("pong-sticky", 12, "16.7 (SLM-Lab)"),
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
    Goal("recall-no-memory", 0.4, without_memory="recall-lstm"),
)
