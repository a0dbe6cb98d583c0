## Converts between packed arrays and the little-endian bytes that messages and saved games hold.

const DataType := PlaycallSpace.DataType


## The packed array of the data type. Bools are bytes.
static func decode(dtype: DataType, bytes: PackedByteArray) -> Variant:
	match dtype:
		DataType.FLOAT32:
			return bytes.to_float32_array()
		DataType.FLOAT64:
			return bytes.to_float64_array()
		DataType.INT32:
			return bytes.to_int32_array()
		DataType.INT64:
			return bytes.to_int64_array()
	return bytes


## The numbers must fit the data type.
static func encode(dtype: DataType, numbers: Array) -> PackedByteArray:
	match dtype:
		DataType.FLOAT32:
			return PackedFloat32Array(numbers).to_byte_array()
		DataType.FLOAT64:
			return PackedFloat64Array(numbers).to_byte_array()
		DataType.INT32:
			return PackedInt32Array(numbers).to_byte_array()
		DataType.INT64:
			return PackedInt64Array(numbers).to_byte_array()
	return PackedByteArray(numbers)


## Whether the data type holds the number exactly, or is a float.
static func fits(dtype: DataType, number: float) -> bool:
	var whole := number == floorf(number)
	match dtype:
		DataType.BOOL:
			return number == 0 or number == 1
		DataType.UINT8:
			return whole and number >= 0 and number <= 255
		DataType.INT32:
			return whole and number >= -(2.0 ** 31) and number < 2.0 ** 31
		DataType.INT64:
			return whole and number >= -(2.0 ** 63) and number < 2.0 ** 63
	return true


## A member as the game gets it: a number if it has no shape, and otherwise the packed array.
static func for_game(array: Variant, is_scalar: bool) -> Variant:
	return array[0] if is_scalar else array


## An action as the game gets it: its only member, or all of them by name.
static func unwrap(members: Dictionary[String, Variant]) -> Variant:
	return members.get("", members)
