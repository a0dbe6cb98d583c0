format_version: 2
description: Double duelling DQN with ten-step returns balances a pole.
game: {id: CartPole-v1, copies: 8}
steps: 50_000
network: {activation: relu}
agent:
  kind: dqn
  head: duelling
  double: true
  n_step: 10
  value_loss: squared
  rollout: 8
  updates: 16
  target: {every: 100}
  learning_rate: {start: 1e-3}
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.05, steps: 8000}}
evaluation: {every: 4000, episodes: 64, stop_at: 500}
