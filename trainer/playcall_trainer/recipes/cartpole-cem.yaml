format_version: 2
description: The cross-entropy method balances a pole by imitating its own best episodes.
game: {id: CartPole-v1, copies: 16}
steps: 300_000
agent:
  kind: reinforce
  elite_percentile: 70
  learning_rate: 5e-3
evaluation: {every: 20_000, episodes: 64, stop_at: 500}
