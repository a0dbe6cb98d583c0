format_version: 2
description: A2C balances a pole.
game: {id: CartPole-v1, copies: 16}
steps: 500_000
agent:
  kind: a2c
  rollout: 8
  learning_rate: {start: 2e-3}
  rewards: {scale: 0.05, normalise: false}
evaluation: {every: 20_000, episodes: 64, stop_at: 500}
