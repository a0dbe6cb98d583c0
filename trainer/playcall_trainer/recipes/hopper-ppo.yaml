format_version: 2
description: PPO hops in MuJoCo. It needs `pip install mujoco`.
game: {id: Hopper-v5, copies: 16}
steps: 1_000_000
network: {units: [64, 64], activation: tanh}
agent:
  kind: ppo
  rollout: 128
  epochs: 10
  minibatches: 8
  discount: 0.99
  gae_lambda: 0.95
  # With little noise and a long horizon, some seeds settle for standing still.
  initial_std: 0.8
  learning_rate: {start: 6e-4}
  entropy_weight: 0
  rewards: {normalise: true}
  optimiser: {clip_norm: 0.7}
evaluation: {every: 50_000, delay: 300_000, episodes: 12, stop_at: 3200}
