extends "batch.gd"
## A Step call, which has one step of each agent. The subclasses say which.

const Session := preload("../../core/session.gd")
const Step := preload("../../core/step.gd")

const _ROW_OVERHEAD_BYTES := 20
const _DEMONSTRATION_OVERHEAD_BYTES := 6


## The step's place among those since the agent's session was saved.
func _index(_agent: Agent) -> int:
	return 0


func _step(agent: Agent) -> Step:
	return agent.steps[_index(agent)]


func _row_bytes(agent: Agent) -> int:
	var shown := _served.action_bytes + _DEMONSTRATION_OVERHEAD_BYTES if _step(agent).action else 0
	return _ROW_OVERHEAD_BYTES + agent.handle.size() + _served.observation_bytes + shown


func _write(writer: Writer) -> int:
	var rewards := PackedFloat32Array()
	var observations: Array[Row] = []
	var demonstrations := Writer.new()
	var actions: Array[Row] = []
	for agent in agents:
		var step := _step(agent)
		writer.bytes(Fields.StepRequest.HANDLES, agent.handle)
		writer.integer(Fields.StepRequest.STEP_NUMBERS, agent.session.step_number + 1 + _index(agent))
		if step.action:
			demonstrations.integer(Fields.Demonstrations.ROWS, observations.size())
			actions.append(step.action)
		rewards.append(step.reward)
		observations.append(step.observation)
	writer.bytes(Fields.StepRequest.REWARDS, rewards.to_byte_array())
	_write_tensors(writer, Fields.StepRequest.OBSERVATIONS, _served.policy.observations, observations)
	if actions:
		_write_tensors(demonstrations, Fields.Demonstrations.ACTIONS, _served.policy.actions, actions)
		writer.bytes(Fields.StepRequest.DEMONSTRATIONS, demonstrations.data)
	return Fields.PlayRequest.STEP


func _read_snapshots(response: Message) -> void:
	var snapshots := response.messages(Fields.StepResponse.SNAPSHOTS)
	for row in snapshots.size():
		agents[row].restart_from(Session.from_message(snapshots[row]))


## Empty if the reply has no digests.
static func _digest_prefix(all: PackedByteArray, row: int) -> PackedByteArray:
	return all.slice(4 * row, 4 * row + 4)
