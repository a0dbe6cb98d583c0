format_version: 2
description: Discrete SAC balances a pole.
game: {id: CartPole-v1, copies: 16}
steps: 200_000
network: {activation: relu}
agent:
  kind: sac
  discount: 0.98
  n_step: 5
  rollout: 8
  updates: 8
  replay: {capacity: 20_000}
  critic_learning_rate: 3e-3
  target: {rate: 0.05}
  rewards: {scale: 0.1}
  initial_temperature: 0.05
evaluation: {every: 5000, delay: 10_000, episodes: 48, stop_at: 480}
