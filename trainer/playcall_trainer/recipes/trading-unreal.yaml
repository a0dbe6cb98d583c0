format_version: 2
description: UNREAL trades a periodic market, with 1-D convolutions and stacked LSTMs.
game:
  id: playcall/Trading-v0
  options: {prices: periodic}
  copies: 32
steps: 500_000
network:
  encoders:
    external:
      kind: conv1d
      layers:
        - {channels: 16, kernel: 4, stride: 2}
        - {channels: 16, kernel: 3, stride: 2}
  units: [64]
  last_action: true
  last_reward: true
  memory: [{kind: lstm, size: 32}, {kind: lstm, size: 32}]
  activation: relu
agent:
  kind: a2c
  shared_trunk: true
  discount: 0.9
  gae_lambda: 0.8
  learning_rate: 2e-3
  entropy_weight: 0.01
  rewards: {scale: 0.3, normalise: false}
  auxiliary: {pixel_control: 0.05, value_replay: 0.5, off_policy: 0.05, batch: 8, sequence_length: 8}
evaluation: {every: 20_000, delay: 60_000, episodes: 16, stop_at: 142}
