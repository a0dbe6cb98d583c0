format_version: 2
description: PPO learns the NPCs of examples/arena, as Node plays them. Needs --listen.
spaces:
  observations: {shape: [32]}
  actions: {choices: [5, 2]}
remote: {wait: true}
steps: 4_500_000
# The game makes distant neighbours small on purpose, and normalising would undo that.
network: {units: [96, 64], activation: relu, normalise: false}
agent:
  kind: ppo
  rollout: 8
  epochs: 2
  minibatches: 8
  shared_trunk: true
  discount: 0.97
  gae_lambda: 0.6
  entropy_weight: {start: 0.015}
  learning_rate: {start: 3e-3}
