extends "steps.gd"
## Repeats the last steps, which advances nothing, to ask for snapshots.


func _index(agent: Agent) -> int:
	return agent.steps.size() - 1


func _write(writer: Writer) -> int:
	writer.flag(Fields.StepRequest.REPLAY, true)
	writer.flag(Fields.StepRequest.WANT_SNAPSHOTS, true)
	return super(writer)


func _read(response: Message) -> void:
	_read_snapshots(response)


# Without a snapshot, the logged steps still lead to the same state.
func _refuse(agent: Agent, error: PlaycallError) -> void:
	agent.place(null if connection.is_draining else connection, null)
	agent.answer_snapshot(error)
