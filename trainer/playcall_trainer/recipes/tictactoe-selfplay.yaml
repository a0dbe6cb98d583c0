format_version: 2
description: PPO learns tic-tac-toe by playing itself and its past selves.
game: {id: "pettingzoo:pettingzoo.classic.tictactoe_v3:raw_env", copies: 128}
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
self_play: {latest_share: 0.5}
evaluation: {episodes: 400}
