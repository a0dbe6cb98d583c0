format_version: 3
description: PPO learns tic-tac-toe against its past selves, as Node plays it. Needs --listen.
spaces:
  observations:
    observation: {shape: [3, 3, 2]}
    action_mask: {shape: [9]}
  actions: {choices: 9}
remote: {copies: 256, wait: true}
steps: 400_000
network: {units: [128, 128], activation: relu}
agent:
  kind: ppo
  rollout: 8
  epochs: 4
  minibatches: 4
  shared_trunk: true
  discount: 1
  gae_lambda: 0.7
  # A high entropy keeps every drawn line of play in practice.
  entropy_weight: {start: 0.3, floor: 0.15}
  learning_rate: {start: 3e-3}
  rewards: {normalise: false}
self_play: true
evaluation: {episodes: 400}
