format_version: 2
description: ''
game:
  id: playcall/Trading-v0
  options:
    prices: stocks
    assets: AAPL
    window: 2
  wrappers: []
  copies: 4
  processes: 1
  timeout: 120.0
  policies: {}
  policy: null
episodes: null
spaces: null
remote:
  copies: 8
  max_lag: 4
  wait: false
steps: 512
seed: 0
sample: false
start_from: null
precision: float32
network:
  frames: 1
  combine_frames: stack
  normalise: true
  image_layout: null
  encoder: null
  encoders: {}
  units:
  - 4
  last_action: false
  last_reward: false
  memory: []
  head_units: []
  activation: tanh
  initialiser: orthogonal
  noisy: false
agent:
  kind: ppo
  discount: 0.99
  learning_rate:
    kind: linear
    start: 0.001
    floor: 0.0
    delay: 0
    steps: null
  optimiser:
    kind: adam
    epsilon: 1.0e-05
    weight_decay: 0.0
    clip_norm: 0.5
    clip_value: null
  rewards:
    normalise: true
    scale: 1.0
    clip: null
  continuous_head: gaussian
  initial_std: 0.5
  alpha: 200.0
  policy_weight: 1.0
  entropy_weight:
    kind: constant
    start: 0.0
    floor: 0.0
    delay: 0
    steps: null
  rollout: 32
  shared_trunk: false
  value_loss: squared
  value_weight: 1.0
  self_imitation: null
  auxiliary: null
  gae_lambda: 0.95
  clip_range:
    kind: constant
    start: 0.2
    floor: 0.0
    delay: 0
    steps: null
  epochs: 10
  minibatches: 4
  sequence_length: null
  target_kl: null
self_play: null
evaluation:
  every: 256
  delay: 0
  episodes: 2
  max_steps: null
  stop_at: null
  stop_below: null
  game_options: {}
checkpoints:
  every: 256
  keep: 3
sweep:
  trials: 20
  space: {}
