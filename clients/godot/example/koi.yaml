format_version: 3
description: PPO learns to take food from the scripted koi of the Godot example.
spaces:
  observations:
    rays: {shape: [5]}
    speed: {shape: [1]}
    rival: {shape: [3]}
    food: {shape: [25]}
  actions: {choices: [3, 2]}
remote: {wait: true}
steps: 600_000
network: {activation: relu}
agent:
  kind: ppo
  rollout: 16
  epochs: 3
  shared_trunk: true
  minibatches: 4
  discount: 0.95
  gae_lambda: 0.8
  entropy_weight: {start: 0.01}
  learning_rate: {start: 3e-3}
