extends "steps.gd"
## Takes the pending steps.

const Arrays := preload("../../core/arrays.gd")

const _TEXT_OVERHEAD_BYTES := 6


func _index(agent: Agent) -> int:
	return agent.steps.size()


# An agent is offered to a batch before its queued step is started, since a newer one may replace that until then.
func _step(agent: Agent) -> Step:
	return agent.pending if agent.pending else agent.queued


func _can_share(first: Agent, other: Agent) -> bool:
	return _step(first).outputs == _step(other).outputs


func _header_bytes(first: Agent) -> int:
	var outputs := _step(first).outputs
	return _TEXT_OVERHEAD_BYTES * outputs.size() + "".join(outputs).to_utf8_buffer().size()


func _write(writer: Writer) -> int:
	for name in agents[0].pending.outputs:
		writer.text(Fields.StepRequest.OUTPUTS, name)
	for agent in agents:
		if agent.steps.size() >= _served.log_limit:
			writer.flag(Fields.StepRequest.WANT_SNAPSHOTS, true)
			break
	return super(writer)


func _read(response: Message) -> void:
	var actions := _split(response.messages(Fields.StepResponse.ACTIONS))
	var outputs := _split(response.messages(Fields.StepResponse.OUTPUTS))
	var versions := response.integers(Fields.StepResponse.VERSIONS)
	var digests := response.joined(Fields.StepResponse.DIGEST_PREFIXES)
	for row in agents.size():
		var agent := agents[row]
		if not agent.steps:
			# An episode's first step settles its version, which a replay must then name.
			agent.session.version = versions[row]
			agent.digest_prefix = _digest_prefix(digests, row)
		agent.steps.append(agent.pending)
		agent.steps_on_host += 1
		agent.pending = null
		agent.search = null
		agent.decision = PlaycallDecision.new()
		agent.decision.version = versions[row]
		agent.decision.action = actions[""][row] if "" in actions else _members(actions, row)
		if outputs:
			agent.decision.outputs = _members(outputs, row)
	_read_snapshots(response)
	_served.parameters = response.number_map(Fields.StepResponse.PARAMETERS)


func _refuse(agent: Agent, error: PlaycallError) -> void:
	agent.fail_step(agent.pending, error)
	agent.pending = null


# Each tensor's rows, as the game gets them.
func _split(tensors: Array[Message]) -> Dictionary[String, Array]:
	var split: Dictionary[String, Array] = {}
	for tensor in tensors:
		var dtype := tensor.integer(Fields.Tensor.DTYPE) as PlaycallSpace.DataType
		var is_scalar := tensor.integers(Fields.Tensor.SHAPE).size() == 1
		var data := tensor.bytes(Fields.Tensor.DATA)
		@warning_ignore("integer_division")
		var size := data.size() / agents.size()
		var rows := []
		for start in range(0, data.size(), size):
			rows.append(Arrays.for_game(Arrays.decode(dtype, data.slice(start, start + size)), is_scalar))
		split[tensor.text(Fields.Tensor.NAME)] = rows
	return split


static func _members(split: Dictionary[String, Array], row: int) -> Dictionary[String, Variant]:
	var members: Dictionary[String, Variant] = {}
	for name in split:
		members[name] = split[name][row]
	return members
