format_version: 2
description: PPO balances 256 poles, which one call steps.
game: {id: CartPole-v1, copies: 256, options: {vectorization_mode: vector_entry_point}}
steps: 1_000_000
agent:
  kind: ppo
  rollout: 32
  epochs: 2
  minibatches: 2
  discount: 0.98
  gae_lambda: 0.9
  learning_rate: {start: 5e-3}
  rewards: {scale: 0.05, normalise: false}
evaluation: {every: 80_000, episodes: 64, stop_at: 500}
