format_version: 1
description: PPO lands on the moon.
game: {id: LunarLander-v3, copies: 16}
steps: 1_000_000
agent:
  kind: ppo
  rollout: 128
  epochs: 6
  minibatches: 8
  discount: 0.999
  gae_lambda: 0.97
  learning_rate: {start: 1.5e-3}
  entropy_weight: 0.005
  rewards: {normalise: true}
evaluation: {every: 50_000, delay: 200_000, episodes: 48, stop_at: 260}
