format_version: 2
description: PPO with an LSTM flies between pipes.
game: {id: playcall/Flappy-v0, copies: 32}
steps: 500_000
network: {units: [64], memory: {kind: lstm, size: 32}, activation: relu}
agent:
  kind: ppo
  rollout: 32
  sequence_length: 8
  epochs: 5
  minibatches: 4
  shared_trunk: true
  discount: 0.95
  gae_lambda: 0.9
  learning_rate: {start: 2e-3}
  rewards: {normalise: false}
evaluation: {every: 20_000, episodes: 16, stop_at: 17.5}
