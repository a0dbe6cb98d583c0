format_version: 1
description: Discrete SAC balances a pole.
game: {id: CartPole-v1, copies: 16}
steps: 200_000
network: {activation: relu}
agent:
  kind: sac
  n_step: 3
  rollout: 4
  updates: 8
  target: {rate: 0.02}
  rewards: {scale: 0.1}
  initial_temperature: 0.05
evaluation: {every: 5000, delay: 10_000, episodes: 48, stop_at: 495}
