## Writes one protobuf message.

enum WireType { VARINT = 0, FIXED64 = 1, LENGTH = 2, FIXED32 = 5 }

const _LOW_57_BITS := (1 << 57) - 1

var data := PackedByteArray()


func integer(field: int, value: int) -> void:
	_varint(field << 3 | WireType.VARINT)
	_varint(value)


func flag(field: int, value: bool) -> void:
	integer(field, int(value))


func double(field: int, value: float) -> void:
	_varint(field << 3 | WireType.FIXED64)
	data.append_array(PackedFloat64Array([value]).to_byte_array())


## Also writes a nested message, or a packed list of floats.
func bytes(field: int, value: PackedByteArray) -> void:
	_varint(field << 3 | WireType.LENGTH)
	_varint(value.size())
	data.append_array(value)


func text(field: int, value: String) -> void:
	bytes(field, value.to_utf8_buffer())


func _varint(value: int) -> void:
	while value & ~0x7F:
		data.append(value & 0x7F | 0x80)
		# A negative int stands for a large unsigned number, so the sign must not be shifted in.
		value = value >> 7 & _LOW_57_BITS
	data.append(value)
