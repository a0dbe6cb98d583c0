format_version: 2
description: PPO with an LSTM learns a remote CartPole that shows no velocity. Needs --listen.
spaces:
  observations: {shape: [4]}
  actions: {choices: 2}
remote: {copies: 16, wait: true}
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
  epochs: 10
  minibatches: 2
  shared_trunk: true
  discount: 0.98
  gae_lambda: 0.9
  learning_rate: {start: 2e-3}
  rewards: {normalise: false, scale: 0.05}
evaluation: {every: 5000, stop_at: 490}
