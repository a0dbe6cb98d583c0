format_version: 2
description: PPO balances a pole.
game: {id: CartPole-v1, copies: 16}
steps: 100_000
agent:
  kind: ppo
  rollout: 32
  epochs: 10
  minibatches: 2
  discount: 0.98
  gae_lambda: 0.9
  learning_rate: {start: 1e-3}
  rewards: {scale: 0.05, normalise: false}
evaluation: {every: 10_000, episodes: 64, stop_at: 500}
