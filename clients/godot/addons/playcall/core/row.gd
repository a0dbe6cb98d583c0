## One agent's observation or action, checked against its spaces and turned into bytes.

const Arrays := preload("arrays.gd")
const DataType := PlaycallSpace.DataType

## Each member's bytes. A list is padded, and has its count beside it.
var members: Dictionary[String, PackedByteArray] = {}
## What is wrong with the value, or empty.
var fault := ""

var _role: String


## The role names the value in messages. Members in [param ignored] are dropped.
func _init(role: String, value: Variant, spaces: Array[PlaycallSpace], ignored: Array[PlaycallSpace] = []) -> void:
	_role = role
	var given: Dictionary[String, Variant] = {}
	_name_members(value, "", given)
	for space in ignored:
		given.erase(space.name)
	for space in spaces:
		if space.count:
			_add_list(space, given.get(space.name, []))
			given.erase(space.name)
	for space in spaces:
		if space.name in members:
			continue
		if space.name in given:
			_add(space, given[space.name])
			given.erase(space.name)
		else:
			_refuse("%s is missing; the policy takes %s" % [space.label(role), _describe(spaces)])
	for name: String in given:
		var label := '%s "%s"' % [role, name] if name else "an %s with no name" % role
		_refuse("%s is not one that the policy takes, which is %s" % [label, _describe(spaces)])


## A deep copy, so that the game is free to change its own value.
static func copy(value: Variant) -> Variant:
	return [value].duplicate(true)[0]


## A nested dictionary's keys are joined with dots, as in a policy's spec.
static func _name_members(value: Variant, name: String, found: Dictionary[String, Variant]) -> void:
	if value is not Dictionary:
		found[name] = value
		return
	for key: Variant in value:
		_name_members(value[key], "%s.%s" % [name, key] if name else str(key), found)


static func _describe(spaces: Array[PlaycallSpace]) -> String:
	if not spaces[0].name:
		return "one array"
	var names := spaces.map(func(space: PlaycallSpace) -> String: return space.name)
	var counts := spaces.map(func(space: PlaycallSpace) -> String: return space.count)
	return "a Dictionary of %s" % [names.filter(func(name: String) -> bool: return name not in counts)]


func _add(space: PlaycallSpace, value: Variant) -> void:
	var bytes := _encode(space, value)
	if bytes.size() != space.byte_size():
		var sizes := [space.label(_role), _count(space, bytes), space.size]
		_refuse("%s has %d numbers, but the policy takes %d" % sizes)
	members[space.name] = bytes


func _add_list(space: PlaycallSpace, value: Variant) -> void:
	@warning_ignore("integer_division")
	var row_size := space.size / space.shape[0]
	var label := space.label(_role)
	var bytes := PackedByteArray()
	if value is Array and value and typeof(value[0]) not in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT]:
		for row: Variant in value:
			var encoded := _encode(space, row)
			if _count(space, encoded) != row_size:
				_refuse("%s has a row of %d numbers, but its rows have %d" % [label, _count(space, encoded), row_size])
			bytes.append_array(encoded)
	else:
		bytes = _encode(space, value)
	var numbers := _count(space, bytes)
	@warning_ignore("integer_division")
	var rows := numbers / row_size
	if numbers % row_size:
		_refuse("%s has %d numbers, which are not whole rows of %d" % [label, numbers, row_size])
	elif rows > space.shape[0]:
		_refuse("%s has %d rows, but the limit is %d" % [label, rows, space.shape[0]])
	bytes.resize(space.byte_size())
	members[space.name] = bytes
	members[space.count] = PackedInt32Array([rows]).to_byte_array()


func _encode(space: PlaycallSpace, value: Variant) -> PackedByteArray:
	if value is PackedFloat32Array and space.dtype == DataType.FLOAT32:
		var floats: PackedFloat32Array = value
		return floats.to_byte_array()
	if value is PackedByteArray and space.dtype == DataType.UINT8:
		return value
	var numbers := []
	_flatten(space, value, numbers)
	if space.dtype < DataType.FLOAT32:
		for number: float in numbers:
			if not Arrays.fits(space.dtype, number):
				var type: String = DataType.keys()[space.dtype]
				_refuse("%s holds %s, which is no %s" % [space.label(_role), number, type.to_lower()])
	return Arrays.encode(space.dtype, numbers)


func _flatten(space: PlaycallSpace, value: Variant, numbers: Array) -> void:
	match typeof(value):
		TYPE_FLOAT, TYPE_INT:
			numbers.append(value)
		TYPE_BOOL:
			numbers.append(1 if value else 0)
		TYPE_VECTOR2, TYPE_VECTOR2I:
			numbers.append_array([value[0], value[1]])
		TYPE_VECTOR3, TYPE_VECTOR3I:
			numbers.append_array([value[0], value[1], value[2]])
		TYPE_VECTOR4, TYPE_VECTOR4I, TYPE_QUATERNION, TYPE_COLOR:
			numbers.append_array([value[0], value[1], value[2], value[3]])
		var type when type >= TYPE_ARRAY:
			for part: Variant in value:
				_flatten(space, part, numbers)
		var type:
			_refuse("%s holds a value of type %s, not numbers" % [space.label(_role), type_string(type)])


func _count(space: PlaycallSpace, bytes: PackedByteArray) -> int:
	@warning_ignore("integer_division")
	return bytes.size() * space.size / space.byte_size()


# The first fault is the cause, and later ones may only follow from it.
func _refuse(cause: String) -> void:
	if not fault:
		fault = cause
