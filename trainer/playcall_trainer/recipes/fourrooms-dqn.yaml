format_version: 2
description: DQN finds the shortest paths in four rooms.
game: {id: playcall/FourRooms-v0, copies: 8}
steps: 100_000
network: {encoder: {kind: mlp}, units: [64], activation: relu}
agent:
  kind: dqn
  double: true
  n_step: 2
  discount: 0.9
  updates: 4
  target: {rate: 0.05}
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.2, steps: 5000}}
  learning_rate: 1e-3
  replay: {batch: 128}
# The return is 1 less the steps over the shortest path.
evaluation: {every: 1000, delay: 5000, episodes: 256, game_options: {detour_cost: 1}, stop_at: 0}
