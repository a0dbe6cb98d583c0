format_version: 2
description: Clones the recorded play of cartpole-memory, with no game. Needs --from.
episodes: {path: recorded, copies: 32}
steps: 150_000
network:
  units: [64]
  last_action: true
  memory: lstm
  head_units: [64]
  activation: relu
agent: {kind: bc, learning_rate: {start: 1e-2}}
