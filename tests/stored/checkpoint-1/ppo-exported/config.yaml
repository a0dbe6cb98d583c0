format_version: 1
description: PPO with an LSTM balances a pole without seeing any velocity.
game:
  id: CartPole-v1
  options:
    hide:
    - 1
    - 3
  copies: 4
episodes: null
spaces: null
steps: 256
seed: 0
sample: false
start_from: null
network:
  frames: 1
  combine_frames: stack
  normalise: true
  encoder: null
  encoders: {}
  units:
  - 8
  last_action: true
  last_reward: false
  memory:
  - - kind: lstm
      size: 4
  head_units: []
  activation: relu
  initialiser: orthogonal
  noisy: false
agent:
  kind: ppo
  discount: 0.98
  learning_rate:
    kind: linear
    start: 0.002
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
    normalise: false
    scale: 0.05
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
  shared_trunk: true
  value_loss: squared
  value_weight: 1.0
  gae_lambda: 0.9
  clip_range:
    kind: constant
    start: 0.2
    floor: 0.0
    delay: 0
    steps: null
  epochs: 1
  minibatches: 2
  sequence_length: 16
evaluation:
  every: 1000
  delay: 0
  episodes: 1
  max_steps: null
  stop_at: null
  stop_below: null
  game_options: {}
checkpoints:
  every: 1000
  keep: 3
sweep:
  trials: 20
  space: {}
