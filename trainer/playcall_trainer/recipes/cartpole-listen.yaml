format_version: 2
description: PPO learns a CartPole that is played elsewhere, as it is played. Needs --listen.
spaces:
  observations: {shape: [4]}
  actions: {choices: 2}
remote: {copies: 16, wait: true}
steps: 30_000
agent:
  kind: ppo
  rollout: 32
  epochs: 10
  minibatches: 2
  discount: 0.98
  gae_lambda: 0.9
  learning_rate: {start: 1e-3}
  rewards: {normalise: false, scale: 0.05}
