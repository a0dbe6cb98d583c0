format_version: 1
description: Clones the arena's scripted NPC. clone.py records its play and runs this.
spaces:
  observations: {shape: [32]}
  actions: {choices: [5, 2]}
episodes: {path: scripted.npz, copies: 128}
steps: 800_000
network: {units: [96, 96], activation: silu}
agent: {kind: bc, rollout: 2, learning_rate: {start: 1e-2}}
