## One GetPolicy call, which tries each replica until one answers.

signal answered(policy: PlaycallPolicy)

const Connection := preload("connection.gd")
const Fields := preload("../wire/fields.gd")
const Pool := preload("pool.gd")
const Search := preload("search.gd")
const ServedPolicy := preload("served_policy.gd")
const Writer := preload("../wire/writer.gd")

## Null until the call has succeeded or failed.
var policy: PlaycallPolicy

var _search := Search.new()
var _connection: Connection
var _reply: Connection.Reply


func advance(pool: Pool, served: ServedPolicy) -> void:
	if _reply and not _reply.is_done:
		return
	if _reply and _reply.result:
		finish(PlaycallPolicy.from_message(_reply.result.message(Fields.GetPolicyResponse.POLICY)))
		served.learn(policy)
		served.parameters = _reply.result.number_map(Fields.GetPolicyResponse.PARAMETERS)
		return
	if _reply and _reply.error:
		_search.refused(_connection, _reply.error)
	_reply = null
	_connection = _search.next(pool)
	if _connection:
		var writer := Writer.new()
		writer.text(Fields.GetPolicyRequest.POLICY, served.requested)
		_reply = _connection.request(Fields.PlayRequest.GET_POLICY, writer.data)
		return
	var error := _search.give_up(pool, false)
	if error:
		finish(PlaycallPolicy.failed(error))


func finish(outcome: PlaycallPolicy) -> void:
	policy = outcome
	# The game's code must not resume in the middle of the scheduler's work.
	answered.emit.call_deferred(policy)
