format_version: 2
description: PPO with an LSTM balances a pole without seeing any velocity.
game:
  id: CartPole-v1
  options: {hide: [1, 3]}
  copies: 16
steps: 150_000
network:
  units: [64]
  last_action: true
  memory: {kind: lstm, size: 64}
  head_units: [64]
  activation: relu
agent:
  kind: ppo
  rollout: 32
  sequence_length: 16
  epochs: 10
  minibatches: 2
  shared_trunk: true
  discount: 0.98
  gae_lambda: 0.9
  learning_rate: {start: 2e-3}
  rewards: {scale: 0.05, normalise: false}
evaluation: {every: 10_000, delay: 30_000, episodes: 64, stop_at: 500}
