format_version: 2
description: PPO shares out a portfolio over a periodic market, with Dirichlet weights.
game:
  id: playcall/Trading-v0
  options: {prices: periodic, orders: weights, assets: 3, window: 8}
  copies: 16
steps: 500_000
agent:
  kind: ppo
  continuous_head: dirichlet
  alpha: 20
  rollout: 64
  epochs: 6
  discount: 0.5
  learning_rate: {start: 2e-3}
  rewards: {normalise: false}
evaluation: {every: 20_000, episodes: 32, stop_at: 152}
