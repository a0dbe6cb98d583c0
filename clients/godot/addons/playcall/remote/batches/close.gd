extends "batch.gd"
## Closes sessions, with their last rewards, final observations and statistics.

const _ROW_OVERHEAD_BYTES := 20
const _STATISTIC_OVERHEAD_BYTES := 20


func _row_bytes(agent: Agent) -> int:
	var bytes := _ROW_OVERHEAD_BYTES + agent.handle.size() + (_served.observation_bytes if agent.final_step else 0)
	for name in agent.statistics:
		bytes += _STATISTIC_OVERHEAD_BYTES + name.to_utf8_buffer().size()
	return bytes


func _write(writer: Writer) -> int:
	var rewards := PackedFloat32Array()
	var truncations := Writer.new()
	var final_observations: Array[Row] = []
	var statistics := Writer.new()
	for row in agents.size():
		var agent := agents[row]
		writer.bytes(Fields.CloseRequest.HANDLES, agent.handle)
		writer.flag(Fields.CloseRequest.EPISODE_ENDS, agent.ending == Agent.Ending.FINISHED)
		rewards.append(agent.reward if agent.ending == Agent.Ending.FINISHED else 0.0)
		if agent.final_step:
			truncations.integer(Fields.Truncations.ROWS, row)
			final_observations.append(agent.final_step.observation)
		for name in agent.statistics:
			statistics.integer(Fields.Statistics.ROWS, row)
			statistics.text(Fields.Statistics.NAMES, name)
			statistics.double(Fields.Statistics.VALUES, agent.statistics[name])
	writer.bytes(Fields.CloseRequest.REWARDS, rewards.to_byte_array())
	if final_observations:
		_write_tensors(
			truncations, Fields.Truncations.FINAL_OBSERVATIONS, _served.policy.observations, final_observations
		)
		writer.bytes(Fields.CloseRequest.TRUNCATIONS, truncations.data)
	if statistics.data:
		writer.bytes(Fields.CloseRequest.STATISTICS, statistics.data)
	return Fields.PlayRequest.CLOSE


func _read(_response: Message) -> void:
	for agent in agents:
		agent.close()


func _refuse(agent: Agent, error: PlaycallError) -> void:
	if agent.ending == Agent.Ending.FINISHED:
		agent.abandon(error)
	else:
		agent.leave_host()
		agent.close()
