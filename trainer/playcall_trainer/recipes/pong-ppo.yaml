format_version: 2
description: PPO learns Pong from pixels.
game:
  id: ALE/Pong-v5
  options: {size: 42, sticky: 0}
  copies: 16
steps: 1_000_000
sample: false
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
  learning_rate: {start: 7e-4, floor: 2e-4, steps: 700_000}
  # Each move has two names, so a policy can keep an entropy of 0.69 and still never try anything new.
  entropy_weight: {start: 0.04, floor: 0.015, steps: 500_000}
  gae_lambda: 0.9
  discount: 0.98
  rewards: {clip: null}
# A clear win takes under 2,200 steps, and a close game is not worth watching to its end.
evaluation: {every: 50_000, delay: 250_000, episodes: 8, max_steps: 2200, stop_at: 19}
