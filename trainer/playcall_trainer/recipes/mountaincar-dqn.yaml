format_version: 2
description: DQN rocks a weak car up a hill.
game: {id: MountainCar-v0, copies: 16}
steps: 500_000
network: {units: [128, 128], activation: relu}
agent:
  kind: dqn
  n_step: 4
  discount: 0.98
  rollout: 8
  updates: 12
  replay: {capacity: 50_000}
  target: {every: 100}
  learning_rate: {start: 2e-3}
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.05, steps: 20_000}}
  double: false
evaluation: {every: 10_000, delay: 50_000, episodes: 100, stop_at: -108}
