format_version: 2
description: ''
game:
  id: CartPole-v1
  options: {}
  wrappers: []
  copies: 2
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
steps: 64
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
  - 8
  last_action: false
  last_reward: false
  memory:
  - - kind: gru
      size: 4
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
  rollout: 8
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
  epochs: 2
  minibatches: 2
  sequence_length: null
  target_kl: null
self_play: null
evaluation:
  every: 64
  delay: 0
  episodes: 2
  max_steps: null
  stop_at: null
  stop_below: null
  game_options: {}
checkpoints:
  every: 64
  keep: 1
sweep:
  trials: 20
  space: {}
