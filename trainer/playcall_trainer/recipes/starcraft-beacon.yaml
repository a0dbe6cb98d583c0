format_version: 2
description: The recipe of beacon-dqn on the real MoveToBeacon, for those who have StarCraft II.
game: {id: playcall/StarCraft-v0, copies: 2}
steps: 100_000
network:
  encoder:
    kind: conv2d
    layers:
      - {channels: 8, kernel: 3, padding: 1}
      - {channels: 8, kernel: 3, padding: 1}
  units: []
  normalise: false
  activation: relu
agent:
  kind: dqn
  head: pixel
  double: true
  discount: 0.9
  n_step: 4
  rollout: 64
  updates: 4
  replay: {capacity: 30_000, batch: 32, prioritised: true}
  target: {every: 50}
  learning_rate: 2e-3
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.1, steps: 20_000}}
evaluation: {every: 10_000, episodes: 2}
