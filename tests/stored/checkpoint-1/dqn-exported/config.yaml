format_version: 1
description: DQN with three-step returns balances a pole.
game:
  id: CartPole-v1
  options: {}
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
    normalise: false
    scale: 1.0
    clip: null
  replay:
    capacity: 200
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
  start: 64
  rollout: 8
  updates: 1
  n_step: 3
  target:
    every: 100
    rate: 1.0
  value_loss: huber
  head: plain
  exploration:
    kind: epsilon_greedy
    epsilon:
      kind: linear
      start: 1.0
      floor: 0.05
      delay: 0
      steps: 8000
  sample_epsilon: 0.05
  double: false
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
