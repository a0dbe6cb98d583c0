format_version: 2
description: DDPG with Ornstein-Uhlenbeck noise swings a pendulum up.
game: {id: Pendulum-v1, copies: 4}
steps: 20_000
network: {activation: relu}
agent:
  kind: ddpg
  discount: 0.98
  n_step: 3
  rollout: 4
  updates: 8
  learning_rate: 2e-3
  rewards: {scale: 0.2}
evaluation: {every: 2000, delay: 6000, episodes: 100, stop_at: -150}
