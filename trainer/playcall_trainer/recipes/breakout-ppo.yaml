format_version: 2
description: PPO learns Breakout from pixels.
game:
  id: ALE/Breakout-v5
  options: {size: 42, sticky: 0, fire_on_reset: true, episodic_life: true}
  copies: 32
steps: 3_000_000
# A greedy policy can wait for ever to serve the next ball.
sample: true
network:
  frames: 4
  encoder:
    kind: conv2d
    layers:
      - {channels: 16, kernel: 4, stride: 2}
      - {channels: 32, kernel: 4, stride: 2}
      - {channels: 32, kernel: 3}
  units: [256]
  activation: relu
agent:
  kind: ppo
  rollout: 32
  epochs: 3
  minibatches: 4
  shared_trunk: true
  learning_rate: {start: 1e-3, floor: 5e-5}
  entropy_weight: 0.01
  gae_lambda: 0.9
  rewards: {clip: 1}
evaluation: {every: 200_000, delay: 1_600_000, episodes: 16, max_steps: 3000, stop_at: 220}
