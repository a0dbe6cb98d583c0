format_version: 2
description: The hierarchical agent on Space Invaders. It runs, and has no score to reach.
game:
  id: ALE/SpaceInvaders-v5
  options: {size: 42, sticky: 0}
  copies: 16
steps: 3_000_000
sample: false
network:
  frames: 2
  combine_frames: maximum
  encoder:
    kind: conv2d
    layers:
      - {channels: 16, kernel: 4, stride: 2}
      - {channels: 32, kernel: 4, stride: 2}
  units: [128]
  last_action: true
  memory: {kind: gru, size: 128}
  activation: relu
agent:
  kind: hierarchical
  goals: 8
  period: 8
  goal_units: [128]
  head: duelling
  n_step: 5
  start: 10_000
  rollout: 8
  updates: 2
  replay: {capacity: 200_000, batch: 16, sequence_length: 12}
  target: {every: 100}
  learning_rate: 5e-4
  rewards: {scale: 0.05, clip: 2}
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.02, steps: 60_000}}
  double: false
evaluation: {every: 100_000, episodes: 16}
