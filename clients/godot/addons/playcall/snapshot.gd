class_name PlaycallSnapshot
extends RefCounted
## A saved game: one agent's memory and random numbers. Every Playcall client reads and writes the same file.
##
## [codeblock]
## (await group.snapshot(key)).save("user://orc.json")
## group.submit(key, observation, 0.0, null, [], PlaycallSnapshot.open("user://orc.json"))
## [/codeblock]

const Session := preload("core/session.gd")

const _FORMAT := "playcall.snapshot"
const _FORMAT_VERSION := 2

## Set if the snapshot could not be taken or read.
var error: PlaycallError
## The policy's name, without a version.
var policy := ""
## Whether the agent samples its actions, or null if it plays as its policy was scored.
var sample: Variant
var session := Session.new()


static func failed(cause: PlaycallError) -> PlaycallSnapshot:
	var snapshot := PlaycallSnapshot.new()
	snapshot.error = cause
	return snapshot


static func open(path: String) -> PlaycallSnapshot:
	var file := FileAccess.open(path, FileAccess.READ)
	if file == null:
		return _refused("the snapshot %s cannot be read: %s" % [path, error_string(FileAccess.get_open_error())])
	var snapshot := from_bytes(file.get_buffer(file.get_length()))
	if snapshot.error:
		snapshot.error.message = "%s: %s" % [path, snapshot.error.message]
	return snapshot


static func from_bytes(bytes: PackedByteArray) -> PlaycallSnapshot:
	var json := JSON.new()
	# An editor may have saved the file again as UTF-16, which then starts with a byte order mark.
	var is_utf16 := bytes.size() > 2 and bytes.decode_u16(0) in [0xFEFF, 0xFFFE]
	var parsed := json.parse(bytes.get_string_from_utf16() if is_utf16 else bytes.get_string_from_utf8())
	var saved: Dictionary = json.data if parsed == OK and json.data is Dictionary else {}
	if str(saved.get("format")) != _FORMAT:
		return _refused("the snapshot is damaged, or is not a Playcall snapshot")
	var format: Variant = saved.get("format_version")
	if format not in [1.0, 2.0]:
		return _refused("the snapshot has format version %s, but this Playcall reads 1 and 2" % [format])
	var games: Array = saved["games"] if saved.get("games") is Array else []
	var flag: Variant = saved.get("sample", "")
	var has_flag: bool = flag is bool or (flag == null and format == 2)
	if not (saved.get("policy") is String and has_flag and games and games[0] is Dictionary):
		return _refused("the snapshot is damaged: it needs a policy, a sampling flag and at least one game")
	if games.size() > 1:
		return _refused("the snapshot holds %d games, but an agent is one" % games.size())
	var snapshot := PlaycallSnapshot.new()
	var game: Dictionary = games[0]
	snapshot.policy = saved["policy"]
	snapshot.sample = flag
	snapshot._read_session(game)
	return snapshot


## For keeping the snapshot inside the game's own save file. It is empty if [member error] is set.
func to_bytes() -> PackedByteArray:
	if error:
		return PackedByteArray()
	var game := {
		"version": session.version,
		"seed": String.num_uint64(session.random_seed),
		"step_number": String.num_uint64(session.step_number),
		"episode_return": session.episode_return,
		"state": Marshalls.raw_to_base64(session.state) if session.state else "",
	}
	var saved := {"format": _FORMAT, "format_version": _FORMAT_VERSION, "policy": policy, "sample": sample}
	saved["games"] = [game]
	return (JSON.stringify(saved, "", false, true) + "\n").to_utf8_buffer()


## Returns null, or why nothing was written. A failure leaves an earlier file as it was.
func save(path: String) -> PlaycallError:
	if error:
		return error
	var draft := path + ".partial"
	var file := FileAccess.open(draft, FileAccess.WRITE)
	var status := FileAccess.get_open_error()
	if file:
		var bytes := to_bytes()
		file.store_buffer(bytes)
		file.close()
		var is_whole := FileAccess.get_file_as_bytes(draft) == bytes
		status = DirAccess.rename_absolute(draft, path) if is_whole else ERR_FILE_CANT_WRITE
		if status != OK:
			DirAccess.remove_absolute(draft)
	if status == OK:
		return null
	return PlaycallError.bad_input("the snapshot cannot be written to %s: %s" % [path, error_string(status)])


static func _refused(cause: String) -> PlaycallSnapshot:
	return failed(PlaycallError.bad_input(cause))


func _read_session(game: Dictionary) -> void:
	session.version = _read_unsigned(game, "version")
	session.random_seed = _read_unsigned(game, "seed")
	session.step_number = _read_unsigned(game, "step_number")
	var total: Variant = _field(game, "episode_return", 0.0)
	var state: Variant = _field(game, "state", "")
	if total is not float:
		_damaged("episode_return")
	elif state is not String or not RegEx.create_from_string("^[A-Za-z0-9+/]*={0,2}$").search(str(state)):
		_damaged("state")
	else:
		session.episode_return = total
		session.state = Marshalls.base64_to_raw(str(state)) if state else PackedByteArray()
		if state and not session.state:
			_damaged("state")


func _read_unsigned(game: Dictionary, name: String) -> int:
	var value: Variant = _field(game, name, "0")
	var number: Variant = Session.parse_unsigned(str(value).trim_suffix(".0"))
	if number == null:
		_damaged(name)
		return 0
	return number


# Protobuf's JSON allows a field's name in either case.
static func _field(game: Dictionary, name: String, default: Variant) -> Variant:
	return game.get(name, game.get(name.to_camel_case(), default))


func _damaged(field: String) -> void:
	error = PlaycallError.bad_input('the snapshot is damaged: its "%s" cannot be read' % field)
