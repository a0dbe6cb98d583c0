## Picks running agents to move, until the replicas' counts differ by at most one.

const Agent := preload("agent.gd")
const Pool := preload("pool.gd")
const ServedPolicy := preload("served_policy.gd")

# Each tick moves a sixteenth of the difference, or a few agents, so that no frame pays for many moves.
const _SHARE_PER_TICK := 1.0 / 16
const _MIN_MOVES := 4
const _AVOID_SECONDS := 5.0

var _avoid_until := INF


func tick(pool: Pool, served: ServedPolicy, agents: Array[Agent]) -> void:
	if served.avoided:
		_avoid_until = minf(_avoid_until, pool.now + _AVOID_SECONDS)
	if pool.now >= _avoid_until:
		served.avoided.clear()
		_avoid_until = INF
	var moves := 0
	var target := pool.least_loaded(served.avoided)
	for agent in agents:
		if target and agent.host and agent.host.is_usable and not agent.target and agent.ending == Agent.Ending.NONE:
			var gap := agent.host.agents - target.agents
			if gap > 1 and moves < maxi(_MIN_MOVES, int(gap * _SHARE_PER_TICK)):
				agent.place(agent.host, target)
				moves += 1
				target = pool.least_loaded(served.avoided)
