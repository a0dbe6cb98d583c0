format_version: 2
description: PPO learns the NPCs of examples/arena, as Node plays them. Needs --listen.
spaces:
  observations: {shape: [32]}
  actions: {choices: [5, 2]}
remote: {wait: true}
steps: 4_000_000
network: {units: [96, 96], activation: silu}
agent:
  kind: ppo
  rollout: 16
  epochs: 2
  minibatches: 16
  discount: 0.98
  gae_lambda: 0.9
  entropy_weight: {start: 0.01}
  learning_rate: {start: 3e-3}
