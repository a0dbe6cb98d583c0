format_version: 1
description: PPO learns Pong on a console that ignores a quarter of its commands.
game:
  id: ALE/Pong-v5
  options: {size: 42, sticky: 0.25}
  copies: 16
steps: 3_000_000
network:
  frames: 4
  encoder:
    kind: conv2d
    layers:
      - {channels: 16, kernel: 4, stride: 2}
      - {channels: 32, kernel: 4, stride: 2}
  units: [256]
  activation: relu
agent:
  kind: ppo
  rollout: 64
  epochs: 3
  minibatches: 4
  shared_trunk: true
  learning_rate: {start: 7e-4, floor: 1.5e-4, steps: 900_000}
  entropy_weight: 0.01
  gae_lambda: 0.9
  discount: 0.98
evaluation: {every: 100_000, delay: 500_000, episodes: 16, stop_at: 14}
