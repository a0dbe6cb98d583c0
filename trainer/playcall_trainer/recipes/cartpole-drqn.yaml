format_version: 2
description: Recurrent DQN balances a pole without seeing any velocity.
game:
  id: CartPole-v1
  options: {hide: [1, 3]}
  copies: 16
steps: 300_000
network:
  units: [64]
  last_action: true
  memory: {kind: lstm, size: 64}
  activation: relu
agent:
  kind: dqn
  head: duelling
  n_step: 4
  discount: 0.98
  rollout: 8
  updates: 8
  replay: {batch: 32, sequence_length: 8, burn_in: 4}
  target: {rate: 0.02}
  learning_rate: {start: 2e-3}
  rewards: {scale: 0.1}
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.05, steps: 15_000}}
  double: false
evaluation: {every: 4000, delay: 12_000, episodes: 48, stop_at: 440}
