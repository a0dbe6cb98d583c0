extends "batch.gd"
## Opens sessions from their snapshots. That of a new agent holds only its seed.

const _ROW_OVERHEAD_BYTES := 64
# The server keeps no more of a key than this.
const _MAX_KEY_CHARACTERS := 128


func _can_share(first: Agent, other: Agent) -> bool:
	return is_same(first.sample, other.sample)


func _header_bytes(_first: Agent) -> int:
	return _served.requested.to_utf8_buffer().size()


func _row_bytes(agent: Agent) -> int:
	return _ROW_OVERHEAD_BYTES + agent.session.state.size() + _key(agent).size()


func _write(writer: Writer) -> int:
	writer.text(Fields.OpenRequest.POLICY, _served.requested)
	writer.flag(Fields.OpenRequest.SAMPLE, is_same(agents[0].sample, true))
	writer.flag(Fields.OpenRequest.SAMPLE_AS_SCORED, agents[0].sample == null)
	for agent in agents:
		writer.bytes(Fields.OpenRequest.SNAPSHOTS, agent.session.to_message())
		writer.bytes(Fields.OpenRequest.KEYS, _key(agent))
	return Fields.PlayRequest.OPEN


func _read(response: Message) -> void:
	var described := response.message(Fields.OpenResponse.POLICY)
	if not _served.policy:
		_served.learn(PlaycallPolicy.from_message(described))
	connection.max_message_bytes = response.integer(Fields.OpenResponse.MAX_MESSAGE_BYTES)
	var handles := response.repeated(Fields.OpenResponse.HANDLES)
	for row in agents.size():
		var agent := agents[row]
		# An agent that moves keeps its old session until now, in case the new replica refuses it.
		agent.leave_host()
		agent.place(connection, null)
		agent.handle = handles[row]
		agent.steps_on_host = 0
		agent.was_opened = true
		agent.keeps_open = true


func _refuse(agent: Agent, error: PlaycallError) -> void:
	agent.place(agent.host, null)
	if not agent.host:
		agent.refused_by(connection, error)
	elif connection not in _served.avoided:
		_served.avoided.append(connection)


static func _key(agent: Agent) -> PackedByteArray:
	return agent.name.left(_MAX_KEY_CHARACTERS).to_utf8_buffer()
