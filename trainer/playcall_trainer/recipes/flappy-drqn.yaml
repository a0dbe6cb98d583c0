format_version: 2
description: Recurrent DQN flies between pipes.
game: {id: playcall/Flappy-v0, copies: 32}
steps: 300_000
network: {units: [64], memory: {kind: lstm, size: 32}, head_units: [64], activation: relu}
agent:
  kind: dqn
  head: duelling
  n_step: 3
  discount: 0.95
  rollout: 8
  updates: 8
  replay: {batch: 64, sequence_length: 4}
  target: {rate: 0.03}
  learning_rate: {start: 3e-3}
  exploration: {kind: epsilon_greedy, epsilon: {start: 0.3, floor: 0.02, steps: 10_000}}
  double: false
evaluation: {every: 10_000, delay: 20_000, episodes: 16, stop_at: 17.5}
