format_version: 1
description: ''
game:
  id: playcall/Composite-v0
  options:
    games:
      short:
        id: CartPole-v1
        options:
          max_episode_steps: 7
      long:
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
  frames: 1
  combine_frames: stack
  normalise: true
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
  kind: multitask_dqn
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
  start: 8
  rollout: 4
  updates: 2
  replay:
    capacity: 40
    batch: 4
    sequence_length: 3
    burn_in: 0
    combined: false
    prioritised: false
    priority_exponent: 0.6
    uncorrected:
      kind: linear
      start: 0.6
      floor: 0.0
      delay: 0
      steps: null
  n_step: 2
  target:
    every: 1
    rate: 0.01
  value_loss: huber
  head: plain
  exploration:
    kind: epsilon_greedy
    epsilon:
      kind: linear
      start: 1.0
      floor: 0.05
      delay: 0
      steps: 20000
  sample_epsilon: 0.05
  double: false
  tail_units:
  - 3
  discounts: {}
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
