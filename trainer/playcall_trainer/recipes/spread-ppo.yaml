format_version: 2
description: Three agents share one PPO policy, and learn to cover three landmarks. Needs mpe2.
game:
  id: "pettingzoo:mpe2.simple_spread_v4:raw_env"
  # Each agent still sees everything, but nearest first.
  options: {num_agent_neighbors: 2, num_landmark_neighbors: 3}
  copies: 32
steps: 400_000
network: {units: [128, 128], activation: relu}
agent:
  kind: ppo
  rollout: 25
  epochs: 6
  minibatches: 4
  discount: 0.9
  gae_lambda: 0.8
  entropy_weight: {start: 0.01}
  learning_rate: {start: 2e-3}
evaluation: {episodes: 64}
