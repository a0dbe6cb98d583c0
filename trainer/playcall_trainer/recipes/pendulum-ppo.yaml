format_version: 2
description: PPO swings a pendulum up and holds it, with continuous torque.
game: {id: Pendulum-v1, copies: 16}
steps: 200_000
agent:
  kind: ppo
  rollout: 100
  epochs: 10
  minibatches: 8
  discount: 0.95
  gae_lambda: 0.9
  learning_rate: {start: 2e-3}
  rewards: {scale: 0.02, normalise: false}
evaluation: {every: 20_000, delay: 60_000, episodes: 100, stop_at: -185}
