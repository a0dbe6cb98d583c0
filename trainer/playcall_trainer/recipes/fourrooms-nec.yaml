format_version: 2
description: Neural Episodic Control finds the shortest paths in four rooms.
game: {id: playcall/FourRooms-v0, copies: 2}
steps: 40_000
# A normaliser's drift would leave the stored keys behind.
network: {encoder: {kind: mlp}, units: [256], normalise: false, activation: relu}
agent:
  kind: nec
  entries: 200
  key_size: 128
  neighbours: 3
  n_step: 1
  write_rate: 1
  discount: 0.9
  start: 200
  rollout: 8
  # Adam would move the keys as far once they are right as when they were wrong.
  optimiser: {kind: sgd}
  learning_rate: 1e-4
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.6, steps: 2000}}
# The return is 1 less the steps over the shortest path.
evaluation: {every: 1000, delay: 5000, episodes: 256, game_options: {detour_cost: 1}, stop_at: 0}
