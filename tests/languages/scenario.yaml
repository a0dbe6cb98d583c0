# What every client must play alike. test_group_scenario.py says what each event does.
# Calls are only queued, so those between two `play` events reach the client in one poll.
# It starts with the replicas a and b, which serve version 1 of a recurrent policy. The group samples.

- spawn: [orc, elf, troll, imp, bat, rat, "7", "dragón 🐉"]
- play: 20

# Deaths and a time limit, each with its last reward.
- die: {orc: 2.5, imp: -1}
- time_limit: {elf: 0.75}
- play: 5

# Keys come back: one after a while, and one in the frame of its death.
- die: {bat: 4}
- spawn: [orc, bat]
- play: 10

# It dies before it is ever sent, so it has no episode. It still takes a seed.
- spawn: [mayfly]
- die: {mayfly: 100}
- spawn: [elf]
- play: 5

# The client can see the first fault, and the server the second. Both rewards reach a later step.
- bad_observation: {key: troll, observation: [1, 2, 3], reward: 8}
- bad_observation: {key: rat, observation: [1, .nan, 3, 4], reward: 16}
- play: 5

# One agent's last step is refused, and another's first.
- bad_observation: {key: orc, observation: [.nan, 0, 0, 0], reward: 32}
- bad_observation: {key: ghost, observation: [0, 0, 0, .nan], reward: 64}
- play: 1
- die: {orc: 1}
- play: 5

# The living stay on version 1, and the newborn play version 2.
- publish: 2
- die: {"7": 3}
- spawn: ["7", wolf, bear, crow]
- play: 10

# Whichever replica had them, these deaths are counted with their whole returns.
- kill: a
- die: {rat: 5, wolf: 6}
- time_limit: {bat: 7, bear: 8}
- spawn: [rat, wolf]
- play: 10

# Long enough for a client to renew its snapshots. The restarted replica has to load version 1.
- start: a
- play: 420
- drain: b
- die: {elf: 9}
- spawn: [elf, imp]
- play: 10

# The only replica restarts, so everyone is rebuilt from a snapshot and the steps since.
- kill: a
- start: a
- play: 10
- die: {troll: 10, "dragón 🐉": 11, ghost: 12, "7": 13, crow: 14}
- time_limit: {rat: 15, wolf: 16, elf: 17, imp: 18}
- play: 1
