extends "../core/agent.gd"
## An agent whose state is on a replica. Its session and the steps since then can rebuild it on any other.

const Connection := preload("connection.gd")
const Fields := preload("../wire/fields.gd")
const Search := preload("search.gd")
const Writer := preload("../wire/writer.gd")


class SnapshotRequest:
	signal answered(saved: PlaycallSnapshot)

	## Whether the snapshot is to include the queued step, because a poll has already seen that.
	var includes_queued := false


## The steps that have been answered since [member session].
var steps: Array[Step] = []
## The step that has been started, and has no answer yet.
var pending: Step
## The start of the digest of the file that answered the first of [member steps], if the server said.
var digest_prefix := PackedByteArray()
## Whether a poll has seen the queued step or the ending, which may therefore be sent.
var is_due := false
## Whether it is in a call that has no reply yet.
var is_in_flight := false
## The most agents that it may share a call with, or 0 for any number.
var batch_limit := 0
var snapshot_request: SnapshotRequest

## Where its session is open.
var host: Connection
## Where its session is to be opened.
var target: Connection
var handle: PackedByteArray
## How many of [member steps] the host has taken.
var steps_on_host := 0
var was_opened := false
## Whether to rebuild it after a loss, without waiting for its next step.
var keeps_open := false
## Null unless it is looking for a host, or has found one that has yet to answer its pending step.
var search: Search


## Whether a poll would wait for it.
func is_outstanding() -> bool:
	return not is_closed and (is_due or pending != null)


func wants_snapshot() -> bool:
	return snapshot_request and not pending and not (snapshot_request.includes_queued and queued)


## It counts toward the load of the target, or without one of the host.
func place(new_host: Connection, new_target: Connection) -> void:
	if target or host:
		(target if target else host).agents -= 1
	host = new_host
	target = new_target
	if target or host:
		(target if target else host).agents += 1


## Closes its session, if it has one, with no episode end.
func leave_host() -> void:
	# A draining host's sessions end with the connection, which is closed once all have left.
	if host and host.is_usable:
		var writer := Writer.new()
		writer.bytes(Fields.CloseRequest.HANDLES, handle)
		host.request(Fields.PlayRequest.CLOSE, writer.data)
	place(null, target)


func refused_by(connection: Connection, error: PlaycallError) -> void:
	search = search if search else Search.new()
	search.refused(connection, error)


func restart_from(saved: Session) -> void:
	session = saved
	steps.clear()
	steps_on_host = 0


## Gives the session, or else the error, to whoever awaits a snapshot.
func answer_snapshot(error: PlaycallError = null) -> void:
	if snapshot_request:
		var saved := PlaycallSnapshot.failed(error)
		saved.session = session.copy()
		# The game's code must not resume in the middle of the scheduler's work.
		snapshot_request.answered.emit.call_deferred(saved)
		snapshot_request = null


func close() -> void:
	place(null, null)
	answer_snapshot(PlaycallError.bad_input("it was closed before it could be saved"))
	is_closed = true
