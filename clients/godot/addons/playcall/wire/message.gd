## One protobuf message, read by field number. An absent field gives its default.

const Fields := preload("fields.gd")
const Message := preload("message.gd")
const WireType := preload("writer.gd").WireType

## Whether the bytes were a whole message.
var is_valid := true

# Each field's values: an int for a varint, and bytes for the rest.
var _values: Dictionary[int, Array] = {}
var _data: PackedByteArray
var _position := 0


func _init(data: PackedByteArray) -> void:
	_data = data
	while is_valid and _position < data.size():
		var tag := _varint()
		var found: Array = _values.get_or_add(tag >> 3, [])
		match tag & 7:
			WireType.VARINT:
				found.append(_varint())
			WireType.LENGTH:
				found.append(_take(_varint()))
			WireType.FIXED64:
				found.append(_take(8))
			WireType.FIXED32:
				found.append(_take(4))
			_:
				is_valid = false


func has(field: int) -> bool:
	return field in _values


func integer(field: int) -> int:
	return _values[field][-1] if has(field) else 0


## A repeated field of varints, which may be packed.
func integers(field: int) -> PackedInt64Array:
	var numbers := PackedInt64Array()
	for value: Variant in _values.get(field, []):
		if value is int:
			numbers.append_array([value])
			continue
		_data = value
		_position = 0
		while _position < _data.size():
			numbers.append(_varint())
	return numbers


func double(field: int) -> float:
	return bytes(field).decode_double(0) if has(field) else 0.0


func bytes(field: int) -> PackedByteArray:
	return _values[field][-1] if has(field) else PackedByteArray()


func repeated(field: int) -> Array[PackedByteArray]:
	var found: Array[PackedByteArray] = []
	if has(field):
		found.assign(_values[field])
	return found


## The bytes of a repeated field of fixed-size numbers, which may be packed.
func joined(field: int) -> PackedByteArray:
	var all := PackedByteArray()
	for part in repeated(field):
		all.append_array(part)
	return all


func text(field: int) -> String:
	return bytes(field).get_string_from_utf8()


func message(field: int) -> Message:
	return Message.new(bytes(field))


func messages(field: int) -> Array[Message]:
	var found: Array[Message] = []
	for part in repeated(field):
		found.append(Message.new(part))
	return found


## A map from strings to doubles.
func number_map(field: int) -> Dictionary[String, float]:
	var numbers: Dictionary[String, float] = {}
	for entry in messages(field):
		numbers[entry.text(Fields.MapEntry.KEY)] = entry.double(Fields.MapEntry.VALUE)
	return numbers


func _varint() -> int:
	var value := 0
	var shift := 0
	while _position < _data.size() and shift < 64:
		var byte := _data[_position]
		_position += 1
		value |= (byte & 0x7F) << shift
		if byte < 0x80:
			return value
		shift += 7
	is_valid = false
	return 0


func _take(count: int) -> PackedByteArray:
	if count < 0 or count > _data.size() - _position:
		is_valid = false
		return PackedByteArray()
	_position += count
	return _data.slice(_position - count, _position)
