format_version: 2
description: DQN learns a CartPole that is played elsewhere, from a server's recordings. Needs --from.
spaces:
  observations: {shape: [4]}
  actions: {choices: 2}
episodes: {path: recorded, copies: 8}
steps: 300_000
network: {activation: relu}
agent:
  kind: dqn
  double: true
  head: duelling
  n_step: 10
  value_loss: squared
  rollout: 8
  updates: 8
  target: {every: 100}
  learning_rate: {start: 1e-3}
checkpoints: {every: 5000}
