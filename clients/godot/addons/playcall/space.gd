class_name PlaycallSpace
extends RefCounted
## One named array of one agent: a member of its observation, action, state or outputs.

enum DataType { UNSPECIFIED, BOOL, UINT8, INT32, INT64, FLOAT32, FLOAT64 }

const Fields := preload("wire/fields.gd")
const Message := preload("wire/message.gd")

const _ELEMENT_BYTES: Array[int] = [0, 1, 1, 4, 8, 4, 8]

## Empty if the space has only this member.
var name: String
var dtype: DataType
## Empty for a single number.
var shape: PackedInt64Array
## How many numbers it holds.
var size := 1
## Whether the numbers are choices rather than quantities.
var discrete: bool
## For a list, whose first axis has room for its rows: the member that holds their number.
var count: String

var _low: PackedFloat64Array
var _high: PackedFloat64Array


func _init(message: Message) -> void:
	name = message.text(Fields.Space.NAME)
	dtype = message.integer(Fields.Space.DTYPE) as DataType
	shape = message.integers(Fields.Space.SHAPE)
	discrete = message.integer(Fields.Space.DISCRETE) != 0
	count = message.text(Fields.Space.COUNT)
	_low = message.joined(Fields.Space.LOW).to_float64_array()
	_high = message.joined(Fields.Space.HIGH).to_float64_array()
	for length in shape:
		size *= length


## An element's inclusive lower bound.
func low(element: int) -> float:
	return _low[element % _low.size()] if _low else -INF


## An element's inclusive upper bound.
func high(element: int) -> float:
	return _high[element % _high.size()] if _high else INF


func choices(element: int) -> int:
	return int(high(element) - low(element)) + 1


func byte_size() -> int:
	return size * _ELEMENT_BYTES[dtype]


## How messages name it, such as [code]observation "rays"[/code].
func label(role: String) -> String:
	return '%s "%s"' % [role, name] if name else "the " + role
