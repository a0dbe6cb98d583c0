extends "steps.gd"
## Takes answered steps again on a new host, which rebuilds the agents' state.


func _index(agent: Agent) -> int:
	return agent.steps_on_host


func _write(writer: Writer) -> int:
	writer.flag(Fields.StepRequest.REPLAY, true)
	return super(writer)


func _read(response: Message) -> void:
	var versions := response.integers(Fields.StepResponse.VERSIONS)
	var digests := response.joined(Fields.StepResponse.DIGEST_PREFIXES)
	for row in agents.size():
		var agent := agents[row]
		agent.steps_on_host += 1
		# A server lets any file stand in at an episode's start, but this episode has already begun.
		var digest := _digest_prefix(digests, row)
		if versions[row] != agent.session.version or digest and agent.digest_prefix and digest != agent.digest_prefix:
			var needed := "%s@%d" % [_served.policy.name, agent.session.version]
			_refuse(
				agent, PlaycallError.new(Reason.VERSION_GONE, 'its episode needs "%s", whose file is gone' % needed)
			)


func _refuse(agent: Agent, error: PlaycallError) -> void:
	agent.leave_host()
	agent.refused_by(connection, error)
