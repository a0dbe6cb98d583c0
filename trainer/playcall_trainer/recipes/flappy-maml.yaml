format_version: 2
description: First-order MAML learns a bird that eight updates fit to new physics.
game:
  id: playcall/Flappy-v0
  options: {gravity: [0.3, 4], speed: [0.7, 2.2]}
  copies: 24
steps: 500_000
sample: true
network: {units: [32, 32]}
agent:
  kind: maml
  shots: 8
  tasks: 1
  discount: 0.95
  learning_rate: 1e-2
  inner:
    kind: ppo
    rollout: 48
    epochs: 3
    minibatches: 1
    gae_lambda: 0.9
    # Without it, some seeds stop exploring before they can fly.
    entropy_weight: 0.02
    learning_rate: 0.1
    optimiser: {kind: sgd}
# How well the weights play before they adapt is not what they are for.
evaluation: {episodes: 0}
