format_version: 1
description: PPO hops in MuJoCo. It needs `pip install mujoco`.
game: {id: Hopper-v5, copies: 16}
steps: 1_000_000
network: {units: [128, 128], activation: relu}
agent:
  kind: ppo
  rollout: 128
  epochs: 5
  minibatches: 8
  discount: 0.995
  gae_lambda: 0.95
  initial_std: 0.3
  learning_rate: {start: 4e-4}
  entropy_weight: 0.002
  rewards: {normalise: true}
  optimiser: {clip_norm: 0.7}
evaluation: {every: 50_000, delay: 200_000, episodes: 12, stop_at: 2900}
