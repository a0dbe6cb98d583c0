## One address, which is dialled again whenever its connection ends.

const Connection := preload("connection.gd")
const Endpoint := preload("endpoint.gd")

const _INITIAL_BACKOFF := 0.05
const _MAX_BACKOFF := 2.0
const _BACKOFF_MULTIPLIER := 1.6
# A connection that lasted this long was no failed attempt, so the back-off starts over.
const _STEADY_SECONDS := 1.0

var endpoint: Endpoint
## The latest one, which may have ended.
var connection: Connection
## Why the replica was last unusable. Null during the first dial.
var failure: PlaycallError
## How many connections in a row were denied access.
var denials := 0

var _hang_timeout: float
var _backoff := _INITIAL_BACKOFF
var _seconds_to_dial := INF
# The game may have seeded the global generator, whose numbers must not depend on the network.
var _random := RandomNumberGenerator.new()


func _init(where: Endpoint, hang_timeout: float) -> void:
	endpoint = where
	_hang_timeout = hang_timeout
	connection = Connection.new(endpoint, hang_timeout)


func tick(seconds: float) -> void:
	if not connection.has_ended:
		connection.tick(seconds)
	failure = connection.failure if connection.failure else failure
	if connection.has_answered and not connection.has_ended:
		denials = 0
	if connection.has_ended and _seconds_to_dial == INF:
		_back_off()
	_seconds_to_dial -= seconds
	if _seconds_to_dial <= 0:
		_seconds_to_dial = INF
		connection = Connection.new(endpoint, _hang_timeout)


func _back_off() -> void:
	denials = denials + 1 if failure.reason == PlaycallError.Reason.UNAUTHENTICATED else 0
	if connection.has_answered and connection.age >= _STEADY_SECONDS:
		_backoff = _INITIAL_BACKOFF
	_seconds_to_dial = _backoff * _random.randf_range(0.5, 1.0)
	_backoff = minf(_backoff * _BACKOFF_MULTIPLIER, _MAX_BACKOFF)
