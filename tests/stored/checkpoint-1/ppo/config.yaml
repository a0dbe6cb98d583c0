format_version: 1
description: ''
game:
  id: CartPole-v1
  options:
    max_episode_steps: 14
  copies: 2
episodes: null
spaces: null
steps: 64
seed: 0
sample: false
start_from: null
precision: float32
network:
  frames: 2
  combine_frames: stack
  normalise: true
  encoder: null
  encoders: {}
  units:
  - 4
  last_action: true
  last_reward: true
  memory:
  - - kind: lstm
      size: 3
  head_units: []
  activation: tanh
  initialiser: orthogonal
  noisy: false
agent:
  kind: ppo
  discount: 0.99
  learning_rate:
    kind: constant
    start: 0.01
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
  shared_trunk: true
  value_loss: squared
  value_weight: 1.0
  self_imitation:
    updates: 1
    policy_weight: 1.0
    value_weight: 0.05
    replay:
      capacity: 40
      batch: 4
      prioritised: true
  auxiliary:
    pixel_control: 0.0
    value_replay: 1.0
    reward_prediction: 0.1
    off_policy: 1.0
    cell: 4
    pixel_discount: 0.9
    capacity: 40
    batch: 2
    sequence_length: 3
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
evaluation:
  every: null
  delay: 0
  episodes: 0
  max_steps: null
  stop_at: null
  stop_below: null
  game_options: {}
checkpoints:
  every: null
  keep: 1
sweep:
  trials: 20
  space: {}
