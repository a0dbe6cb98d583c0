format_version: 2
description: Double duelling DQN with ten-step returns balances a pole.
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
  memory: []
  head_units: []
  activation: relu
  initialiser: orthogonal
  noisy: false
agent:
  kind: dqn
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
  start: 16
  rollout: 8
  updates: 2
  replay:
    capacity: 128
    batch: 8
    sequence_length: 16
    burn_in: 0
    combined: false
    prioritised: true
    priority_exponent: 0.6
    uncorrected:
      kind: linear
      start: 0.6
      floor: 0.0
      delay: 0
      steps: null
  n_step: 3
  target:
    every: 100
    rate: 1.0
  value_loss: squared
  head: duelling
  exploration:
    kind: epsilon_greedy
    epsilon:
      kind: linear
      start: 1.0
      floor: 0.05
      delay: 0
      steps: 8000
  sample_epsilon: 0.05
  double: true
self_play: null
evaluation:
  every: 4000
  delay: 0
  episodes: 0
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
