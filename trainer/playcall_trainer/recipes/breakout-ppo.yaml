format_version: 1
description: PPO learns Breakout from pixels.
game:
  id: ALE/Breakout-v5
  options: {size: 52, sticky: 0, fire_on_reset: true, episodic_life: true}
  copies: 16
steps: 6_000_000
# A greedy policy can wait for ever to serve the next ball.
sample: true
network:
  frames: 4
  encoder:
    kind: conv2d
    layers:
      - {channels: 16, kernel: 4, stride: 2}
      - {channels: 32, kernel: 4, stride: 2}
      - {channels: 32, kernel: 3, stride: 2}
  units: [256]
  activation: relu
agent:
  kind: ppo
  rollout: 64
  epochs: 3
  minibatches: 4
  shared_trunk: true
  learning_rate: {start: 5e-4}
  clip_range: 0.15
  entropy_weight: 0.01
  rewards: {clip: 1}
evaluation: {every: 250_000, delay: 1_500_000, episodes: 12, max_steps: 5000, stop_at: 220}
