format_version: 1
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
agent:
  kind: ppo
  rollout: 128
  epochs: 10
  minibatches: 8
  learning_rate: {start: 1e-3, floor: 2e-4}
  entropy_weight: 0.02
evaluation: {every: 10_000, delay: 20_000, episodes: 48, max_steps: 50, stop_at: 0.96}
