extends SceneTree
## Lets a test work the add-on's PlaycallGroup. ../README.md describes the lines that go in and out.

const Session := preload("res://addons/playcall/core/session.gd")

const _MAX_LINE_BYTES := 1 << 20

var _reader := Thread.new()
var _fields: PackedStringArray
var _position := 0
var _client: PlaycallClient
var _group: PlaycallGroup


func _initialize() -> void:
	OS.low_processor_usage_mode_sleep_usec = 2000
	# Frames go on between commands, as they do in a game.
	_reader.start(_read_lines)


func _read_lines() -> void:
	var line := OS.read_string_from_stdin(_MAX_LINE_BYTES)
	while line:
		_answer.call_deferred(line)
		line = OS.read_string_from_stdin(_MAX_LINE_BYTES)
	_stop.call_deferred()


func _stop() -> void:
	_reader.wait_to_finish()
	if _client:
		_client.close()
	quit()


func _answer(line: String) -> void:
	_fields = line.split("\t")
	_position = 0
	var reply: Variant = await call("_do_" + _text())
	if reply is PlaycallError:
		var error: PlaycallError = reply
		reply = {"error": _error(error)}
	print(JSON.stringify(reply if reply else {}, "", false, true))


func _do_open() -> PlaycallError:
	var policy := _text()
	var addresses := PackedStringArray(_list(_text))
	var sample: Variant = {"0": false, "1": true}.get(_text())
	var first_seed: Variant = Session.parse_unsigned(_text())
	var options := PlaycallOptions.new()
	options.hang_timeout = _number() / 1000
	options.failover_timeout = _number() / 1000
	options.token = _text()
	var authority := _text()
	if authority:
		options.certificate_authority = X509Certificate.new()
		options.certificate_authority.load(authority)
	# Godot cannot give a client's certificate and key.
	_position += 2
	options.allow_plaintext_token = _number() != 0
	if addresses and addresses[0].ends_with(".onnx"):
		_client = PlaycallClient.local({policy: load("res://policies/%s.gd" % policy)})
	else:
		_client = PlaycallClient.remote(",".join(addresses), options)
	_group = _client.group(policy, sample, first_seed)
	var error := _group.wait_until_ready()
	if error:
		_client.close()
	return error


func _do_describe() -> Variant:
	var policy := await _group.describe()
	if policy.error:
		return policy.error
	var reply := {"name": policy.name, "version": policy.version}
	for kind: String in ["observations", "actions", "outputs"]:
		var spaces: Array = policy.get(kind)
		reply[kind] = Array(spaces).map(
			func(each: PlaycallSpace) -> Dictionary: return {name = each.name, shape = each.shape}
		)
	return reply


func _do_submit() -> PlaycallError:
	var key := _text()
	var observation: Variant = _observation({})
	var reward := _number()
	var outputs := PackedStringArray(_list(_text))
	var path := _text()
	var saved := PlaycallSnapshot.open(path) if path else null
	if saved and saved.error:
		return saved.error
	_group.submit(key, observation, reward, null, outputs, saved)
	return null


func _do_demonstrate() -> void:
	_group.submit(_text(), _observation({}), _number(), _observation(), PackedStringArray(_list(_text)))


func _do_finish() -> void:
	_group.finish(_text(), _number(), _observation())


func _do_finish_with_stats() -> void:
	_group.finish(_text(), _number(), _observation(), _named(_number))


func _do_parameters() -> Dictionary:
	return {"parameters": _group.parameters}


func _do_poll() -> Dictionary:
	var decisions := _group.poll(_number() / 1000)
	var reply := {"decisions": {}, "errors": {}, "skipped": _group.skipped}
	for key: String in decisions:
		var decision: PlaycallDecision = decisions[key]
		var action: Dictionary = decision.action if decision.action is Dictionary else {"": decision.action}
		reply["decisions"][key] = {
			action = _flat(action), outputs = _flat(decision.outputs), version = decision.version
		}
	for key: String in _group.errors:
		var error: PlaycallError = _group.errors[key]
		reply["errors"][key] = _error(error)
	return reply


func _do_save() -> PlaycallError:
	var saved := await _group.snapshot(_text())
	return saved.save(_text())


func _do_close() -> void:
	_client.close()


static func _flat(members: Dictionary) -> Dictionary:
	var lists := {}
	for name: String in members:
		var value: Variant = members[name]
		lists[name] = [value] if value is int or value is float else type_convert(value, TYPE_ARRAY)
	return lists


static func _error(error: PlaycallError) -> Dictionary:
	return {"reason": PlaycallError.Reason.find_key(error.reason), "message": error.message}


func _text() -> String:
	_position += 1
	return _fields[_position - 1]


func _number() -> float:
	var text := _text()
	return {"NaN": NAN, "inf": INF, "-inf": -INF}.get(text, text.to_float())


func _list(read: Callable) -> Array:
	var items := []
	for index in _text().to_int():
		items.append(read.call())
	return items


func _named(read: Callable) -> Dictionary:
	var items := {}
	for index in _text().to_int():
		var name := _text()
		items[name] = read.call()
	return items


func _observation(if_none: Variant = null) -> Variant:
	var members := _named(_member)
	return members.get("", members) if members else if_none


func _member() -> Variant:
	if _number():
		return PackedByteArray(_list(_number))
	return PackedFloat32Array(_list(_number))
