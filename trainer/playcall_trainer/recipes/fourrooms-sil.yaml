format_version: 2
description: A2C with self-imitation finds the goal in four rooms.
game: {id: playcall/FourRooms-v0, copies: 16}
steps: 200_000
network: {encoder: {kind: mlp}, units: [64], activation: relu}
agent:
  kind: a2c
  shared_trunk: true
  discount: 0.95
  learning_rate: 2e-3
  entropy_weight: 0.01
  self_imitation: {updates: 4, replay: {batch: 128}}
  rewards: {normalise: false}
evaluation: {every: 2000, episodes: 100, max_steps: 30, stop_at: 0.96}
