## Gathers agents into as few calls as will hold them, and hands the replies back.

const Agent := preload("agent.gd")
const Batch := preload("batches/batch.gd")
const Connection := preload("connection.gd")
const ServedPolicy := preload("served_policy.gd")

# Two let the server work on one call while the next travels. Agents that must wait share a later call.
const _MAX_IN_FLIGHT := 2

## Whether an agent has had to wait since [method settle].
var was_full := false

var _served: ServedPolicy
var _filling: Array[Batch] = []
var _sent: Array[Batch] = []


func _init(served: ServedPolicy) -> void:
	_served = served


## [param kind] is a subclass of Batch. Returns false while the connection has too many of those in flight.
func add(kind: GDScript, agent: Agent, connection: Connection) -> bool:
	var count := 0
	for batch in _filling:
		if batch.connection == connection and batch.get_script() == kind:
			if batch.add(agent):
				return true
			count += 1
	for batch in _sent:
		if batch.connection == connection and batch.get_script() == kind:
			count += 1
	if count >= _MAX_IN_FLIGHT:
		was_full = true
		return false
	var started: Batch = kind.new(_served, connection)
	_filling.append(started)
	return started.add(agent)


func send() -> void:
	for batch in _filling:
		batch.send()
	_sent.append_array(_filling)
	_filling.clear()


func settle() -> void:
	was_full = false
	var unanswered: Array[Batch] = []
	for batch in _sent:
		if batch.reply.is_done:
			batch.settle()
		else:
			unanswered.append(batch)
	_sent = unanswered
