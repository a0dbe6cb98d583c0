format_version: 1
description: PPO balances a pole.
game: {id: CartPole-v1, copies: 8}
steps: 100_000
agent:
  kind: ppo
  rollout: 32
  epochs: 10
  minibatches: 1
  discount: 0.98
  gae_lambda: 0.8
  learning_rate: {start: 1e-3}
  clip_range: {start: 0.2}
evaluation: {every: 10_000, episodes: 64, stop_at: 500}
