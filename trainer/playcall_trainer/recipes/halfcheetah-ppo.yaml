format_version: 2
description: PPO runs in MuJoCo. It needs `pip install mujoco`.
game: {id: HalfCheetah-v5, copies: 16}
steps: 1_000_000
network: {units: [128, 128], activation: relu}
agent:
  kind: ppo
  rollout: 128
  epochs: 10
  minibatches: 8
  discount: 0.98
  gae_lambda: 0.92
  initial_std: 0.2
  learning_rate: {start: 3e-4}
  entropy_weight: 0.0004
  value_weight: 0.6
  rewards: {normalise: true}
  optimiser: {clip_norm: 0.8}
evaluation: {every: 50_000, delay: 300_000, episodes: 6, stop_at: 4900}
