format_version: 2
game:
  id: playcall/FourRooms-v0
  wrappers:
    - gymnasium.wrappers:RecordEpisodeStatistics
    - {id: gymnasium.wrappers:TimeLimit, options: {max_episode_steps: 20}}
  processes: 2
network:
  encoder: {kind: my_nets:Encoder, width: 32}
agent: {kind: ppo, target_kl: 0.02}
