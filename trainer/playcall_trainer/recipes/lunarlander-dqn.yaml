format_version: 2
description: Double DQN with prioritised replay lands on the moon.
game: {id: LunarLander-v3, copies: 16}
steps: 300_000
network: {units: [128, 128], activation: relu}
agent:
  kind: dqn
  double: true
  head: duelling
  n_step: 4
  discount: 0.995
  rollout: 8
  updates: 12
  replay: {prioritised: true}
  target: {rate: 0.01}
  learning_rate: {start: 1e-3, floor: 1e-4}
  rewards: {scale: 0.1}
  exploration: {kind: epsilon_greedy, epsilon: {start: 1, floor: 0.03, steps: 25_000}}
evaluation: {every: 20_000, delay: 100_000, episodes: 48, max_steps: 500, stop_at: 245}
