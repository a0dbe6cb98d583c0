## One call that several agents share. A subclass implements the methods that do nothing here.

const Agent := preload("../agent.gd")
const Connection := preload("../connection.gd")
const Fields := preload("../../wire/fields.gd")
const Message := preload("../../wire/message.gd")
const Reason := PlaycallError.Reason
const Row := preload("../../core/row.gd")
const ServedPolicy := preload("../served_policy.gd")
const Writer := preload("../../wire/writer.gd")

# A generous bound on a message's id, tags and flags.
const _MESSAGE_OVERHEAD_BYTES := 64

var agents: Array[Agent] = []
var connection: Connection
## Null until the call has been sent.
var reply: Connection.Reply

var _served: ServedPolicy
var _room: int
var _max_agents: int


func _init(served: ServedPolicy, to: Connection) -> void:
	_served = served
	connection = to
	_room = connection.max_message_bytes - _MESSAGE_OVERHEAD_BYTES - served.header_bytes
	@warning_ignore("integer_division")
	_max_agents = Connection.INBOUND_BYTES / (2 * maxi(served.reply_bytes, _MESSAGE_OVERHEAD_BYTES))


## Returns whether the agent fits. The first always does: a row that is too large alone is the server's to refuse.
func add(agent: Agent) -> bool:
	var bytes := _row_bytes(agent)
	var limit := mini(_max_agents, agent.batch_limit) if agent.batch_limit else _max_agents
	if not agents:
		bytes += _header_bytes(agent)
	elif bytes > _room or agents.size() >= limit or not _can_share(agents[0], agent):
		return false
	_room -= bytes
	_max_agents = limit
	agent.is_in_flight = true
	agents.append(agent)
	return true


func send() -> void:
	var writer := Writer.new()
	reply = connection.request(_write(writer), writer.data)


## Acts on the reply. A call that was lost or refused changed nothing, so its agents are simply scheduled again.
func settle() -> void:
	for agent in agents:
		agent.is_in_flight = false
		agent.batch_limit = 0
	if reply.result:
		_read(reply.result)
	elif reply.error:
		var blamed := _blamed()
		for agent in blamed:
			_refuse(agent, reply.error)
		if not blamed:
			# Halving the call finds the cause of a refusal that names no row.
			for agent in agents:
				agent.batch_limit = ceili(agents.size() / 2.0)


func _blamed() -> Array[Agent]:
	if agents.size() == 1 or reply.error.reason in [Reason.UNKNOWN_POLICY, Reason.DRAINING]:
		return agents
	var named: Array[Agent] = []
	for row in reply.rows:
		if row < agents.size() and agents[row] not in named:
			named.append(agents[row])
	return named


func _can_share(_first: Agent, _other: Agent) -> bool:
	return true


func _header_bytes(_first: Agent) -> int:
	return 0


func _row_bytes(_agent: Agent) -> int:
	return 0


## Returns the field of PlayRequest that holds this kind of call.
func _write(_writer: Writer) -> int:
	return 0


func _read(_response: Message) -> void:
	pass


func _refuse(_agent: Agent, _error: PlaycallError) -> void:
	pass


static func _write_tensors(writer: Writer, field: int, spaces: Array[PlaycallSpace], rows: Array[Row]) -> void:
	for space in spaces:
		var tensor := Writer.new()
		tensor.text(Fields.Tensor.NAME, space.name)
		tensor.integer(Fields.Tensor.DTYPE, space.dtype)
		tensor.integer(Fields.Tensor.SHAPE, rows.size())
		for length in space.shape:
			tensor.integer(Fields.Tensor.SHAPE, length)
		var data := PackedByteArray()
		for row in rows:
			data.append_array(row.members[space.name])
		tensor.bytes(Fields.Tensor.DATA, data)
		writer.bytes(field, tensor.data)
