## What one call of submit asked for.

const Row := preload("row.gd")

var reward := 0.0
var outputs: PackedStringArray
## These two are set by [method encode]. The action is null unless the step is a demonstration.
var observation: Row
var action: Row

var _observation: Variant
var _action: Variant


func _init(seen: Variant, shown: Variant, wanted: PackedStringArray) -> void:
	_observation = Row.copy(seen)
	_action = null if shown == null else Row.copy(shown)
	outputs = wanted.duplicate()


## Returns what is wrong with the step, or nothing. It waits for the policy, which a new group does not know yet.
func encode(policy: PlaycallPolicy) -> String:
	if observation == null:
		observation = Row.new("observation", _observation, policy.observations, policy.critic_only)
		action = null if _action == null else Row.new("action", _action, policy.actions)
		_observation = null
	return observation.fault if observation.fault or action == null else action.fault
