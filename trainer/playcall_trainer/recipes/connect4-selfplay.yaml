format_version: 2
description: PPO learns Connect Four by playing itself and its past selves.
game: {id: "pettingzoo:pettingzoo.classic.connect_four_v3:raw_env", copies: 128}
steps: 800_000
network:
  normalise: false
  encoder:
    kind: conv2d
    layers: [{channels: 48, kernel: 4, padding: 1}]
  units: [128]
  activation: relu
agent:
  kind: ppo
  rollout: 16
  epochs: 2
  minibatches: 8
  shared_trunk: true
  discount: 0.95
  gae_lambda: 0.7
  entropy_weight: {start: 0.1, floor: 0.03}
  learning_rate: {start: 2e-3}
  rewards: {normalise: false}
self_play: {latest_share: 0.7}
evaluation: {every: 80_000, episodes: 300}
