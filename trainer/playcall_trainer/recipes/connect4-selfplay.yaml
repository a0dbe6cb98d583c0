format_version: 2
description: PPO learns Connect Four by playing itself and its past selves.
game: {id: "pettingzoo:pettingzoo.classic.connect_four_v3:raw_env", copies: 256}
steps: 4_000_000
# In the same time, convolutions see too few games to learn as much.
network: {encoder: {kind: mlp}, units: [384, 128], activation: relu, normalise: false}
agent:
  kind: ppo
  rollout: 8
  epochs: 3
  minibatches: 6
  shared_trunk: true
  discount: 0.95
  gae_lambda: 0.6
  # A high entropy leaves the odd positions that other players make in practice.
  entropy_weight: {start: 0.15, floor: 0.1}
  learning_rate: {start: 2e-3}
  rewards: {normalise: false}
self_play: {latest_share: 0.8}
evaluation: {episodes: 1000}
