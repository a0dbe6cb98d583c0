format_version: 2
description: A controller, given goals by a meta-controller, crosses four rooms.
game: {id: playcall/FourRooms-v0, copies: 16}
steps: 60_000
network: {encoder: {kind: mlp}, units: [64], activation: relu}
agent:
  kind: hierarchical
  double: true
  n_step: 3
  discount: 0.9
  rollout: 8
  updates: 6
  replay: {capacity: 20_000, batch: 64, sequence_length: 2}
  target: {rate: 0.05}
  learning_rate: 2e-3
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.15, steps: 10_000}}
  meta: {updates: 2}
evaluation: {every: 4000, delay: 8000, episodes: 100, max_steps: 40, stop_at: 0.97}
