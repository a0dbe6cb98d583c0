format_version: 2
description: PPO swings a double pendulum above a line.
game: {id: Acrobot-v1, copies: 16}
steps: 500_000
agent:
  kind: ppo
  rollout: 128
  epochs: 6
  minibatches: 8
  gae_lambda: 0.94
  learning_rate: {start: 1e-3}
  rewards: {normalise: true}
evaluation: {every: 30_000, delay: 60_000, episodes: 100, stop_at: -79}
