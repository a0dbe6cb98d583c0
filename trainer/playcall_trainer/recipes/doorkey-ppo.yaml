format_version: 2
description: PPO fetches a key and opens a door in MiniGrid. It needs `pip install minigrid`.
game:
  id: minigrid:MiniGrid-DoorKey-5x5-v0
  wrappers:
    - minigrid.wrappers:ImgObsWrapper
    # Its bytes are small codes, which the normaliser would damp as if they were pixels.
    - {id: gymnasium.wrappers:DtypeObservation, options: {dtype: float32}}
  copies: 8
steps: 100_000
network:
  encoder: {kind: mlp}
  units: [64, 64]
  activation: tanh
agent:
  kind: ppo
  rollout: 128
  epochs: 5
  learning_rate: {start: 1.5e-3, floor: 3e-4}
  # Until its first reward the policy follows only the critic's noise, and must not settle on that.
  entropy_weight: {start: 0.15, floor: 0.01, steps: 70_000}
  rewards: {normalise: false}
  shared_trunk: false
evaluation: {every: 10_000, delay: 20_000, episodes: 48, max_steps: 50, stop_at: 0.96}
