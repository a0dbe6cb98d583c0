format_version: 1
description: ''
game:
  id: CartPole-v1
  options:
    max_episode_steps: 14
  copies: 2
episodes:
  path: version-1-episodes.npz
  copies: 2
  follow: false
  beside_game: false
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
  kind: bc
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
    normalise: false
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
