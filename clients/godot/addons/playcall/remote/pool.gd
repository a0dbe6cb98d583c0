## The replicas that a client can use, and its clock. It has no thread: it is updated in each frame and each poll.

## Something may have become possible: a reply came, a connection ended or time passed.
signal changed
## Ten times a second.
signal ticked

const Connection := preload("connection.gd")
const Endpoint := preload("endpoint.gd")
const Reason := PlaycallError.Reason
const Replica := preload("replica.gd")

const _TICK_USEC := 100_000
# A server that dies during the handshake looks like one with a bad certificate, but only once.
const _DENIALS_TO_GIVE_UP := 2
const _MIN_SLEEP_USEC := 20
const _MAX_SLEEP_USEC := 1000
# Sleeping for this share of the time waited so far makes a reply only that much later.
const _SLEEP_SHARE := 0.05

var options: PlaycallOptions
## What is wrong with the addresses or the options, or null.
var error: PlaycallError
## In seconds. It counts ticks, so that a game which was itself held up does not blame its servers.
var now := 0.0

var _replicas: Array[Replica] = []
var _last_tick_usec := Time.get_ticks_usec()


func _init(addresses: String, given: PlaycallOptions) -> void:
	options = given
	var endpoints: Array[Endpoint] = []
	for address in addresses.split(","):
		endpoints.append(Endpoint.new(address.strip_edges(), options))
		if endpoints[-1].fault:
			error = PlaycallError.bad_input(endpoints[-1].fault)
			return
	var random := RandomNumberGenerator.new()
	for endpoint in endpoints:
		# Ties go to the first in the list, so a random order spreads many small clients.
		_replicas.insert(random.randi_range(0, _replicas.size()), Replica.new(endpoint, options.hang_timeout))
	# This signal also comes while the game is paused, when a server may still ping or drain.
	var tree := Engine.get_main_loop() as SceneTree
	if tree:
		tree.process_frame.connect(update)


func update() -> void:
	var has_changed := false
	for replica in _replicas:
		has_changed = replica.connection.poll() or has_changed
	if Time.get_ticks_usec() - _last_tick_usec >= _TICK_USEC:
		_last_tick_usec = Time.get_ticks_usec()
		now += _TICK_USEC / 1e6
		for replica in _replicas:
			replica.tick(_TICK_USEC / 1e6)
		ticked.emit()
		has_changed = true
	if has_changed:
		changed.emit()


## Updates until the callable returns false, or the timeout has passed.
func wait_while(is_waiting: Callable, timeout: float) -> void:
	var start := Time.get_ticks_usec()
	update()
	# A browser delivers nothing until the frame has ended.
	while is_waiting.call() and not OS.has_feature("web"):
		var waited := Time.get_ticks_usec() - start
		var left := timeout * 1e6 - waited
		if not left > 0:
			return
		OS.delay_usec(int(minf(clampf(waited * _SLEEP_SHARE, _MIN_SLEEP_USEC, _MAX_SLEEP_USEC), left)))
		update()


## The usable connection with the fewest agents, or null.
func least_loaded(except: Array[Connection] = []) -> Connection:
	var least: Connection = null
	for replica in _replicas:
		var connection := replica.connection
		if connection.is_usable and connection not in except and (least == null or connection.agents < least.agents):
			least = connection
	return least


## Whether any replica answers, even one that is draining.
func is_any_connected() -> bool:
	return _replicas.any(
		func(each: Replica) -> bool: return each.connection.has_answered and not each.connection.has_ended
	)


## Whether any replica has yet to succeed or fail for the first time.
func is_dialling() -> bool:
	return _replicas.any(func(each: Replica) -> bool: return not (each.connection.has_answered or each.failure))


## Whether waiting is pointless, because every replica refuses the token or has a bad certificate.
func is_denied() -> bool:
	return _replicas.all(func(each: Replica) -> bool: return each.denials >= _DENIALS_TO_GIVE_UP)


## The error of a call that no replica took, with each one's cause.
func unreachable() -> PlaycallError:
	var causes := PackedStringArray()
	for replica in _replicas:
		if replica.failure and replica.failure.reason == Reason.UNAUTHENTICATED:
			return PlaycallError.new(Reason.UNAUTHENTICATED, "access denied at " + replica.failure.message)
		causes.append(replica.failure.message if replica.failure else replica.endpoint.name + ": it has not answered")
	return PlaycallError.new(Reason.UNAVAILABLE, "no Playcall server answers: " + "; ".join(causes))


func close() -> void:
	for replica in _replicas:
		replica.connection.end(Reason.UNAVAILABLE, "the client is closed")
	_replicas.clear()
