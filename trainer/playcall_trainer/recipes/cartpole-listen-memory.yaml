format_version: 2
description: PPO with an LSTM learns a remote CartPole that shows no velocity. Needs --listen.
spaces:
  observations: {shape: [4]}
  actions: {choices: 2}
remote: {copies: 16, wait: true, max_lag: 0}
# It does not stop early: the weights keep swinging until the learning rate has fallen.
steps: 120_000
network:
  units: [64]
  last_action: true
  memory: {kind: lstm, size: 64}
  head_units: [64]
  activation: relu
agent:
  kind: ppo
  rollout: 32
  sequence_length: 16
  epochs: 6
  minibatches: 2
  shared_trunk: true
  discount: 0.99
  gae_lambda: 0.95
  learning_rate: {start: 2e-3}
  rewards: {normalise: false, scale: 0.02}
