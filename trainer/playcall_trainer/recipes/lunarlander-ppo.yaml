format_version: 2
description: PPO lands on the moon.
game: {id: LunarLander-v3, copies: 16}
steps: 1_000_000
agent:
  kind: ppo
  rollout: 128
  epochs: 8
  minibatches: 4
  discount: 0.995
  gae_lambda: 0.95
  learning_rate: {start: 2e-3}
  entropy_weight: 0.005
  rewards: {normalise: true}
evaluation: {every: 50_000, delay: 250_000, episodes: 48, max_steps: 500, stop_at: 245}
