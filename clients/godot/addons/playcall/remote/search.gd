## The search for a replica that will take a call: which have refused it, and when to give up.

const Connection := preload("connection.gd")
const Pool := preload("pool.gd")
const Reason := PlaycallError.Reason

const _RETRY_SECONDS := 0.5

var _refused_by: Array[Connection] = []
var _refusal: PlaycallError
var _deadline := INF
var _retry_time := INF


func refused(connection: Connection, error: PlaycallError) -> void:
	if error.reason == Reason.DRAINING:
		return
	_refused_by.append(connection)
	# A full replica may have room later, which makes that the refusal to remember.
	if not (_refusal and _refusal.reason == Reason.OVER_LIMIT):
		_refusal = error


## The replica to try now, or null.
func next(pool: Pool) -> Connection:
	if pool.now >= _retry_time:
		_refused_by.clear()
		_retry_time = INF
	return pool.least_loaded(_refused_by)


## When there is no replica to try: the error to give up with, or null to go on waiting.
func give_up(pool: Pool, waits_for_room: bool) -> PlaycallError:
	_deadline = minf(_deadline, pool.now + pool.options.failover_timeout)
	var has_expired := pool.now > _deadline
	if _refusal and pool.least_loaded():
		_retry_time = minf(_retry_time, pool.now + _RETRY_SECONDS)
		var may_succeed := pool.is_dialling() or waits_for_room and _refusal.reason == Reason.OVER_LIMIT
		return null if may_succeed and not has_expired else _refusal
	return pool.unreachable() if has_expired or pool.is_denied() else null
