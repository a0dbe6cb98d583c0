format_version: 2
description: Neural Episodic Control learns Pong from pixels.
game:
  id: ALE/Pong-v5
  options: {size: 42, sticky: 0}
  copies: 8
steps: 1_000_000
sample: false
network:
  frames: 3
  encoder:
    kind: conv2d
    layers:
      - {channels: 16, kernel: 4, stride: 2}
      - {channels: 16, kernel: 4, stride: 2}
  units: []
  activation: relu
agent:
  kind: nec
  entries: 8000
  neighbours: 20
  n_step: 50
  discount: 0.97
  start: 8000
  replay: {capacity: 50_000, batch: 32}
  learning_rate: 3e-4
  exploration: {kind: epsilon_greedy, epsilon: {start: 0.3, floor: 0.01, delay: 8000, steps: 20_000}}
  rewards: {clip: null}
evaluation: {every: 25_000, delay: 50_000, episodes: 8, max_steps: 5000, stop_at: -12}
