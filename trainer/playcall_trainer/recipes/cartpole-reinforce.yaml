format_version: 1
description: REINFORCE with centred returns balances a pole.
game: {id: CartPole-v1, copies: 8}
steps: 300_000
agent:
  kind: reinforce
  centre_returns: true
  learning_rate: {start: 5e-3}
evaluation: {every: 20_000, episodes: 64, stop_at: 500}
