format_version: 2
description: One DQN plays CartPole and Acrobot at once.
game:
  id: playcall/Composite-v0
  options: {games: {cartpole: CartPole-v1, acrobot: Acrobot-v1}}
  copies: 16
steps: 300_000
network: {units: [128, 128], activation: relu}
agent:
  kind: multitask_dqn
  double: true
  head: duelling
  n_step: 8
  rollout: 8
  updates: 8
  replay: {capacity: 200_000, batch: 64, sequence_length: 8}
  target: {rate: 0.04}
  learning_rate: {start: 2e-3, floor: 2e-4, steps: 100_000}
  optimiser: {kind: adamw, weight_decay: 0.1}
  rewards: {scale: 0.1}
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.1, steps: 10_000}}
# The sum of both returns. CartPole's is at most 500, so Acrobot's is then at least -95.
evaluation: {every: 10_000, delay: 40_000, episodes: 24, stop_at: 405}
