format_version: 2
description: SARSA balances a pole.
game: {id: CartPole-v1, copies: 16}
steps: 300_000
agent:
  kind: sarsa
  rollout: 8
  n_step: 4
  learning_rate: {start: 2e-3}
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.1, steps: 30_000}}
  rewards: {scale: 0.02, normalise: false}
evaluation: {every: 20_000, episodes: 64, stop_at: 495}
