format_version: 2
description: A3C balances a pole with two asynchronous worker processes.
game: {id: CartPole-v1, copies: 8}
steps: 500_000
agent:
  kind: a3c
  workers: 2
  rollout: 8
  learning_rate: {start: 1e-3}
  rewards: {scale: 0.05, normalise: false}
evaluation: {every: 20_000, episodes: 64, stop_at: 500}
