format_version: 2
description: PPO learns the NPCs of examples/arena, as Node plays them. Needs --listen.
spaces:
  observations: {shape: [32]}
  actions: {choices: [5, 2]}
remote: {wait: true}
steps: 1_200_000
network: {units: [96, 96], activation: silu}
agent:
  kind: ppo
  rollout: 16
  epochs: 4
  minibatches: 6
  discount: 0.95
  gae_lambda: 0.7
  entropy_weight: 0
  learning_rate: {start: 2e-3}
