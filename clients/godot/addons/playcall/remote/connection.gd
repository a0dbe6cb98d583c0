## One WebSocket to one replica, which carries one Play stream.

const Diagnosis := preload("diagnosis.gd")
const Endpoint := preload("endpoint.gd")
const Fields := preload("../wire/fields.gd")
const Message := preload("../wire/message.gd")
const Reason := PlaycallError.Reason
const Writer := preload("../wire/writer.gd")

## WebSocketPeer drops the connection if a message does not fit its buffer.
const INBOUND_BYTES := 1 << 24

# A first TLS handshake can take longer than a short hang timeout allows.
const _DIAL_SECONDS := 5.0
# Often enough that a proxy does not end the connection as idle.
const _IDLE_SECONDS := 15.0
const _SHARE_OF_HANG_BEFORE_PROBE := 0.2
const _TOKEN_REFUSED := 4401
const _RESULTS: Array[int] = [
	Fields.PlayResponse.STEP, Fields.PlayResponse.OPEN, Fields.PlayResponse.CLOSE, Fields.PlayResponse.GET_POLICY
]


## The outcome of one call. If it is done with neither a result nor an error, the connection ended first.
class Reply:
	var is_done := false
	var result: Message
	var error: PlaycallError
	## The rows that caused the error, if only some did.
	var rows: PackedInt64Array


## Why the connection has ended or is draining, or null.
var failure: PlaycallError
var has_answered := false
var has_ended := false
var is_draining := false
## Whether it takes new agents.
var is_usable := false
## The agents that are here, or on their way here.
var agents := 0
## Zero until the first sessions have been opened.
var max_message_bytes := 0
var age := 0.0

var _endpoint: Endpoint
var _hang_timeout: float
var _socket := WebSocketPeer.new()
var _diagnosis: Diagnosis
var _has_opened := false
var _unanswered: Dictionary[int, Reply] = {}
var _last_id := 0
var _is_probing := true
var _silent_seconds := 0.0
var _idle_seconds := 0.0


func _init(endpoint: Endpoint, hang_timeout: float) -> void:
	_endpoint = endpoint
	_hang_timeout = hang_timeout
	_socket.inbound_buffer_size = INBOUND_BYTES
	# Zero is no limit. The scheduler keeps few calls in flight.
	_socket.outbound_buffer_size = 0
	if OS.has_feature("web"):
		_socket.supported_protocols = endpoint.subprotocols()
	else:
		_socket.handshake_headers = endpoint.headers()
	_socket.connect_to_url(endpoint.url, endpoint.tls)


## [param field] says which call of a PlayRequest the bytes are.
func request(field: int, call_bytes: PackedByteArray) -> Reply:
	_last_id += 1
	var writer := Writer.new()
	writer.integer(Fields.PlayRequest.ID, _last_id)
	writer.bytes(field, call_bytes)
	_unanswered[_last_id] = Reply.new()
	# If the socket has just closed, the next poll ends the call.
	if _socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		_socket.send(writer.data)
	return _unanswered[_last_id]


## Reads what has arrived. Returns whether anything changed.
func poll() -> bool:
	if has_ended:
		return false
	if _diagnosis:
		var cause := _diagnosis.poll()
		if cause:
			end(cause.reason, cause.message)
		return has_ended
	_socket.poll()
	if _socket.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		_closed()
		return has_ended
	if not _has_opened and _socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		_has_opened = true
		# The reply shows that the other end is a Playcall server.
		_probe()
	var has_heard := _socket.get_available_packet_count() > 0
	while not has_ended and _socket.get_available_packet_count() > 0:
		_receive(Message.new(_socket.get_packet()))
	return has_heard


## A slow server still answers a probe at once, which tells it from one that hangs.
func tick(seconds: float) -> void:
	age += seconds
	if _unanswered or _is_probing:
		_silent_seconds += seconds
	else:
		_idle_seconds += seconds
	var limit := _hang_timeout if has_answered else maxf(_hang_timeout, _DIAL_SECONDS)
	if _silent_seconds > limit:
		var advice := "; if it has no TLS, its address starts with ws://" if _endpoint.tls and not has_answered else ""
		end(Reason.UNAVAILABLE, "it was silent for %s s%s" % [limit, advice])
	elif is_draining and agents == 0 and not _unanswered:
		end(Reason.UNAVAILABLE, "it is shutting down")
	elif not _is_probing and (_silent_seconds > _SHARE_OF_HANG_BEFORE_PROBE * limit or _idle_seconds > _IDLE_SECONDS):
		_probe()


func end(reason: Reason, cause: String) -> void:
	if has_ended:
		return
	has_ended = true
	is_usable = false
	failure = PlaycallError.new(reason, "%s: %s" % [_endpoint.name, cause])
	for reply: Reply in _unanswered.values():
		reply.is_done = true
	_unanswered.clear()
	_socket.close()
	# An idle agent may keep this object for long, and dropping the peer is what frees its socket and its buffers.
	_socket = WebSocketPeer.new()
	_diagnosis = null


# A Close of no sessions does nothing, and is answered at once.
func _probe() -> void:
	_is_probing = true
	request(Fields.PlayRequest.CLOSE, PackedByteArray())


func _closed() -> void:
	if _socket.get_close_code() == _TOKEN_REFUSED:
		end(Reason.UNAUTHENTICATED, "it refused the token")
	elif _has_opened or OS.has_feature("web"):
		end(Reason.UNAVAILABLE, ("the connection closed " + _socket.get_close_reason()).strip_edges())
	else:
		_diagnosis = Diagnosis.new(_endpoint)


func _receive(response: Message) -> void:
	if not response.is_valid:
		end(Reason.UNAVAILABLE, "it sent a message that is not Playcall's")
		return
	has_answered = true
	_is_probing = false
	_silent_seconds = 0.0
	_idle_seconds = 0.0
	var id := response.integer(Fields.PlayResponse.ID)
	var reply: Reply = _unanswered.get(id, Reply.new())
	_unanswered.erase(id)
	reply.is_done = true
	for field in _RESULTS:
		if response.has(field):
			reply.result = response.message(field)
	if response.has(Fields.PlayResponse.ERROR):
		var error := response.message(Fields.PlayResponse.ERROR)
		var reason := error.integer(Fields.CallError.REASON) as Reason
		reply.error = PlaycallError.new(reason, error.text(Fields.CallError.MESSAGE))
		reply.rows = error.integers(Fields.CallError.ROWS)
	if response.has(Fields.PlayResponse.DRAINING) or reply.error and reply.error.reason == Reason.DRAINING:
		is_draining = true
		failure = PlaycallError.new(Reason.UNAVAILABLE, _endpoint.name + ": it is shutting down")
	is_usable = not is_draining
