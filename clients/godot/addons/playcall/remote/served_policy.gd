## What a group has learnt about its policy from the replicas.

const Connection := preload("connection.gd")

# A replay takes a round trip for each step, however small the steps are.
const _MAX_LOGGED_STEPS := 64
# Large observations get a shorter log, which takes at most this many times the memory of a snapshot.
const _LOG_TO_SNAPSHOT_RATIO := 16
const _MIN_SNAPSHOT_BYTES := 1024
# Generous bounds on what surrounds a tensor's data.
const _TENSOR_OVERHEAD_BYTES := 32
const _AXIS_BYTES := 6

## "npc" or "npc@3".
var requested: String
## Null until a replica has described it. All versions take the same observations and actions.
var policy: PlaycallPolicy
var parameters: Dictionary[String, float] = {}
## The replicas that have lately refused an agent that was moved to them.
var avoided: Array[Connection] = []

var observation_bytes := 0
var action_bytes := 0
## A bound on one agent's part of a reply.
var reply_bytes := 0
## A bound on the names and shapes of a call's tensors.
var header_bytes := 0
## How many steps an agent logs before it asks for a snapshot.
var log_limit := _MAX_LOGGED_STEPS


func _init(name_and_version: String) -> void:
	requested = name_and_version


func learn(described: PlaycallPolicy) -> void:
	if policy:
		policy.critic_only = described.critic_only
		return
	policy = described
	observation_bytes = _bytes_of(policy.observations)
	action_bytes = _bytes_of(policy.actions)
	reply_bytes = action_bytes + _bytes_of(policy.state) + _bytes_of(policy.outputs) + 4 * _TENSOR_OVERHEAD_BYTES
	for space: PlaycallSpace in policy.observations + policy.actions:
		header_bytes += _TENSOR_OVERHEAD_BYTES + space.name.to_utf8_buffer().size() + _AXIS_BYTES * space.shape.size()
	var snapshot_bytes := maxi(maxi(_bytes_of(policy.state), observation_bytes), _MIN_SNAPSHOT_BYTES)
	@warning_ignore("integer_division")
	log_limit = mini(_MAX_LOGGED_STEPS, _LOG_TO_SNAPSHOT_RATIO * snapshot_bytes / observation_bytes)


static func _bytes_of(spaces: Array[PlaycallSpace]) -> int:
	var total := 0
	for space in spaces:
		total += space.byte_size()
	return total
