format_version: 2
description: A2C with a GRU flies between pipes.
game: {id: playcall/Flappy-v0, copies: 32}
steps: 500_000
network: {units: [64], memory: {kind: gru, size: 32}, activation: relu}
agent:
  kind: a2c
  shared_trunk: true
  discount: 0.95
  gae_lambda: 0.9
  standardise_advantages: true
  learning_rate: {start: 3e-3}
  rewards: {normalise: false}
evaluation: {every: 20_000, episodes: 16, stop_at: 17.5}
