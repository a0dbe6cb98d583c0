format_version: 2
description: PPO learns a CartPole that is played elsewhere, as it is played. Needs --listen.
spaces:
  observations: {shape: [4]}
  actions: {choices: 2}
# The game can stand still during an update, and a run this short cannot afford any lag.
remote: {copies: 16, wait: true, max_lag: 0}
steps: 30_000
# The observations are of a good size already. Normalised, they left about one seed in ten below its target.
network: {units: [64], activation: relu, normalise: false}
agent:
  kind: ppo
  rollout: 32
  epochs: 12
  minibatches: 1
  clip_range: 0.1
  # Drifting off the edge takes hundreds of steps, and the run is too short for the critic to learn that.
  discount: 0.99
  gae_lambda: 0.98
  learning_rate: {start: 5e-3}
  rewards: {normalise: false, scale: 0.02}
