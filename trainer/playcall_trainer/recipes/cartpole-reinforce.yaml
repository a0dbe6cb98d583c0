format_version: 2
description: REINFORCE with centred returns balances a pole.
game: {id: CartPole-v1, copies: 12}
steps: 300_000
network: {units: [16]}
agent:
  kind: reinforce
  centre_returns: true
  learning_rate: 2e-2
evaluation: {every: 10_000, episodes: 64, stop_at: 500}
