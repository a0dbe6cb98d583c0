format_version: 2
description: PPO with a peephole LSTM names a cue after ten distractors.
game: {id: playcall/Recall-v0, copies: 64}
steps: 400_000
network:
  units: [32]
  memory: peephole_lstm
agent:
  kind: ppo
  rollout: 12
  epochs: 4
  minibatches: 1
  shared_trunk: true
  learning_rate: 5e-3
  entropy_weight: 0.01
  rewards: {normalise: false}
evaluation: {every: 15_000, episodes: 200, stop_at: 0.99}
