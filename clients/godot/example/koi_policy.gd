# Written by `trainer compile`. To change it, compile the policy file again.
# gdlint: disable=max-line-length,max-file-lines,max-returns,class-definitions-order
extends RefCounted
## A compiled policy. One instance can step any number of agents, but only on one thread at a time.

## The SHA-256 digest of the policy file, in hexadecimal.
const DIGEST := "35c18fdbb8c372ca5cdd894b35f0844a890bef32695f0c3e9dd16870fc96cd05"
## The policy's spec, as JSON.
const SPEC := "{\"about\": {\"agent\": \"ppo\", \"evaluation_return\": \"19.9479\", \"played_as\": \"koi\", \"run\": \"d60827896b0a418aaace4f10c07879bb\", \"sample\": \"false\", \"seed\": \"100\", \"steps\": \"299520\", \"trainer\": \"playcall 0.1.0\"}, \"actions\": [{\"discrete\": true, \"dtype\": \"DATA_TYPE_INT64\", \"high\": [2.0, 1.0], \"low\": [0.0], \"shape\": [2]}], \"format_version\": 1, \"noise_size\": 6, \"observations\": [{\"dtype\": \"DATA_TYPE_FLOAT32\", \"high\": [\"Infinity\"], \"low\": [\"-Infinity\"], \"name\": \"rays\", \"shape\": [5]}, {\"dtype\": \"DATA_TYPE_FLOAT32\", \"high\": [\"Infinity\"], \"low\": [\"-Infinity\"], \"name\": \"speed\", \"shape\": [1]}, {\"dtype\": \"DATA_TYPE_FLOAT32\", \"high\": [\"Infinity\"], \"low\": [\"-Infinity\"], \"name\": \"rival\", \"shape\": [3]}, {\"dtype\": \"DATA_TYPE_FLOAT32\", \"high\": [\"Infinity\"], \"low\": [\"-Infinity\"], \"name\": \"food\", \"shape\": [25]}], \"outputs\": [{\"dtype\": \"DATA_TYPE_FLOAT32\", \"name\": \"logits\", \"shape\": [5]}, {\"dtype\": \"DATA_TYPE_FLOAT32\", \"name\": \"value\"}]}"
## The same spec as a protobuf message, in base64.
const SPEC_MESSAGE := "CAESHwoEcmF5cxAFGgEFIggAAAAAAADw/yoIAAAAAAAA8H8SIAoFc3BlZWQQBRoBASIIAAAAAAAA8P8qCAAAAAAAAPB/EiAKBXJpdmFsEAUaAQMiCAAAAAAAAPD/KggAAAAAAADwfxIfCgRmb29kEAUaARkiCAAAAAAAAPD/KggAAAAAAADwfxojEAQaAQIiCAAAAAAAAAAAKhAAAAAAAAAAQAAAAAAAAPA/MAEqDQoGbG9naXRzEAUaAQUqCQoFdmFsdWUQBTAGSgwKBWFnZW50EgNwcG9KHAoRZXZhbHVhdGlvbl9yZXR1cm4SBzE5Ljk0NzlKEAoJcGxheWVkX2FzEgNrb2lKJwoDcnVuEiBkNjA4Mjc4OTZiMGE0MThhYWFjZTRmMTBjMDc4NzliYkoPCgZzYW1wbGUSBWZhbHNlSgsKBHNlZWQSAzEwMEoPCgVzdGVwcxIGMjk5NTIwShkKB3RyYWluZXISDnBsYXljYWxsIDAuMS4w"

var _floats := PackedFloat32Array()
var _doubles := PackedFloat64Array()


func _init() -> void:
	_floats.resize(48)
	_floats.append_array(_constant_0)
	_floats.resize(58)
	_floats.append_array(_constant_1)
	_floats.resize(69)
	_floats.append_array(_constant_2)
	_floats.resize(71)
	_floats.append_array(_constant_3)
	_floats.resize(76)
	_floats.append_array(_constant_4)
	_floats.resize(82)
	_floats.append_array(_constant_5)
	_floats.resize(113)
	_floats.append_array(_constant_6)
	_floats.resize(163)
	_floats.append_array(_constant_7)
	_floats.resize(514)
	_floats.append_array(_constant_8)
	_floats.resize(841)
	_doubles.resize(9)


## One step of one agent, in flat packed arrays under the policy file's tensor names.
## If an input is missing or has the wrong length, it reports an error and returns an empty dictionary.
func step(inputs: Dictionary) -> Dictionary:
	if not _read(inputs, "observation.rays", _floats, 1, 5):
		return {}
	if not _read(inputs, "observation.speed", _floats, 6, 1):
		return {}
	if not _read(inputs, "observation.rival", _floats, 7, 3):
		return {}
	if not _read(inputs, "observation.food", _floats, 10, 25):
		return {}
	if not _read(inputs, "sample", _floats, 35, 1):
		return {}
	if not _read(inputs, "noise", _floats, 36, 6):
		return {}
	_floats[42] = (1.0 if _floats[35] else 0.0)
	for i0 in 5:
		_floats[43 + i0] = (_floats[1 + i0] - _floats[48 + i0])
	for i0 in 5:
		_floats[53 + i0] = (_floats[43 + i0] * _floats[58 + i0])
	for i0 in 5:
		_floats[63 + i0] = minf(10.0, maxf((-10.0), _floats[53 + i0]))
	_floats[68] = (_floats[6] - _floats[69])
	_floats[70] = (_floats[68] * _floats[71])
	_floats[72] = minf(10.0, maxf((-10.0), _floats[70]))
	for i0 in 3:
		_floats[73 + i0] = (_floats[7 + i0] - _floats[76 + i0])
	for i0 in 3:
		_floats[79 + i0] = (_floats[73 + i0] * _floats[82 + i0])
	for i0 in 3:
		_floats[85 + i0] = minf(10.0, maxf((-10.0), _floats[79 + i0]))
	for i0 in 25:
		_floats[88 + i0] = (_floats[10 + i0] - _floats[113 + i0])
	for i0 in 25:
		_floats[138 + i0] = (_floats[88 + i0] * _floats[163 + i0])
	for i0 in 25:
		_floats[188 + i0] = minf(10.0, maxf((-10.0), _floats[138 + i0]))
	for i0 in 34:
		_floats[213 + i0] = _floats[_table[i0]]
	_dense_34_to_64_relu(_layer_0, 213, 311)
	_dense_64_to_64_relu(_layer_1, 311, 439)
	_dense_64_to_5_linear(_layer_2, 439, 503)
	for i0 in 6:
		_floats[508 + i0] = (_floats[_table[34 + i0]] if _floats[514 + i0] else (-1000000000.0))
	for i0 in 34:
		_floats[520 + i0] = _floats[_table[40 + i0]]
	_dense_34_to_64_relu(_layer_3, 520, 618)
	_dense_64_to_64_relu(_layer_4, 618, 746)
	_dense_64_to_1_linear(_layer_5, 746, 810)
	for i0 in 6:
		_floats[811 + i0] = log(_floats[36 + i0])
	for i0 in 6:
		_floats[817 + i0] = (-_floats[811 + i0])
	for i0 in 6:
		_floats[823 + i0] = log(_floats[817 + i0])
	for i0 in 6:
		_floats[829 + i0] = (_floats[508 + i0] - _floats[823 + i0])
	for i0 in 6:
		_floats[835 + i0] = (_floats[829 + i0] if _floats[42] else _floats[508 + i0])
	for i0 in 6:
		_doubles[1 + i0] = _floats[835 + i0]
	for row in 2:
		_rank(1 + 3 * row, 7 + row, 3, 1)
	return {
		"action": PackedInt64Array(Array(_doubles.slice(7, 9))),
		"output.logits": _floats.slice(503, 508),
		"output.value": _floats.slice(810, 811),
	}


func _read(inputs: Dictionary, name: String, memory: Variant, start: int, length: int) -> bool:
	var values: Variant = inputs.get(name)
	if typeof(values) < TYPE_ARRAY or len(values) != length:
		var found := "missing" if values == null else "not an array"
		if typeof(values) >= TYPE_ARRAY:
			found = "an array of %d" % len(values)
		push_error('input "%s" is %s, but the policy takes an array of %d' % [name, found, length])
		return false
	for i in length:
		var value: float = values[i]
		memory[start + i] = value
	return true


# An insertion sort that keeps only the indices of the `count` largest.
func _rank(source: int, target: int, length: int, count: int) -> void:
	for i in length:
		var value := _doubles[source + i]
		var place := mini(i, count)
		while place > 0 and value > _doubles[source + int(_doubles[target + place - 1])]:
			if place < count:
				_doubles[target + place] = _doubles[target + place - 1]
			place -= 1
		if place < count:
			_doubles[target + place] = i


func _dense_34_to_64_relu(rows: Array[Array], source: int, target: int) -> void:
	var x0 := Vector4(_floats[source], _floats[source + 1], _floats[source + 2], _floats[source + 3])
	var x1 := Vector4(_floats[source + 4], _floats[source + 5], _floats[source + 6], _floats[source + 7])
	var x2 := Vector4(_floats[source + 8], _floats[source + 9], _floats[source + 10], _floats[source + 11])
	var x3 := Vector4(_floats[source + 12], _floats[source + 13], _floats[source + 14], _floats[source + 15])
	var x4 := Vector4(_floats[source + 16], _floats[source + 17], _floats[source + 18], _floats[source + 19])
	var x5 := Vector4(_floats[source + 20], _floats[source + 21], _floats[source + 22], _floats[source + 23])
	var x6 := Vector4(_floats[source + 24], _floats[source + 25], _floats[source + 26], _floats[source + 27])
	var x7 := Vector4(_floats[source + 28], _floats[source + 29], _floats[source + 30], _floats[source + 31])
	var x8 := Vector4(_floats[source + 32], _floats[source + 33], 1.0, 0.0)
	for row: Array[Projection] in rows:
		var y := row[0] * x0 + row[1] * x1 + row[2] * x2 + row[3] * x3 + row[4] * x4 + row[5] * x5 + row[6] * x6 + row[7] * x7 + row[8] * x8
		_floats[target] = maxf(0.0, y.x)
		_floats[target + 1] = maxf(0.0, y.y)
		_floats[target + 2] = maxf(0.0, y.z)
		_floats[target + 3] = maxf(0.0, y.w)
		target += 4


func _dense_64_to_64_relu(rows: Array[Array], source: int, target: int) -> void:
	var x0 := Vector4(_floats[source], _floats[source + 1], _floats[source + 2], _floats[source + 3])
	var x1 := Vector4(_floats[source + 4], _floats[source + 5], _floats[source + 6], _floats[source + 7])
	var x2 := Vector4(_floats[source + 8], _floats[source + 9], _floats[source + 10], _floats[source + 11])
	var x3 := Vector4(_floats[source + 12], _floats[source + 13], _floats[source + 14], _floats[source + 15])
	var x4 := Vector4(_floats[source + 16], _floats[source + 17], _floats[source + 18], _floats[source + 19])
	var x5 := Vector4(_floats[source + 20], _floats[source + 21], _floats[source + 22], _floats[source + 23])
	var x6 := Vector4(_floats[source + 24], _floats[source + 25], _floats[source + 26], _floats[source + 27])
	var x7 := Vector4(_floats[source + 28], _floats[source + 29], _floats[source + 30], _floats[source + 31])
	var x8 := Vector4(_floats[source + 32], _floats[source + 33], _floats[source + 34], _floats[source + 35])
	var x9 := Vector4(_floats[source + 36], _floats[source + 37], _floats[source + 38], _floats[source + 39])
	var x10 := Vector4(_floats[source + 40], _floats[source + 41], _floats[source + 42], _floats[source + 43])
	var x11 := Vector4(_floats[source + 44], _floats[source + 45], _floats[source + 46], _floats[source + 47])
	var x12 := Vector4(_floats[source + 48], _floats[source + 49], _floats[source + 50], _floats[source + 51])
	var x13 := Vector4(_floats[source + 52], _floats[source + 53], _floats[source + 54], _floats[source + 55])
	var x14 := Vector4(_floats[source + 56], _floats[source + 57], _floats[source + 58], _floats[source + 59])
	var x15 := Vector4(_floats[source + 60], _floats[source + 61], _floats[source + 62], _floats[source + 63])
	var x16 := Vector4(1.0, 0.0, 0.0, 0.0)
	for row: Array[Projection] in rows:
		var y := row[0] * x0 + row[1] * x1 + row[2] * x2 + row[3] * x3 + row[4] * x4 + row[5] * x5 + row[6] * x6 + row[7] * x7 + row[8] * x8 + row[9] * x9 + row[10] * x10 + row[11] * x11 + row[12] * x12 + row[13] * x13 + row[14] * x14 + row[15] * x15 + row[16] * x16
		_floats[target] = maxf(0.0, y.x)
		_floats[target + 1] = maxf(0.0, y.y)
		_floats[target + 2] = maxf(0.0, y.z)
		_floats[target + 3] = maxf(0.0, y.w)
		target += 4


func _dense_64_to_5_linear(rows: Array[Array], source: int, target: int) -> void:
	var x0 := Vector4(_floats[source], _floats[source + 1], _floats[source + 2], _floats[source + 3])
	var x1 := Vector4(_floats[source + 4], _floats[source + 5], _floats[source + 6], _floats[source + 7])
	var x2 := Vector4(_floats[source + 8], _floats[source + 9], _floats[source + 10], _floats[source + 11])
	var x3 := Vector4(_floats[source + 12], _floats[source + 13], _floats[source + 14], _floats[source + 15])
	var x4 := Vector4(_floats[source + 16], _floats[source + 17], _floats[source + 18], _floats[source + 19])
	var x5 := Vector4(_floats[source + 20], _floats[source + 21], _floats[source + 22], _floats[source + 23])
	var x6 := Vector4(_floats[source + 24], _floats[source + 25], _floats[source + 26], _floats[source + 27])
	var x7 := Vector4(_floats[source + 28], _floats[source + 29], _floats[source + 30], _floats[source + 31])
	var x8 := Vector4(_floats[source + 32], _floats[source + 33], _floats[source + 34], _floats[source + 35])
	var x9 := Vector4(_floats[source + 36], _floats[source + 37], _floats[source + 38], _floats[source + 39])
	var x10 := Vector4(_floats[source + 40], _floats[source + 41], _floats[source + 42], _floats[source + 43])
	var x11 := Vector4(_floats[source + 44], _floats[source + 45], _floats[source + 46], _floats[source + 47])
	var x12 := Vector4(_floats[source + 48], _floats[source + 49], _floats[source + 50], _floats[source + 51])
	var x13 := Vector4(_floats[source + 52], _floats[source + 53], _floats[source + 54], _floats[source + 55])
	var x14 := Vector4(_floats[source + 56], _floats[source + 57], _floats[source + 58], _floats[source + 59])
	var x15 := Vector4(_floats[source + 60], _floats[source + 61], _floats[source + 62], _floats[source + 63])
	var x16 := Vector4(1.0, 0.0, 0.0, 0.0)
	var end := target + 5
	for row: Array[Projection] in rows:
		var y := row[0] * x0 + row[1] * x1 + row[2] * x2 + row[3] * x3 + row[4] * x4 + row[5] * x5 + row[6] * x6 + row[7] * x7 + row[8] * x8 + row[9] * x9 + row[10] * x10 + row[11] * x11 + row[12] * x12 + row[13] * x13 + row[14] * x14 + row[15] * x15 + row[16] * x16
		_floats[target] = y.x
		if target + 1 == end:
			return
		_floats[target + 1] = y.y
		_floats[target + 2] = y.z
		_floats[target + 3] = y.w
		target += 4


func _dense_64_to_1_linear(rows: Array[Array], source: int, target: int) -> void:
	var x0 := Vector4(_floats[source], _floats[source + 1], _floats[source + 2], _floats[source + 3])
	var x1 := Vector4(_floats[source + 4], _floats[source + 5], _floats[source + 6], _floats[source + 7])
	var x2 := Vector4(_floats[source + 8], _floats[source + 9], _floats[source + 10], _floats[source + 11])
	var x3 := Vector4(_floats[source + 12], _floats[source + 13], _floats[source + 14], _floats[source + 15])
	var x4 := Vector4(_floats[source + 16], _floats[source + 17], _floats[source + 18], _floats[source + 19])
	var x5 := Vector4(_floats[source + 20], _floats[source + 21], _floats[source + 22], _floats[source + 23])
	var x6 := Vector4(_floats[source + 24], _floats[source + 25], _floats[source + 26], _floats[source + 27])
	var x7 := Vector4(_floats[source + 28], _floats[source + 29], _floats[source + 30], _floats[source + 31])
	var x8 := Vector4(_floats[source + 32], _floats[source + 33], _floats[source + 34], _floats[source + 35])
	var x9 := Vector4(_floats[source + 36], _floats[source + 37], _floats[source + 38], _floats[source + 39])
	var x10 := Vector4(_floats[source + 40], _floats[source + 41], _floats[source + 42], _floats[source + 43])
	var x11 := Vector4(_floats[source + 44], _floats[source + 45], _floats[source + 46], _floats[source + 47])
	var x12 := Vector4(_floats[source + 48], _floats[source + 49], _floats[source + 50], _floats[source + 51])
	var x13 := Vector4(_floats[source + 52], _floats[source + 53], _floats[source + 54], _floats[source + 55])
	var x14 := Vector4(_floats[source + 56], _floats[source + 57], _floats[source + 58], _floats[source + 59])
	var x15 := Vector4(_floats[source + 60], _floats[source + 61], _floats[source + 62], _floats[source + 63])
	var x16 := Vector4(1.0, 0.0, 0.0, 0.0)
	var end := target + 1
	for row: Array[Projection] in rows:
		var y := row[0] * x0 + row[1] * x1 + row[2] * x2 + row[3] * x3 + row[4] * x4 + row[5] * x5 + row[6] * x6 + row[7] * x7 + row[8] * x8 + row[9] * x9 + row[10] * x10 + row[11] * x11 + row[12] * x12 + row[13] * x13 + row[14] * x14 + row[15] * x15 + row[16] * x16
		_floats[target] = y.x
		if target + 1 == end:
			return
		_floats[target + 1] = y.y
		_floats[target + 2] = y.z
		_floats[target + 3] = y.w
		target += 4


# A layer, as rows of blocks of 4 by 4 weights.
static func _rows(blocks_in_row: int, weights: PackedFloat32Array) -> Array[Array]:
	var rows: Array[Array] = []
	for start in range(0, weights.size(), 16 * blocks_in_row):
		var row: Array[Projection] = []
		for first in range(start, start + 16 * blocks_in_row, 16):
			var block := Projection()
			for column in 4:
				var i := first + 4 * column
				block[column] = Vector4(weights[i], weights[i + 1], weights[i + 2], weights[i + 3])
			row.append(block)
		rows.append(row)
	return rows


static var _constant_0 := Marshalls.base64_to_raw("""
sskQPn2K0T2qUbQ97dTcPZ+rGj4=
""").to_float32_array()
static var _constant_1 := Marshalls.base64_to_raw("""
esaAQB/akkCA2ZpAL22PQJr7ekA=
""").to_float32_array()
static var _constant_2 := Marshalls.base64_to_raw("""
O41GQw==
""").to_float32_array()
static var _constant_3 := Marshalls.base64_to_raw("""
RT51PA==
""").to_float32_array()
static var _constant_4 := Marshalls.base64_to_raw("""
RC0QvtVckbwON45D
""").to_float32_array()
static var _constant_5 := Marshalls.base64_to_raw("""
JRi3P2yltj9lb7M7
""").to_float32_array()
static var _constant_6 := Marshalls.base64_to_raw("""
IZwFP2BJnLxyhgtDuWiXQ3w6lz5iGIM+dSsLvdoVbkOeRJ9DUJuLPhTmJD5p8fi85zWhQwg0qUOJ23c+sdXIPVkO2bxvostDytq0Q3lfXD4XcCE9pKSfvNLE
/EMdU8dDTeAuPg==
""").to_float32_array()
static var _constant_7 := Marshalls.base64_to_raw("""
TyHWPyx00j9WrTM8un7AOym7vT87wL8/NUq3P41/FjyeMco7DFK/P8aluz+TnbM/iewHPPkhyTs1Db4/ZSC5P37zsj/Psvk74f27OwTCuj9ST7Y/WBm0P8J0
8DtqZKY7nR+0Pw==
""").to_float32_array()
static var _constant_8 := Marshalls.base64_to_raw("""
AACAPwAAgD8AAIA/AACAPwAAgD8AAAAA
""").to_float32_array()
static var _layer_0 := _rows(9, Marshalls.base64_to_raw("""
YWKOvUXe673MnG++0p9Eveeqm74C34E++suFvjKfRz0FoSM+ugS7PIpXCz4Rz4S80/YnPvBozr1doOO93GOWvju5Cr6r4Tg9UXdLPbH8sL5k8926xXuHPSri
Oz8DZT0++MS+vreOZb5A4xE+mU/UvVIWmr71dSI+UNlXvvZsob5ZqKc92NwSPm5ICT6G/Ae+MUrpPrGUlL3SDY++vfpYPfMdKL/uf42+2pATvpWs/D54fAm/
IcYGvxxC276sb4++irM+PnZXNT5Wx8W6hyisvIPEXLzbqsY+I1+9PB6mfT7KQqQ+5kOPPrqNgb4SCqG9oAAEvwk7Yj1o/PM+j/InPn+Ku72EgT+9mnmgvvo0
pr52S0A+X66ave6sMr4iEXG9OrXJPikZfj3hdFC+VvyMvIsTtL7WrbG702bOvhKfmz0bSJA9FaVmvlk/hD3E7H++QbYsPqWhJD6BzX0+d9HWvTPAgz3drV6+
y2UxvWNAMD4rV0A+GqgavjJdrr34Co09mmvLvVCMrbzSYFW8b3i2PYyxk7yq0B09laycO+fnsT1sHHq9Dj6IPkaLnL3GVww+Eq0CvlAAdb3MFkQ9QB7pPUry
Qz42Wg0+IvQcPsjLCLyXaCc+MCgVP6YMWL7GHAU+rhm+vpoK+rxCvHW9SUK0PhJlJT6ywD++zfhSvm4EeT064w4+8mZzPtjCQL6NgR89jfQXPebyC76MpOW8
uM0pPvWfiT2uxBO+fRt2vGz5ij0AAAAAAAAAAAAAAAAAAAAAyUcSPnQI/D2ROfs9uL+uPc9Htz1yTX49Fv/CPhaYFz6tyhG+cMugPIxnyz6RNRW+PJcgvhcH
Gj9NUZU97inivvqu9z0uxDI+nd8hvRCTRr2AC06+kDJvPqKtXL4evAU9GkdHvmHAi73wp0Q9WctAvb4tkT1rQ9c9FPiEvocQmz2WGc+9o9SwPrdQd77drpi9
CVY6vamQOj6x3hW/GHz4PvY3LD5+b6m+z+tSPGxKWz/rczI+HLt0vj6WgT2WmgE7zQC+vjBPATwSzdO9+bS4PbzenD06Qga+DRZzPZ0TOr2N8x4/IIRhvgUP
Q76FjQo9kgGUvdtX5z4Jci69fx4mvibUkT3KQXu6xxS+vk20V75/rHu8oP5QPZLwOL4stYo8+6hlviXELj0DCXA+xq+APvI1iD573UA+ZNrEvgUxKT4/SPQ9
UyG7Ox+ouD259+49uA8PvoW+fD4tBRw+A6HRPu9KGb3fs5++OrWEvh4AMrxbe309chIMPlbrUb3PspS+kzgxPppaTj6B6oq+eka2PUaMET6Mtug8ZR4HPQCn
jzyd5Ss9jnu7PSt7+j25b7Q98aZpPpD0W71WieQ9J0GhvkfrxL5xnC29t65+vksacb5+5Ik+dA8dvgMrab5gB5w8ZVIVPkQhs7wA42I944qLvTS0PL42hS6+
INqXPpCnub3I/VE+KzUWPCqjAr50uq+9Y2qNPq7SAz4whU0+CV2BPlZM/j3Qhxe+vSwTvqXbOD4AAAAAAAAAAAAAAAAAAAAA/3N3PvVIsb0pDsq+QBoPvTM2
Dr5Odw0+CO3rPakyaj6w4YS+sF9NPjDzrT4Hvg08Ezykvs3C7D0boz8955gFvl3VKL4COYi+GGyAvk99KLzmT5y+vmi/PcHfKD7DnVU8oHyyvug8Abx+uww+
1ic1Pj8Ht74BZCY+MLWDPvutRT7xx1a7cqQTvlEKHL64liA+hqkHP5+IjL7ATwu/soEQP8LLMz7S3m6+dGMnvi7hZb+1P54+F3rVva2gaD6qFSC+5F7AvSIM
Jb6e8e6+LEHsPEOP770vSYQ9gxyFPolFsL64QLO9Oq8jvpKZHT653JW+TEiKvWwGz7284qk9aBXcPVt/hj7ak6I9+4nIvdh3aL7id8i6577AvSGfhz4DkBG+
jLEpPsxsubwPxjG9BerjPWzGAL+kFG6+vr4zPkktZ75aaBk+H9sKvjLOsb1bDjO+k8QHPrX9Fj4DhG69sGAHPS85Mj5fmy+9D2JdPkMbLD73ue69VnYZPlHy
RL7fmak6R2aAPnExSb6e7629FdDvvURNCb4aLJA+ku6GviT1lrweDXY+4OthvezoNL4/uxs+4jrWPaw2WL4IdqM9bexxvq1gnT7EmMI7LJ92vgeN9T30wiO+
2aeIPDbNEz7yFDi+bhanPBEJhj7085q88mW4u3glV756O4i++JZxvgXvObteIxu+pgQvvj8RlL6DURi9/p+bvio64T7uM7a9mAkdvqQBMD63R5k89oEnPvrd
ED4AAAAAAAAAAAAAAAAAAAAATBhAvRCaVr0cfxa+aOelvZpbbr42MbG8sjcvPh8Qoz7X+fa+cUW6PNUBEr5Q1d28NZk5Phycb7wr62Q+NIqqvjUKHD5Ep5U+
WGDavXxK2L7FeJI9h5idvZTpED0hRRW+v4dHvkYP0T15+E6+nABNvivBeL0VyDO+UzF6PGWhEL5F6Rq942NxvoTBFz2ER7E915snP/FhTj/4rlS+4lSoO1eK
ub7UJn++VlLqvsmti70FQ8y86J5WPobLs74s1ic+JDm+PWM3Wz4sTT0+x0mQvgRrjL4zkNa9OwzPvkU0tT4A+Rm+cYR8PKyQhr5OC6S8WNp+PiVW8jt8AnM+
ooOmvgIPgD6QZm++/YSTPpTjDjzW27e+hHhEvlMph739mmo+HXBBPYihEj3AJ7+9wvaSPTRoXL6g+Go7kt/sPUBeWL4CdfG9gNwYPnhpOj6SyQG9TW/evK9W
4D0hWRi+uIsBvtgrMT6Th/k9h4r9vf2nBz56S3w+My4qvg0TSz7keUI+n1xbvuqW9ryC6aG9nS18PjYCkz5bNyE9pj0Xv7fLx76wqi0+ltpVPmQY6DwzqYW9
48pcvS0YbD4sGr240aKVPRpGGb6Tuzy9kyioPuMt1L1diGM+tItXvhQmj73uRaE+Gum9PMi2pD6MTSc+eJXgvaPtP71+h2e+HlE3vtYWET7uFry+CqbCvAwf
3L1qbbw9CcJovmMPNz4s6MM9/tL5vbzgLz4tvIY9162TvRzQ0z0AAAAAAAAAAAAAAAAAAAAAOyS2PXKi2D6xMDW+v9IUPleoQz6+j1s+oEP0vTwNtL0HTZ0+
IGmDPuu7Or6af8C8H3hSvrSfyL2KhEy+248EvwQjeb2S0JI9PX0KPrth4b25syg/dO9aPenOKb1P1O++IzAhvsv/bz4SBXo9fCYtPD/1Br5n+lm+BNWwu6mX
6z1+19k9pITePiRzlL0PtgM+GwFwvUNQFL5DsoO/+ezqPmu0x77SOo09NvGxvqLbNb60yxm/Fa7FPiUzp71Uf3s+YQNiPqq9nr3I3n2+SyNfvoBNoz5lD8w+
LQeSPtXAwTwlhAi+U/klPseQij4iatE+DLe7PSWIwD3XacQ9CfeEPkyb/bxf0ww+17czvRMoFj7ZDjq9wDr2PbEruj1ijig+OcGxvcHWEzpIZWW+HystPu/C
wbxIUyQ+2lzJvfn8CTwxGxM8mACYPqV5yr0dGGK9Wsg3vnf5Vb5BU9U9+RHrPXMTjD0oYQE/+uInPip0Qz6zzFi+ZSAjvlyIfz6J6eq+i+8YvvVE3D6yx7e9
ddlLvk8iT76tXja5e3YvvWND+btDlji9ZAwRvmBjjLxg3ra+bXCzvmj4RL7YN6g9qKHOPI2Du77MQPQ8ya9nvmp5ID3V2vC9snFKPpZIrr5kjMG9TaJ3PW6f
v72ovd+9uVdQPgeKqT36QCy+gM5DvuRdaL5+pX686AmFvjdKEz/udpo+XDRqvcyLsT64rfU9g+0gPqmmSDy5QDg965kmPOIejj0AAAAAAAAAAAAAAAAAAAAA
sU29vafVojuZXX29/TJcvlTQVL4ls1I9x2G7vY56KL6sYEk8NY7MvYSMjb6R3UG9MW0NP3bJtz6tWF29Y+3cPoFJ3T56Tvc83B5LPuKHfD7322o9vz2EPsh6
Sr4KTNO9yRO2vtI3hz5F7Gc+BPgHvoFnjD6LFeQ+XEAnvbft/z1Mkwu+YAknPUW0/T2MyjS+m3ukvtArs73Aklk/c/lmu6WJDz3GFeW+NaHRvfc5F74sgpI+
3DgHOxccoD79FdM8jAGAvYU5Xz6nQzy+1hJNvsAU+L0Oxu+8CPOQPuQ7nD4LAeI+qdSWPSQWGT4Skhw+qW3VvsJjdD4XAZ4+khiRvqzOWL5cqIk+WJVYPmOB
/7wpqww9/wBdPexBa76aO7g9doiDvnRfYT4iWl69N8taPQNL2L3c3JU+S+jSPm85Bb3kDio7aks4vD+eaz4nIJm+s/fOvZ6BrD7wSUo8JPmdvjemiL0/hlI+
gkvJPNXejT4OlVW9iXtDvDLqDr1NR0A+rNURPtzXKT4loeO+T+u+vcFXt74mpNU8VlW2PkvU5D21Thi+6NdkPcfbHr5VHJW+DrjPvXxWgD5HX4Y+kXecPQPE
Aj4ILTe8jmlIvkd6jz5+WE49eiQ3PUk0KD5Pnem9tVCQPp18QT4Yx8o9Kyk+vk55qz0tsCI+GkPYPPiuVj2GJ4o9XESHvu6MEL7/nLi8VdbgPMmNZL7dPik+
n8odvtZUr71lZO694rURPvlnZj0AAAAAAAAAAAAAAAAAAAAAZwAPPssqoL6I46Q+tp5zvUYD2z7FcZM+uS+6vInU6j3N6ma8s+y6PUuVh70tUg+9n4mqvvoF
mz6HJwM+qh22vZpIyb1hTjO9HMOOvv7+Qb10IxW+wl1iPs1ulT7g6QU9VH0EPK1/Dz4jjoG+uvazPotp3D0TfZo9vwk9PpIcH76r/hG/wimWPl8GzDyxihQ9
ABDpPJ+Z7779vWO9CfQ0vhCErT5RerQ+9chxv133PT+RX6+9tF/RvlvJr75mr7S+LrLePnfpCz7ASZ4+Rg4uPnjpNT55FiK+N2STvrTPf7w49Ks9RQ6RvsH1
lb7jCcw+HcwUPzqYZT7Swuw9zX9LPpdutr63jUY+S3/BvWyNR77Y64C+gJL4Pe01EL3rvh+9lX4ZPb2Afz1dcFc++SaRPnThgj4nel++oYz8Pa4nZ7wM1Vk+
/TUrvVLuQb7Ded88xRAWvgEyLT5ySGQ+8yjCPM7KiD7CcbM+rIUKvucfYL5OAse9sARfvPk/Xr0bu0G+nohwvQ4pWj28Nkg9u1+wvS4Myb18sgW9z7cVvuSb
8Dz3zxi+YLsWPiWXEb02H/k+Tp+5vVx5Hj54aJU9LcpfPfdKaD3tFxW+oULnvVE1mz7WvFs8NkFXvgSVCr5S4Rw+7vEtPaDnirsSqQu9Cu8du5jJ173LmfI9
EPF/vqLUnL49BGs+tjgaveyQlr1tfrS8en6cPV3bTT4pRWA+dQBkvl2T3T3RoxC+LDIlvG6xQD0AAAAAAAAAAAAAAAAAAAAAanOwPqnZXLwhBGa+d0cPvsbC
Yz5wYa69eig1vlWq0j4/7J2+n558vLcoMT7wGx++Atw6PjHHgL0P7tK9b8kBPQsbHT52p1c+wJ2rPiBsdL7i4Ay+Qg+LPUym8zuv8hm8kXupPMwdTT1kLhu+
nZyrva0XTz0bqok8oSQqvPQ+Hr4nmco9OcbaPPxMC74f8f295mdePWWbCz7YpRo/yMsYPtVM+j2afEq/10NZvy2BCD68tQg+m+1Av7P44759RTe+8L8UPl+P
Qz5vgo89hfHgvinpfzwQLrO+fow6vrsTCz6t4hM+MGiFO7T1SD0sF+A+SsmlvRZhWDwQJss9rRDbO7S4Ob68Nxs+chg1PvRrDz2scYE+Qn7Vvak7Gj0koPK9
6BWhPUT+mr0o/GS8VwyBvexUHb6OtDO+PdPnPFdCNT5eYHa9zEDGPQu8CD73tIk+ns9Evuw4kr6byVu+d9MyvkL1Xj4ZuDg+TxMqPMr3MD78awy+j7rovaM6
Qz6QY2s+DQK9vfoiPT5sIg0+xly0PY4Xnb6Las0+EDclvnosKz6lEik+g1zMPQmyvz6w7ee9UfegPGKeZ712N0K+zUkJPnKoXL6UEdI8mBkkvpBk4r52ShI9
5rAWPgtRiz5BMxu9N8FKvlXfDD1hpAs+ZNbQPfPLET4oHSi+H41kO9DYnj3Npco8sWZAvfoDfTtTTt291vlgPmzTkz5TpB4+xM4MPtD2h76z/Ac+74zdPeCA
kzgAAAAAAAAAAAAAAAAAAAAA10mOPodpYz7BUx4/dlTCvCqG3T6hci0+vP6dvp/nYL4KGK0+j2suPmkYA7+YwOY9rKIWvZqucL3k0hA9cp5zvjBx4zz6+9I9
xf1VPWh0eb7/g989K3GrPg4Trb06yLA+8jkGvQEIeD4bg8S81k1LvfGHor5ybNI+kgvCO2YcuT5I85O9RTj1PTLY+7wNRDo+aPYev7tr/b7P7pS7u4UsPqRi
rr2LvQW/hnMjvnvWOL/Ti04+CJImvxEDFj2Y6uq9wCLrvtSZZr4sJVy9LBxAPjS/mT7YTKC+BNYYPsEq7L1Cin8+/HhlvinOOD94wyq+OqnLPmQi+L747dc8
dVISv7K4l763MYC95MsbPS56AD1qV4A9u4EDvmC2yz7D1YG+HTsivjkEHj3iRA2+lm4VvtWpgj5SmOG9x7imPkcGmj2aKfk9nayavnhj5z2++C0+gYrBvTIU
vb3bTzC+xoirvXEDNr3oZFa+tm6nvd+qEb5K+f294O0Pvs4tULxyh2a+Sww1PuDjvLx67XM9CxtqvhrDcz643407HCoDPkfnWD2WHrI9q4tGPsweRz01nkE+
+RQwPll+0730MIE+yKmkvLuS8j3iID4+k7gOvduPb70UBTK9mimNvtw+Az70l209xh1kPIelajyd2S4+f8oJvrJmOz6TFp+8k82ePnrWxb0nqRq+ZyhwPcLs
mj1+l3Y+EP8kvhdWg7w0xvA9l2gxvrWO+r2KyPg99e9HvI0IizwAAAAAAAAAAAAAAAAAAAAABms8Pejq+L1QD4C+Mv6TvvoKKr7Leci9umolvh1pvj7aen6+
17+Cvflzdj7VVeQ9x6HUvMzHB73J1Xo+de9+vq1aQL72so++LlOKvh+Ym72CsEe+x77Mvdjv6b5d1uU+k5fxvGND0r3+6js+08mUvYkmyb3Y9489t8DyvisW
bz6sKQC+hIAZPnR+Nr5CqtQ86chCP06VMz+0cwa/f/oNvxBznL5CwHs/+Jn8PkVdWr9UMBg8iBOIvh2aXj0pLlg+dGCjPgufYr2TmRs9PDCLvqG1pL5042O+
SkUFvsazXr1rhMq+Y+U1vt1TEb43EIw8d7PKPsVNhjyxQQU+KhWNPu8AaT5OFYm8G0IpPYSsyL7giCo9hugSPrBDDb65vqc8TaFOPg7wkL5LG38+qaA+PH3O
j76cpAg+j8/iPcw1Wr57l6I9Ff8IPitNwT78Oh0+qKvUPbRMob1IbiO9vAA3vtZWgL1BMjI+RHIOvhBa5j0Z5py+peZgvjJjnb0NDb284K9dvqWgFb0AMGU9
iIqxvV+u4zwrl3q9JCj+Plcmnj1hYMU9RHbxvfgZnj3y0SM+G0QtPuaS9T3cAxq+0Rt1PkKHYjuexnw+uc8KvrYIiz1zZzo+gmqbPdhID743XY6+02tjvifZ
Wr34phm+zChpviYs3bwnEtC93aMXPl2sbL3vJrW+Iq3fvfR6Ab5mlQw+S+N7PjFa07zXIy4+VUT2PWLvKD74vdE9rsIzvnCZS70AAAAAAAAAAAAAAAAAAAAA
Vk4Cv8Crur3NXre8iWxuPguwMr4hSkg+6RbcvsSfGj4d4ac+uTSIPUDTXj6fCgS+1SL9vr+fjD6kuOu89ojZvYF9XTv5YGm9nkBCvhdwYL4Y3wk/FKuSPJIx
575+rXg8RbYFPs/RxLwkAic+D3z/vD/FqD7B0BC+DxN7vUa5AL4YazE+FHqrvWh9S71xEOU98RrhvWY6z76/KF4/G3QiPwZHhT+sI2g96kvbvm94qD928pK+
Xt0rP8VQKT4PfKS9hgaLPuo+kL53sro+ZrZuPkzKqb6eLyW+ltZVvndNm74GlXg9yJkkvShnAj94FUI+7jwOPHk0az5qe0y+lZFRvSLgtb1JiAQ+fP8KvplE
gD5xD9A8E8QmPvXFFT466py+57SVPjXMTz4zPzm+2a1GPulztb06rs09/2TYPBgC2r0yrdG91apHPse7LLutMGi+YdEBvhYtPr1Mnlw+0LDdu5E0CL7iFlm+
LeGQvUPqCT4khC4+Xb5xvRBbAT/L6/48wduUPtnelLumFzY9CUeSvXwJ7j2uQPk+F633PbIa6b2DIBE+PomzvnSFOr1afK09h0sZPiTAT765ywI9z6A/vjdj
nb0YoN2+bpimveRaXTpj6tC9SaD4PZNYozuXS4G9GTZKvkMEuD5pHVo+8NtevFGNqT3Ta66+HUcivroCxj3mSHK9tsgNPpSKMr7AJ0w9xo7xPRzMur1YXTA9
+OovPGzhbj0Lxw6+oxNfPqTKTD4AAAAAAAAAAAAAAAAAAAAAFdBTPZxwzbzG9v69XD4LPlbjPL51QA++DNkWPtMQtD39RWw+kVvyuYpAqT7K+am+7JV+Pm0k
hb2WzzM956bFvdo3qLyFMZS+xAqOPGZVGj4r7C8+JqPaPehThL4ecbQ9dr2XPow/6z0XnNu+aR0MvnJ93j6bmby9STejPYnKwrt1V6e+VABzPtrJHz7xDom+
hilJvwRZRb7nw5++eQDsPfVJrD6wk6A+a/EsvTjr675mC88+/ACRvHheyT3tmic+zPvdPCgTeL5hI+C9L6ykPq52gj6w+ZG+utHfPV5XCT5fJ5I+dPSHvVRr
zz3W4A++FPYLv8z2WT46qnK+nPQPPnO1bDyHsqu+AiH9u8rMjT4hbQ496nOnu48gnj36zVA+CyFkvrC3ZDy2vju+LSezvZjtuL2x3p6+ppc6PqWoYT6vzI++
KjbZPPoKAL8jZLU9SQb+vRSuhj4FunE8pkBbPtlE6z3WEYg+DYp4PjhTiT6zVpW+m+aCvtCfV7wQEb+9174sPq4c/72BBXE+MSkgPuftAr6FDSA+sXopvvEY
bDzi1zM9wP+BPohrjz7OfGs+ZMMPPnPtw72FCMc8t2kHv7cY7D0YDho9p3tNPWk3Aj+auKk9kXFTPqkgPD6QLTs9yrmyu/G6tT5GJo++f0eTvhspzb0c6ds8
OAxdvQ4ZlT58Iue8HnEmPbrnq7x4jaI+9XPpvTzzMD1eZKu96m/6ve/eXL7PCA2+8EGPvbIdhjwAAAAAAAAAAAAAAAAAAAAAPlgRPnRmHD2ZP9U+eZlmPsCZ
RD7GN7m+CI00vG2kOr4MOl47FKpKPLryDT4GEO+9gjUqvo+Yc70o8c++9vWpvZwUoT02Wyc+/Gj8PrFdirwqLGo+aADZvjvBxj2yPRE+oXU6vlvj7b1sImg+
GfY+vf4DFz41IqA9OUqqvqejWj0D0cy9p+0SviNwsb6ZX8E9f35EP9eOEj9tJLQ9oW8rvU1IPz+GmA++VZYFPqawSD/3Sni+gphbvjYuAz3/pqq9imm8Phex
DD5h1Yu+GexpPtKYEL482q29JXSJOyOzy7z9BoS+8qnBvZ/ltD6B4+49AD4rvgfnUz30IAk+JwtovuBGGT48rfU9sUF5PgI6Yb3fXO49D81FPZeEWj4pIXQ+
EctAvaR8ID2thY8+NKgfuwhPrD1ZO0w+SC4VvtrWJj0gvkK+ZpKAPpX/Hbs2eFI95tg8PqzKbz4mZWG8oHefPSs/DL57mO09u3aavfazHD7EXgM+nMegPU09
cj57/gq9thKXvhMBA74Uqsy9t1jZPea2WL7ox+O8A0dZPKALC76J8w2+uhwvPOeIXb67+Tu+Q3WuvU2MST6iIU0+AdMRPnW4Xz4woD69yS5EvmW/bTysEBQ+
gm3QviyJ7D1ACfU8YxtgvnkymD5rzPC8Rc8gvkgohD7f8Cw+1eUrvkpyP74KEuk8m3XzPkbvb70BvYu+3LQNPsNh4Lzq4HG+OgkvvR1RAz71TJ89mB06PV7q
ubsAAAAAAAAAAAAAAAAAAAAALfSDPRejkb5Twx49+5HNO5BX171SdDi+9ry4vsO3Dr6NwK8+atGEvc4rzr0nu8G+G1qPvsHWwr3tR0m+qbxovXqsf73JNa69
bSalPskFcj5oHaE+Sao3vpgOVb2UaI29c1jXvQCARLx9Sry+4uoZPc+Hgr5Kbsm9oV2WvAg6Pr1yVlI9xqc0vfA1CD0Q1x0+46zqvdaLOz6oypa+Em3ePd7O
SL3913u+BUMAPT+DWT/9Ucu+LOiGPbiyQD715WG9KVH5PN0rVr193r+9AQR8PdUzpL1BVfu9Bf9WvTDahr7zga496jCBPtJl2r0kemS+nCrNPtpG/L74IqE+
S4EevdIngL6nZJG+81zpvNIsNT44yJK+rXEWvheAAz+i50k+HGDvPUsQDL/VA0m8INfOvZuXs77eNhw+mbQgPjgjbL6S2W4+AjHVvjme1r30Uic+4w5vvRTA
cr3H+Ma+WNkyPvTVNb3IZXY+Ty3PvavwFD1RT9O9vV6Dvv5K9r22Th4+kIwNPui1CD7RNMG86ikJvDZAAz5Am/c8dUfhvTBAFD0tNsG+m5sAvtfbrj6BToI9
WYQFvgSj0z2d2+27/hKFPpZGuDxdOmI9ILMGPipyU74lNZc9TgQIvtplT74fsr6+kd+kPnGdlL6NaFk+cNMevgpC/j3PLeC9I2GivZ3JOj7zioO71uXtvJ6p
2rznAGw+e8g0vtEsurw/Bnk+RJfyvYsAU77boxY+ilKavWgLA74AAAAAAAAAAAAAAAAAAAAA2KoWvkAPqL0I+SY92UEEPmDUlj4BMK88MbtGvs2sCr/1mMS6
V2ArPfulFz5YRg49trSaPasUQT67Cwm+Xx5oPbShAj/ex449kC0gvuJrl76sj+q5OaTlvXBdo72uzAQ+/mRHvXB7SD6OSly9SuYSPosipz6C37U9IpnrvriB
AT9KCgo+kxowPf/HB771AdY9V0ARvqFcY79gTvY8uUTwPkqGvr7NLx0/wL68vo9eCD+kAbY8iKOgPgZoTz4On4s+Jza3PEkUbL5kEg+9dt+zPQoXXL4MQaA9
O5SDvpZrRD2f5729WJZWPeSi+L3sD9+9iCbdvSzpsb5XQY29jtymPSdKDj4nBQW+9OSJvRyTYb6TXBy+QfG9vh415r37z6K+GEmsPD5zUT00Yvu9357EvsQt
dL7OgmU+vKOwvJu7V75z4Gm9QBNMvkbI0j2JWdS85bvkPkCQ5j2vGnC7zgU5vjcefbxsS1q9v7MqPgw61z2UtNk+i4iCvqy1cz7d4iA9Hew+vpWXEr5RlL2+
N+DbvqKuKb3wJ7m9jiiVvkPinz3mMjy+X68qvg5XLD50MYU98H1ivX0DET7j0Ae+jfNxvKgtUD4hYes9mXGjvroEfL4AyJg+p9qbvjxFjT5oMR6966Q3vRhc
zbzhYa++3zyKvuPygr2rg7c9jUPRPhFCWL3HQXq93AatPpE0Mr5FY8a9rW6MPnH2hT4+sWW+oE3EvYcutrzR1cw84xPYvYu8Az4AAAAAAAAAAAAAAAAAAAAA
1eYhvvVMm71bmfA8EqlgPmYXsj3+5RG9VNBvPu5FRD7RoEc+Y1K5PUFJ8zzcafi9SZsgvYWvVT7cHMa9U2Z8PPcGTr2wCeu+Wk5zvd01Zr4OV4k+lzghPrka
ST74JAc/HA17vZqZgT4Cgmq+ujNpPsYEkb2QyI29leXoPCo5m76+CTU9j7p2PXmrEz5mVdK9NpmwvgDEKT3yeUU+3f7tvFLncD9SKBS/VvIsvyQNyL6lxp++
9C4NvbIfeb6lN1O+KNRZPeaQ2z2/9Dw+BbQ4PfPVNL4yiJa+8H/cO1M2Sb6mtuG8ymGsPDiYtL1LGlO9/FA9var9K76RDaQ+9wr9vr+Krr1UBSY+7x2UvQTw
nL2zdDU+XjMWPjwFlDyg738+7VgiPkOcgr3hYU0+TL1AvocRlD5Nsry8gTMxvsDVnL2lw3c+CTo+vWhdmbyoqnQ8oHAyPq4Zcr7lMBy+5voTvuu1Lj5uVVw9
tNKsPcMnsz10rsU9cCYXvTmLIr7WXEc9Cv7SvqqiEL1j07o9cnKbvqO/kD1RmZa9k1iDPLDLKD2bC2Y++N3rPbMQYr7xZk+9rrItvW8FjT37LTM+6RldvOU4
yz3NCqU9KuoQvhB4MTxmTQY9WeeVvcdziD0ZDYg8uRguPU5X9z1jA6y9+W/sPIqql75Qhda+dN2FvqF7sb64BAa+J+ZAPrenWj5yb08+K1CsvU+Hm74F7ZG+
zRYPPtgBS73r4wK9UmePveLn5L0AAAAAAAAAAAAAAAAAAAAA
""").to_float32_array())
static var _layer_1 := _rows(17, Marshalls.base64_to_raw("""
6G0AvlRtHD5eT7q9wtAcvujyGj2wlSs+gSwkPnpSbb5zOg09Ud16PW1SHj+6hIg+WanrvGLs572t3AM9kZj0PjMPnz6BqsI9PHAOvxxNgr65GcY9GlUgvoix
GD6baF2+CAaZvSJ8r74FVEa+W52cPg50w7xBogg+WoYBPf+0Rb1nF5u9/3FkvnE8f707hTk+vMShPlEPl754ejM+vC9zPWKIfz6EH589FAILPiBHKD5/6BA+
h1EPPm6bpT7ggIm+h1JYPq92qb7Z43C+YFaVPjs7Gr6X3ji9w4Hivocfrr5YQse+NQ8OPo1Utj1BTjk9wz+1PrVsO71PiIW95RC6Pd6/RL7/dv09ScOQPgzT
gr2DB7S+Q0gCvmKil74XtEY+Ob0lvf8/VL77Vh4+mwYpPXBP2z1QsKQ+vdPgPW3niz6Aj6i9H5nPvB5PW7xkDTc9L670PZriLj7ewRQ8AA97PMLR3D66WCi9
Kvy+vi9zyb4NdaI8VOqFvrylVr5B5LC+YWEAv/9Yf7ygeIg9wiQivQxjMb7UX3W+Nc1qve5dFLx43EO+ZM7GvueL1T6ISUc+ip8gPqNxMj2JGng+ydllPlS2
sb01yHq9uB94vntfcz5z3Hy+LQjHvtFGHD7NOVe+6R23vWLn/r100jw+t7TevjCTgT2D3ZA90VXrvMlhEbzKcEs+QfRpvvpajDw+mI6+pnSFvqlhAb1MU2o+
bpumPtS+QT3yF7u9kCUcvmdwhr5hQgA8W73CviSCmD48LgM+2sp4PqPEGL3awQS+qp3wvHtfgT43Q9q+IwkzvgpTgz1tJwc9/6LNvqQ+iD1Lx3e+CZ3TPUi1
ED4zPWg++lcgPtvhTb0cUZS+AXv6vLK3+7uo/5s9VxY+vvo8rLws/Ts+5K8JPoyEoj6NBou+sJJpvpGOkz0dLkI+5mclvnqOeD0tw62+bv8zvaJ0pb6ooGI+
hbF3vuqMcz10IwC7f5duvlk7n74HJ3q+s6j8PTEkPD4P1CG+BjcTvoROGj70gi+70VEZPiek1z2j/1q+cDJ9vmALqryy2wC+cBPEPeJ5hr6qk/k9Yq1rvnNb
UT6u3+a9kupRva7kmT2SiVA+zPKePqAh9zxQ/y09ZlaqPi+sqr65t9O8ZCttviU+ez3d6DQ+0S9YPJ7KBj6KEOY8OTsEPS7VCz8MoSY98BOZvZjsXz4PrYC9
U0AavseCDb0kRXg+2g+5vkpA973vj/e9+o3CPrkTGr1GpKS9oqenvk5RST7XTvY9mayUvvBSkrxASj69pi4pvm0ptjvpCIA+Wfw3vfHqUj6eMho9YJB+PgKU
gj2por8+r59kvhfCFj7xUf67+9CkPFx7nb4GOgw/xEsKviE5zz1iMIC9+0CJvWbfOLsAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAADmGpK+pJobvhLkdj5v9I07/S8VPa9thb1AWC47tkQcPhR8br5xvZq+PXsEvjliqD26KwE9UfC6PZncyTx6hBs+y840PmKGpj2PY7w8JmrbvIFJ
0D1Cpma9Q56kPfpK2b7gYPG+oY8PvQ37Nb6wvLw+pqSvvfwWrj43hTk+NdO/PkOAJb+XUsi8wUXRPARjL77qxNC9JEALvkgiiD5k0YM+1c13vjLIzT1zWjS+
/SLVvRafwr7iOaq+C2xBPi8Wlj5U2Vq+R2ZuPL/Mdz5OY8u9cJ8eu287VL7lQow+3Z9CvG9YFr7/igo+YJH1vFo2MT27uw++XGdlPvsIPz4978K9Ksknvv1o
KT7eD8a+a3EePs2+Bj2iGhM+OK+mvDteZz6PMpm7i9K3vvPZ6L5Hp76+rm6XPcW1uT6XYmc+FKqsvTFwlz4LTfm8AgLGPMYJsL31vw4+tXqbvXRmn75J8ws+
v6LvPQklJz4eGkY96IgavmslMD6RRkC9RRw/vRijkT6hNBO+3RICPgPrcT3wY76+JeDtvW0QZ73gXJS+rtcqvuVIGT5HwpS+zpSiPm8aFD5Ig4i+t1HwPulJ
x71PuCk9bPTYu8CHjD56gBc9pRb/Pc4RNr4dA7S+sqMGv6KzFT6trpU9UhuBPYml/T3yyso9TXpGvIg8u71G8ra94RhDvs5LhLy8VXK9EZ+7Pla01Dw/0IK+
zKE6vimluL1/UL09vrbPPBEKnj68zUE+/L0SPpLFvDyG8sm+ohR3Ptd47Lx+Dv89V6V8vmXXGj0z36S+wphfuuu7wTt8plS7A0o3vgnNFD6gAgE/W4Gwvl0d
B776EyA+wK0Mv4U0p76IcU6+Ig1bPTVkb7tHkaa+wRirPhh/r70e6AS+FW+MvdiWS76y0oE+QHyZPGXwpL3vnoU70pI5voH2lj5mN8s+WBS6vjhtXz4mBGu+
jFINviytpD5E8rQ8YT20vqcwNj2sbmW+yl28Pn3gqj2ZNxk+PVwGvTvsmz4Zxgo+upYcvv83gz1ZJKa9+jpyvf/JDz+9Qq++BgB0vhIJjz7Q42m8w4bBvg9Z
W75pr1e+2s0QvoBG17wbEfE9qAg6PuDNQLypHMk9vdEqviQ+WL4mHAe/8soWveM4Gj62FIy9MEd9POy/wL1N5yy911vLPL7bDb949NO89J1nvogUgb5i1Rc9
nvZePsEg4Dy/otw8dmGdvRPd1D2NdIA+1xjSvYgl87yLfuu9ltxVPCR43j12htY9zBM4vHwJhb16/gQ9wVKhPUdcj75JJ6Q+MggIvth7gr5qKTk+auaovlOd
2Tztt5i+HVmKvlFYNL48aBe+icwOPco2nL5QGO49QWzBPYVXij5AdkQ+YorhOysuMTwLur4930yCvQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAANXYgD0WOFy+3Bgwvh3s5z6CHo8+eaE/vsXfN75JOFo8jAwfvh6xej0cTIM9imhxvdwnTj7fZF0+rhgVPj/YnT1Sk4w88XLsvRx6
iD1dXAW+BDMvvRjxxj2PgUa+zqaGPuuV8r7URzy+2t8hPREisb760PM+k9/rPVCH5D0bCjk+je8CPqb2DD6ytKW8MkemPjjFDb4YANK+W54fvZr1kr0XEr2+
VxHZvsq1Hr26i9y8Wq+3vjF7cz7OiLq+VZE0PpG1BD7KtA8+bOzOvpxtwT7siRG+1q0NPOgfVr7KlwY+gPlDPitW9jzTaXa9nCvhvp/WyryQKRW8mKWHvuWe
hT3dtjS+Ct2jvaBvtDxT8CK9vppCveT9nD0t+Ku+Mq3vvTXZob4q7Pq9daczPsPciL3XAAY+lqAGvipxgr2r3Dg+TV19vdLKPb3tpKu90n0fPpZElj2uMiU8
T43zvd4qz75R82G+KZLMPtzZDL7wgxE9p6ZPPZMyJj71Toa+529MPhP2x71fEdQ9GgvzPAx51D10Hkg9X2/5vvUq/76ht5W9Ob2BvmejzD54YXy+vJ/du+3L
wD2yQSm+UV8ZPex7gr5TLVA+3KkzPubcDb7Kcgc9+u8Ovm9u277wirw971YAPb0bO76IAA0+6HMpPah5hz79tkW+FoghvvIGx77EHg09p7WWvipN772q4OG+
vPC+vdkGmL4/94q+t9DvvZgsXL4UxS6+cm5/vpbwZDwtFMa9VLF+PqD1ij5kc5y9e3jnvbMGvT39fWI+dV40PdvXEz4oCQA/f0Q7O5nNML5Cli0+T/OKPqGJ
mT1O7Lo+i8aBvb2cDr5NqIA7kqtjvqXcIL1ZOdU+OCSivuqznru475U+3w45vhq6Jz7+Bq2+/OanvgTPEL5spAG+FH8PvncbFD/OF1M/rrkVPdVeob6An4q+
1/NfvjtDNj7Ikgq+c0lJPpIauT5zSWK9gMKxPi2BSL6bng++M6EIvYD0GL7p2gi+uFyHvhSexLyg2hu+C7gQPiGgHT5qx7k+xAQLvpSFCb7QThg9PiUvP7X5
Cj304YE+Fyc3PthMOz5yhC2+avVqvk4KID2RMK69oTJWPjRfyz0zZ3q+8awivG8yfL7ZDGc80MaBvsd+X76hqKi+/XKfvX42BD1trEW9tQJdvmYr7j5JyWM+
lAZIPoZHQT7i+HK+NCAqPow2/b5UBBg9Qvwtvtj51r66i5K+10pBPjNK5j6Bjpy+VKOpPnt0Nz53o5Q9N0ArPqt3Rj3wT4Q9+FxdvleydD7wTFq+cEhJvnVG
mr0ypd293kVZPkOg2L6OHpG+uRcAPh5Xnb2a96O9DlIzvJlCaj6jVNM90FlDvrgf7j2KVA88fE8KPZAwDL4eJwI+AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAHfyzPo3OpT3s+6u+fhOdPmD/hL2dtz0+Bj+2Prgmzz7xru6+HZ4DP9G8Qb1iAqc+Ah3PO5hBkD7XDVA+b7yMPocY
rT7I2AS+smSivJBs3r3QzBO+Sk6GPYCqiT3IQry8I5PsvX1DvD1W02c+NmhxPt+LE70oYc2+luVcPj49577O3f0+y2/Xvior0r1IRqc96CV/PY7BC721eIq+
PUTNPRDvvj4Enhy++IVmu9E+4D2VaFc+QvEuPjiwB79LlKw+hG6YPvC9gT27koi+VZHIO+ivKD0tGpG8luQGv6Gq8732AVE+pzmGPlAiXr7BRDU+iQY9vr+/
qTq/i/29RAY2vEo/7r144X4+1/FzPaTijr3ZETE+yBaCvnqIXL1sK0O94XN+vGShajyZosU7UaDxvf0syjv/QBS+cXC6PDiuFr5jnII+yUZovbPHBL5H9cM8
JMm0vXNLgrtAU/q7AN7xPdx4uj7MRTA+TaNivphWC7511To+S3y9vaLl97uS5Fa+hwi1vYc/ij0/6LU9mS8tvVilRb3VBYg++/58PsxxAD5GWyC+xufSPXVR
nb4jl28+k+sIvjuW0z6X7pw+7dKbvvzB2b4DtUG+l7DiO3zV+TxWISw+onCXPnYAXT5GmVO79vBIPo71C76Yf5y9I/cAP1HGcz5VSw6+dxNkvpPPwbzHaxY+
3rGAvhuPwTxN18O9MgGyPbf/5T4EwnM+t/85PjzcZz6tOIy9rqebviGn5Lzv0Ju+tNg4uXj7071OLYE+/piJPhgAm779qUW+9rd7PKXMtj2lqjK+U9OFvtEK
p74YalC+F4GbOy6EmryupFM93I6rPU/zLj7ah6e8plvDved63b3G7Jk+UL4oPqWii76WXAk+XkHgvm8itb0sP8i+GVoNP9Wmsr5VoXm9g8SRPhNpTz0dxKo9
AVQeP5nP375gjcQ9rjHRPmMcoj3KCUI9VIVavjv19T3ZGV2+LucNvnUjsT6gGJC+cfudPh7vjr27rAo+gVm7Pu/7Rb3fKjo9McrGOqzSQr7Dtl4+YUVWvqY3
+z2ufJU9xBYPvv4R272wN9k+S4JAvrN6hD6kGEs+yK7iPYAhED1a44m8r8wQvjdrib4jI9y8i29OPlcnVL4hYts9kysrPbUPRL7k+Ec9PvslvUbIRr0B2Lu9
6qSRPZEyKT7PbYQ+e0k/PsksOr471ek9gqMvvt5dEr+s/JE+bP8MPu8bHj5js4M+oK+zvCBNf72CDVy+LYRNPqmB3T5StM880qBpPXGHyj7UYc49T4PavYzQ
dT4W/Jc9TnGwvdHXlb6bspM+k/tsvXyI3D5dZHM+Q8ubPkI/Yj3wSqk+8d0oPkk42T7tJPA7EbQbPmH1Yj5IEHq99JFDPSgrp7wAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABwzzm+AcrsPp7WNDwL/eg+2t1uPAHuvb13OMe9OuldvrWgaL3TDZi+1wboPrd8rz1VvYu+2MzJvS2F
Zj7k7qG+sx+1vl/XWb1s5AW+wcVpPL0Fnb76Ed28PgaXvkoibj5rszk+8oYyPbisCj4RcG4+id3MuhXrNDwh4Vc+btiMvuSVKb2Q5nq+C4SwvSESMj5B3w2+
4twlvtoojz5UVxk9WAbAO0fvSD6R+g49KhIOv3BVnDuydyU6dlWMvkCFeTwbyCU+2ZAbPs4Lpb4aVLc+HniTPk3vtb7sCwC+H3WgPVtdiD3LKdg9/DYsvjCG
Fj719wm+rf9tPv7VIr4rgYO+oh8Zv9o6aT4jaJM9wKAyPevvi77tCmu+khRgPlPi5L0GfVk937jMvRKyxD2XuCW/z1dmPiANTr0nAtq9fnkGPuKVcL71JG6+
/z8nvx6kDD772IG++6HyPU8PVz1US+k+xLVgPUVuOTxtRom97oxBPerS9r2/tAo+xCgAvgkB1j3Lj/A9El+NvWQnrj5c9lg+J+HFvcU3w70+HgY+xOlhvgdc
jb1/e9E9D/eyvh/4ij5vnbU9ANsgPZb79D3TXJS+vKdXvjXtg71TXew8SKB9vnTNNz3xzwg+m9d9vSekrD6VL528oI10Po5Wsb2cuYc+QWQJv/V1pDwrzF8+
UyXFvmtgAL4XdS29P2+cPuHJGL7NgRe+VVz5Pqw5jrwwy3Q9spAMvpDMZTwCPgu9QtjpPteR0b01PCA+S7P2vcICjT7iF8e+X0SGPXloh75Iq/k+7oqdu6y7
2DzXdZw+TEoNva/DBj3DT4++LzctP3HPJL5BbYc+Yficvs+lYT7WF6a9DyN5vTZyr71cRC8/LatdvpFLUb5Yg449fmO9PvMenr0DKZW90SjBPnXMvb482to+
HBaqvo4ENL/s8wg/P0bXvhMUGL74djY/g++9vis/9L7OJgG+e7BtPvLGLr6/44W+LgEsPhje2z5p/Ii+OlWcvm8uLL0I3Ks+NftCvuSQPz4c1KY93HXMPSvF
HT9B67W9yKuHvkj26by/cAq87V+VPqgIUDz05KU7+raPPUZlrL2QXrQ9bEc1vlWjFT4b1ua+gRqwPlFTTz2myVg9fHvovYMgc7xqVxs+2xhsvTz++TsePzC+
sATSPRWdCb7X6CU+7pSXPCivDj5jpVA+x5wiPuwcB77RcFk+fJlIPDtjBr1BXAi9OgqQPhgvnr62J4C9yG0APmtNt73eRSO+FwvCPME+Dz6zGyE+zsMOPoP+
7L22SPg9ZaUMvR7jiz4MShC9KljrPaM0Bb2VCSC+fKJxPYPoID2824w9EHl4viADvj1669O9RmDjPFXxVT7PmkU9KpMVvoIV0TzxPsI8gE2gPQAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAApIjD6wev0+sKJjvVviaz4VTuK9nHV6vRJIOj4DhxS9n+giPnvOA757RZm+SKGkPVj1
Sr65LDq9cemQPcPCUr7KbAY/1P4qvq800z4xc5W+pCfCPgWrST1pIyC+sFGcvn8Mm74id2K9s0crvWuTST3t1+O8symavqBu6D3hRzg+DxmsPjV7Iz4Smpw+
ZbeEPhakdr47hO+9XooYvWpXgD35Yh8+QydNvjztyz17TIU9C6YMPQ8LjT3LHF++2SEnvpd7Oz7fink+pD/nvvv2wT5q8K49sqZBvbG8sTx5+IU+DiKdvgFX
/bw+w5q+wpfQvV8Pxr2WBwU++RqmPtLwRD4BGhK+3HBrvf2rDr7A2IM9EXQ0PtXzgL4gEMU+FbGtPkHpML7Z11y+T2qaPt4Mxzzq0uM96M/GPLNb6T2qIeK8
PZQBPgPgLj4/tza+lPY5PVmTor6peMs8mjg6Pvb0bz0DQrI+5FE1Polzlz4dsV09Go24vOqo4jwNAHq+/ICUPhgzF74isyC+jAZYPmcgPr6DSPO+OIyoPcu+
Er6MIl69HP/SvR4C0r5yHBE9NiiqvYPvIj7OVe494scaPuCxQr3mxM09cUiHPo3kUb6/iRi+xu7avb6mnD5H7Uy+bbYnvjYGpbweK/Y+sKp9PN4yWr5N7M49
loOIPrGWR70Wgr0+q3JUPdpr8r4iBwo/v8l7vXobZ73uoec+vgDOvBADC75hudw9SeDEvXHyaT4JBhE+grpePSB+rT71bB0+L70UPlG6qj1LKje+JafGvuey
GT1eHCk+F1ScvshGfT42FUo+SY+lvp8gt71VpAS+RT7ZPU0SEb609+c80QOgPmouhr4+NUU+A2c6vkqmD76+sMK+TCI3vS5gUb5Waqa7wlGzvkeXpT7qoiU9
jQzwve8Gqj7ttyq+lxpZvhbrjLzIcZ8+H20MPVC74L7F4fe9hzA1vvlDyz58g0q9m8a0vU8yTT5Kkc06ezcIvmk7mj0GIi49W0MEvci+gz5OnDc+MBuMPgyd
lTz5uiW+nMbrPSSzZj6LTkE+GO4avUYWmTvWl6A9DzbhPdR8Nz3+Ntw9OFGdvQZIC766t3W9UwaUvkBwkb0Xq289HB+jvTi2J7529lY+FiLGPnmBmL5ZlXU9
KA6KPk8ztzyz0ly+youfPrHpNTsUwCW8tqQcvK5e2L7QDYy9/b+xPbK11jw9v+G+CD1NvkYeED5I5e++OGKsvr8NlL4U2EM+iHxHPo+T0j26rTo+4o19Ptee
ND3ialy+k0Oku40mY76dtoS+61kYPpbUDL9BnzQ+X+gGvuQQt77BYiE+7NJ3vrImAL6nm7C9OIkbPdPChz4zkX4+nffNPSYMAj5HIiw+DBALug+Muj1+sUs+
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAVqnoPiCXhL66XpU+rcYUP5mKAz9Syim+W8GMvudS+jsSuP48oxSdvSsF
/T2C+ga+4xQ4PtdALb4ZhDO9eF6NPa7vbTxI7Gi+5OtdPUHJCz7bvoi9x1TlvaMdYj601wy9ltScPjezwz4C2IC+clGovhWlur4A1ue+EIodvWxanj2b3pa+
ueadPPR2oD1mpV6+mPuHvgK8Kj4j0qK+ceeEPtX8gz4A0q89tprbvmXgRj5vfp0+UjP1Ps3ZET6x24C+vcCRPm48uzsLNXQ+siOwPQeWHj71I9090lThPk7o
8DtSB5a9UWpfvKh8ib3M4NK9hr3CvPIqXj68iXk984jBPlVznj44di4+9beIPR9O9z3z9o48t6CTvvDhnr7Kr7u9R5pEvtNeFT4uGw2/LsjCPqc/nD3QLI8+
I/K+Pm/Cyrz4+My9pVirveguqL4V1/c+OR2qPX/BvzxNy4o+DxO0voXnVL0dbGm95owaPi2ksz47Jzi9rr62PAgFIr7b1Z68llSzPajOGL4B9Ze9dtG2vW6O
3D27/qk3BCbQvTPafL5OTwI/CjuBPsULFT4FEbq+rWEavi/pLb6K95u+Px8FvjpxIL1Ffww+j3yVvJm5Zz2XApM+0EPXPiO2/j4BFFC+hw60Pu1Ufz35ywU/
UjI5Pv8xNT4I/Mu9LEp8Pc2wojv428K+7InXvQnDvr4rHUE+rkG6PpaLNz+kP2g8qnekvu8nPL4QTE2+sfSdPafcOz2Pu5Q+nQ29OylaWD7dzrG9A5yOPNZP
pj5rM0k+NDi3Pd7vF78oIVA9sH/RPFokUj1kfd+9do3NvaB3Fr61zg2+RUUFPlmBFz6FsAC/nDMZvkb5eL6hMrm+SULdvlPrlr6P4cm9dT+gvrcWmL2OvJO8
L7Z9vZsFxzwzfBA+fC1HvmPtCr8pbfu92VPWvi5x471hzNm+mmPFvEa8Hj4uTZw+B2Ngvev66j0mOd294UdyvkXcqD3AkUA+Yv1GvjzadD5pvoA9tThGvsv0
ED6Bq2E+QH1SvqTnojxE1mq+pwWdveJhpD70B4q+kSDbPfjyzD04z2m+zihxvYYegT5Rx5s+6j4Ov0J0Lb7fz+A85uM2vn2JuD2pnJq+ccwNPvFrBr76Ok4+
ljCKPFKdND6V4xc+ocnBPcceCr3ZklO9v4V1vI/Cl73nrUK+wirFvjvU0j07uXY+2/1jPcT5tjxm35+8EK7DvmjUST6MS1C+TeD7PiNAAL5PaSg9xXSWPM70
FT7lxQG+dSFNPqO6QL6PAS++nTtlPLaes70t1oi+Fj0uPWjx4Tx+nlQ+4ASiPh8XHj7kaV0+dJKwvlUxij7Y9ci+YiA7vQgqYT5Dq2o9KazxvQw36DuQa+S8
+rywPb6RLz4AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAD7AgA+563SvbiqTT49lQM9qJVSPtx1sr5Dfn++kv+EviYR
cL66HU0+AR8MPuK7dz56ItA+8V2YvYnFtb7BtW0+jiyfvkfejr1b+s69gxS/PGgcST0XjfA8395BvlAlvj0xup+9rVbPPT5rYTyZgRg+aBt3vnL4Bb5NwcC+
MZI4P1FYa71w30G+nFiJPpaJJLznsxA/p+ievnPtzb29QtM8h7flOxd1mr0Acfy+8ZdvvVudfT6MpCe+fm8sPdCZib5HlVc+WPSJPZCyK73jApm9CVOqPKMI
kb7VYqE9cXWAPnHKCj5KC6u9nsgoPqs3/b7b43A+WrnQPez4v70z6MI9Si2DPk/Hg72ZyaE8R9qHPbTfbz4Az6M+UWxqPUG+nT7nHae+Jz8IPkwl6b3yZIA+
9DeDPdbJIDz0460+sbolPpH0eTy2Lzi+/BhWvc5BOz36qBi+yd2VPp6U2zsoKcg9RNUOPq4JFz4Ec9M8t0+BPSspH74jDIW+TUHFvT2Bub2GpQe8qJ98vq+C
jb5BNJQ+OgYIvnGr+T4I3le+M1sePpV8qz5lrbs9jcGHOug0Ab5Ho5w+Ap3DvYBCabw/J5w+bU1pvrY52j3/FLo+/+4jPUVCXD5dHMi+tYVVPTeV0b0VoQA+
LQV6PgNf1L7BQx++6z3+Pb9eA75Iejo9+BtAPp1wGb9tcVe+/p2wPWlDeT6AfAM/jRsOPktz4r6Vrqi+FgHiu4nH+L0CN6m9pqUtPmg9Jj5M97q+Rttzvk1w
or4SW4097sKHPfdJQr49q8E8U9a1vpWURb3/0xe+SI6ZPjp9zbwlL3E+nYNlPt9KsDzGgwS8BNyMvs7HMrzFwMw+sG/CvAVSFz5VlJE9acDaPdUuy70TAqE9
J0Wgvf4fiD6Agb+9LnbJvCe21j0Wti8+RY3HvjFTTz5Nwr69vFvWPgRZ1rzK48K9y4++vFWI1L5WODE9ZeEjPm4ba76V6Js+2zXJvYriOL70aA0+XcWVPt4n
Cb5y3Ty+0y5HvifMdb52uIS+HrJ0vr2r6L2vYmk+wS6tvsE8aT0/c9w77peCPBzqZD09v1k9OwSzPSH8cj76Hb++3ezgPUjgOL4UEzS+Geq6PrNQoT2SVxI+
i5dFvgZorr6HrhY8eXOIvgIbF761QIW+aedRvtg4y72nLBw+xRd0vvLYxD6oex6+cxqRPqFSgby3e1m+MD4KvqlzKby6oyS9hE2lPukuFL5BfK++TrihPnut
f76ZX4i+8U9BPZ4V3b3p97Q+8hi1PTNSjD4uXx0+1Y82PkafOL6Otoa8RSmzPdFZmr7HBBy+waUcPiyJ5T1jyIe+0IxoPmSvmD5KcYg+OH/Xu3Cyk74kyAQ+
clcavB6OkLwOG2m9dTrMPQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABtsD74m5WM9wR2uPVKQ0T5O0GY++Es7vtru
4T1czLM+PMNOPBXuzbwvDIo9RbOvvZ845zybwxY+w4TMPTiCXT1+sro8jqqyvQPGpz4J7Je9iDngvGhyZD4Q6Uo+eKWaPlXwMr2cua4+zZr0PRbRBj7+tnQ+
ID/MvUDwQD7IVTC+gD2dPVoYNz46VI49vafVveJGtLt5AkS+E9hbPgpuzL2rUie/Q7zQPqk0Mj3w+7Y9/E+Fvsm9zr3gcOm+Fa2vPOlKf73RUqO+rkkCvtRk
Sz5yJ0C+hfTJvYB/O75mirE9shT/vPfMdT60qjM9CRejvsQ7Xr1KS5s9Rz31Payf2z0p+X0+N5NvPjGaKr1FHhU/dOiKvgTb/byj8G8+L5khvhXWer53yRO8
Rk2hPsItr7687ik76mOVPiEWWT7VLti9BXVOPokFYT0gHtq+DoievuXAVb6oSoq93DlNvhBZ4D6F5MG+rRGMvmKaBL7/uQw+QNgSvgV1dz7iebw9E/ORPA9R
rj32w/y+HiGiPm4ggT3c2do+GE0AvlSP+j0hCJ8+JK3jPbjld765Z2Q+/NoJPl0FgT4HV6K+hBS5PasiOD37rTc+8KTFPY3toT6VU/u9ctzZveiMjr4cs1E9
qoMAvuJDSr2qgsQ9vj8GvmSUBb4n5QU+pAuGPNhYLT3RClK+ECHdvIhpg76P/rY+WpMjvU+IKz7LUUK+fWxYvmfErb0/DkM+5eF9viWxOD3SDQ4+7N12vRlu
or6CMoa+bFEXPoFE571El9m9LjZcPQ0MvDx5uxE/g+ryPVQzqz0/3Ak+2BJDPurVSL4fXnU9U8xyvt1fF779LEG90FqzPm0Zgj6qetU+mlq+vYdVU74F0ui9
3RY5vvo/Mz009A28gUHrPpzayT6caZK+NzysvYIUDj0q24U+MhKSviNtuD5+QYS+wN4mPZZ0HL0ufFG+jis8vMylbr2aVN69WuwHPu/EbLx5VES9udbHvTIw
Cr0fq0u84dYEv50NPj3gOY092aKsPZbZYj5Hvii+grQxPW7XSr61aYM+Y9t0vuwapj3jcsw9TG+tPWyuxr5pXSs+AKRKvX1f2j0frqe+qbt+PrqQLz5615s9
JyaMvfDktz5C72w8wJANPn+MHL080au+kGA6vmfNIL6hSam+Y1EFvnoo/b56L/c9P7eUvauW9D7HIE2+vjuSvr713b6QJiE85OhYPXcGLr+eOes9MukWv5aS
Sz3nQMi8Pu81Pne47r0/34o+GH0RPqVX6r1rEre9JDmwPnwtpD7vn8U+e3y3PSrGib4wIiG+hWbOvZm1PD2C6Sy9PzLMvX6jTj4YfiS+A6sOvunEN71OlF+8
WSoyPgB9Yb36BvE8mhjIvXQGNbvh8UQ9AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAvSKePinKWT5toRw8RI7CPsw4
773UzVu8eGkAPKh0Dr4B712+GZWjvfbNBbu4dkM88W30vPC40r4cqxI+VZEbPtf4Fj02PMe6SR3WPSsm5D49+9c90vlavVRSmb4PZkS+YoELPDK1aT4VUX2+
nlYVvzg/aTwJKUo+PHy2Pt4AlbypvrE7WQNpvZ3Xkz4HLLo93BJIPspbIT7FrKG9T90GPhCT4j4o15u+g2tFPnFsPT6y/IA+faquPqjiir21VbQ+5CkGPn2n
lrwgWCc+Ze2EPWlAdT0ixjI9fwcLvphFJj6BzrA98yTAPqVVHr5wDWS+50IAvvBpFz6WGIw+Z1aqPjuuG75gdGY+yOieviyN+r0v9oq+FYMkvkYKTT5v2qI+
pvgdvkDID753ooA+QeRUPlt8GL4Hsry7iNJgPoAGzj4a+Dw+UghtvmoDUL4xQZo+zkyZPnYtnr4dx/w9a91gvXQ0Ar2EXZw+pDo2PiqSLD56u6E+ttP2vSVl
jbvNYJg+UjxmPhPY8r2aniM9Xe2qPYD0nj0d4S+6GViFPl0xgL70Q5M+/KHVPof3J76eb9i9jEgDPjshCbzYN1i+mpN8vovoAT4C5RC+NOvNPB8ImL1nZgu+
sbobPl0+kT5uCgU9b5AUvTaErj74M9G9uf9Fvo/5jDx2GQ0+G5WbPrBLEb5Bcci+8iUzvgP62T6EryG9WQDpPj2srj6Vro6+ly2jvqF/Fz6n+Xq+vSz1PtDJ
GD571ME9CkXwPsvsgj2iyQw94P6+PsoEjT7CpRE+zlFuPgZy774IQKm+HpwlvuDjsT4QtFK9LvyLvuXFzL17hZK+M1OdPG/SrL0mpTQ+vSOUvmx4Ejs/uEQ5
qRSIPswTKb4xRma+GDfyvXO4H75dizM+UYUAvaNUOD0qzwS+VZq2Pi/s4r7PH86+3+VtPtDdFz757jM/MbpBPUiH3L64DxW+HgRavnq4vr1WNxA+RdYTPXBB
tT3Axf+9CtTIPeXLGT65Vyu8UmmkPIKbY75kv8U+lHPPvubd6r6UUN89PS7oPaJdiL7SqlW9M6iXPj/S3j3KGdo9LJD+vbxa771iczg+7aklPW9Qpz1PhI+9
OvNSPjIELbx0CZG+nce9PZzhPj0YqXE+KFkCPktSU77cgCA9LldOvECLcTytVZy+2gFkPRO+pb71v829HlAJvNJOsDvbTry+sG8HvsJribwbFmS+MuC2PiXY
K77U7n6+lKVkvkzsTDyFrW8+IvPdPcR0Bz5Rm8w+/VYFPlm+J72nXPA+By9FvfhVxb2JrTk+qjZ2vrUth705Axc8JlqEPp3/F71Jb5W8xAsCPlr3Wb4UWjG+
Y/5CPjzKmrvQ7g2+kQLAvr6GdD37iZm9YS1KPCwGEj4AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAApunW+vPSFvmxX
pL2ONdU97Y6BPNvNMz1KeKa+Vt/YPW+bqj2plyG91PBcvtAKID6ktrK+wk2TvrXaFD63KOi8LW8MPsnsED2x6cW9aoaSPvgdg74XZUu+Hm7BPfgSF7/q2zC+
JRZIO54vbT6GtTO+Rt01vepXr73pP3g+zjIIPqHdkjytPpg9BJelvWj3vz5ekYK+fzyRPrSXn76eTks9CnEmPbfxoL0mQ76+fBY5vTocMj6zXZK9OOkOvsb4
3737ml0+yhafvRAmxr5Z7cE9phXHPs6TVzs6Mnm+E6y8vZmRyrwF18O+aLGHvtgroL5oaN+9Nkf9vtw72770wXM+ug6GPnSzOb5nJra9oz+rPvYoGL3F9V6+
wcLNvXvJKj7bDS8952wpviuUAT5OqEc9STahvC7jEj3Z0209Z2GxPs1wJT49puC9H/FJvoq4R7zJ7/a9CBVTPgwCqL2kxFC+qFQkPlLa971CQ+A9muuQPkmL
Tb4xmxO+woO/vAiKCz+eFiU+Py9RvhrtST5jYts9smeaveOkdjyZpz4+U/R3PsNQWj1fbKM8htEgPdrxk75/7Sy+9tQWvrHBhj6oBJ2+GqiYPrQX1z1E8r48
fZcHPn+EG75eopu+gzCIvrFeRL4QhhM+hW4iPvok8b68Ws492kDTPYIKoT5MR0U+NDyeve5xw778NK08Z5uQvbbxQD3C8ga+zf/oPeCdUb0SBRE+TtukPsx7
KL19Ffu9+r3OPdsfaz4aXce+6zeKPnMgQj45bwQ+rMxXPTe3q74Fv7y6XeM7PvQ1I74iWdw+KgP5vefRZb5LTpK+6Af2PvuceD7nbpq+4RYUvVoLmr5Avc8+
ts4Cvpa8Az5yJCM+eVqgvlb2GD2WuT0+fKp+PWBNkT5GcRQ+++S7voJrybxorBe9kweUvrcRt7wxl8c+IbibPmR2vL1igZM9RVRuviExRb4jzvA8MwlnPhEa
Qz5DEQG+ZH+PPCKroj16gke+5QBqPl9EwD3Tj/A+iTabvrav572FY7K8g3ASvuUAab0nmtc9SuRUPcEvKT4mHIC9bopVPTtSYj4Kbce97OUWu/HOAL57JQG9
zi/FvddtVj4M3kW+EmuePXdwVD4ZAZw9cDQ7Pqzc8L5wzpK+f1asvQu8cj7EdYI9auqFPfx2QL5XQwG9q8KFPV9kbz2MPI8+7jvRPa4dob2UUk88EcaMPIcd
SD6WpKg+CZMSvhcTmT7MzhU+DdTGvaMGFT74GFM+N/j+PbnPtD0D0FM9AvmtPG0zczyhHUm7g01ePZiPpT5n1r09/uD2vH9Jpj7tp789EDQIPXXDCT6O+8S7
J7K/vSFPjT2CuK4+ybCjvvBpSj5fygs+c79+PWSf57zYVi29Kky8PQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFoy
AL4FO2w9Q6JePmqblz6DNXa9uJwSPnJwQbxtMhu+FgHVuj7Hqz0Igx6+sjjOvk4Blb2i1rm9TH0XPsgZAjwp2kq+mevzvYa0wL0Nlfo9r7yZPav2Dz1TgFU+
kh2QPkB0Hz1RiFi+9VwZvV+Aq7oFbqe+xJj0vfaUOL5sjLq+6wlxPKEAcj31TTW+kSJlPpNM3zxYcl+9tAeIPcyRGD2iYBQ8/PXfvhbqbj32pZe+FgWgPYba
yr00pry906VmPqhb8r2IGfg90IdZvOpyUj7tUSs+b1Qsvp/XJj471ak+S34LvT/DHj7aQTC+juuBPODujr2VI3O+X9RoPvFUCL6IAZK7hew3vfQWjr1oils+
pfuMvnfscr6vxFI+Sn0oPF880b3koak+Ad1RPZmfTj6Rqn8++m4Wvizw1Lyo1S0+JxPKvnkgNb4+/KY+WfsuPqB23r1PUWU+B7e/PTZCoj7GSKe+vqRoPoWP
Mr2vz3+95FMYvlJYtr10Gzw+3dmHvq2Pmz0VliY+a2uLvqseWb60/Yw+O64bPMLv4L7yroy9LbJZvlXWrz7RneW+cngNPfYpbj5kjy2++XfVvnrYAL6KRSe+
SYU9PFjN0r1XaJW+vlSDvl2yKD2App+90rVRucnEUb7neYk8XrpRvupk3z63nJy+hbz0O9N4LD5RvCI+/B04vo+nGr73ioG+JleEvu1pDr4BPAe+30/qPmX6
Fr6byUM+MRVyvQGDeT4QxlW88C6PPeQE6L6WkPC88mOAPsx9Gj4o3lm+xuTGvmwOkj6c9V++4+W7Pesuib5bt0m+NkPqPS/A7brEMIS+m+MxvhXjR75RiMS+
IeExvQdBmL6J3iY+RIaTvade5DybvMe9Gh9UPlz0FD4DLis8ij+avsmwlr0ncuy94msaPUW+1D08iDY+8zaNvjtuo74bVem+RypQvc1vN745euI+tM4SP2Bz
kT6qWCk9Gs2FPc0HW74/B0k+TFTSPJIRoT7AEmM+8nEXPccRwb5yOEa+kjIwPVRuCb5tGi69VNAlv32IIb7HRGI7k9W9vmJuHD4BW8m8ObksvZwf275E7xu7
FxQkvs7tgr55KWY9xdXZPoifGj1LJo6+q71Yvpd2nb1tfmA+UStmPIZjgb18HU8+JiiDPpt+ub0qSnm8PcCLPtDPNj5/Rlo+xzQDPhaebD6Wiyc+9hlSvgaB
mL5FwqC+lD6NPkzzhL6PFmy+XU26PhMdmr1bTh895hy9ulCD+L1O2OY8iVkhv2Ktb76umq4+/EWgPv4o7L1H8Eu+sZHIPimwGr5AZC6+eGCvu00WqzxQ+6E9
HoQhvmsHAL5r7le9L79QvcKV3r1Tc/26OLFUPveuqT5bOPi9dEFhvfn0jT371V49AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAA58uWPuLCsD2mis69zDWhPXbAFj7XWd49fUkwPvpMRj5RYkY9h2ExPNdpkr6DJse9V9yGPh8bpz6uoTW9fhLKvuVkCL5wamS92o0gvh5SxT31sxa+
IBwBvviCI7zZq1O+9CoWPu9VqL7xHIi+KregPoBcqr5LoF4+/oxdPgn0Fz4kmZy+/eQEP5wDsD4Kfck97TLrPSZ9ob3yKoC9HamGPiLBRL4e6uK+1V8Dvsrq
T75wT2M+i8sLu7kg+z1XrCW9PK8Avo1647xVLoK8y9GLvewujT5Mhy4+xaoWPom7P725R9Y+ojSUvR53fL4XtDe9GEmaPeTsVD2vpIM9sJeAPvqGG72BbTy+
FoN4vgSEab45bf+9zADLvZYgwT2P4Y++/kfsvOEStb1PWaU+9Iu2PotjWr5ZGYE+GXoUPu83mD1b9F89sHkePlc2nbz3PR4+IVJHPhtbN779iJw9UHNiPo7Y
oL29kRQ/QVn9vPGBJL7antE7uiunPlv4yr00j1e+XCIDPnvscT2zLgY+kxADvxyBAr6LEWu+mnrCvpWM2D3Tgq08PR+gvnJaVL57VgQ+hzzevaHrnbxNhlI+
NMKMviWKET35m4E+LCmRPifxD725Kry8WTFCvrGySz66DOE9bjKWPn10Lb3QYZk9gMEXv9h1Er4qBTY+cJIjPqT+Ur7qIpo9gryKPbPVLT42Yea+zhjdPrGL
jb6xwai+W1UIP4D0JL5IY7g+3YaFPo3kpr6QJkI+ztERvULcgDmStdC7ilaqPTzKPj9ruNw9SqEFvv/UYL0VmyY+UezXPUOjvb7bupC+ewMPv4HQwTudszo9
R7nFvVGYur43irM9I+JEvA26Cj3kZVS+0Dtjvn5WgD20NwO+2T4pvoeR8T4Bpp88MdiSPeJJdz6SmN8+kgfvvRWYsr5GF2e+YVOMPmtvKb48iJW+/wZEvvnh
yDwXDiS+svJwvcl3vj2mFhQ+tMUHvRgUqT7YKL09zTiqviJkfr06/Vq++/rWPuzYkD7FnuY9cIMQv17V2T5biYy9isLePYQ7cT74jcA+Dtr4PfwIZT70u7i+
XOaYPsXweD0gXI69it2DvpGKED2Z+U++M5NuPB0r0j4p2089TxFsPM7n3r2IF4c8MYS2PkcPzz4FDao924WJvsxAATx/m66+k2Nkvn9COr4+AKG8tBpqPqib
Kb7NY6k9nBhHPWgvMz0Rt58+4reGPXpmhL5bo9e8/8g7vVt70D2F75A9t5+FvatkXD4YH/a+XjxGPmMu5z0cPaK+vinMvpq3LL4ZIEG9RcBVPR2IDr22KHi+
zUHjvZ4YAL7n/Z0+b0COO5/mOT4HXBA9Fu5LPn0/ibpUPsW9yoqdPn/EWb2F1zw+rmTkPReWA74AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAADVLSm9IGB2vvccq74q2pC+p9siPqGWQj0R3J++aIyLPplVXL76Fou+j8hFvEoNij4/XtC9qvm/PNd3q77VEIQ+NX4PPha+Oz75DPm9
NamwvRxUXr7fmZU92Q1jvgRpiDwyuOW9EI1xPpUqQL4LPMy72gLvPWomP71YcF2+FWcDPuy9JL7oMqe+dsYevmlyJ76z9Dm+Bo+2PfGcXb3wRwq8XtHHvRK3
nT51voM+WqLMvCq4ED1S7R++MnGovkACQL5h02y9+Y0kPi73ob61hfW9UX7CPbd55Dw2MfQ8jGs7PuKYvj3V1Pe8Uj44Pv+Axz4sQ769YWqBvgsckD7k6lA9
+h+avja3Z70zDoe8Ow3KPX2qJD257QI/OdTlO/sQvb6QdBs+xucAPwjZMb5vpro+5mycPffVBT+hapA9HjdGPTNiPTxA17I+zapePgJwDL5IS4++A+GoPXM/
Kr5Uq5+9YBvwvo/ysT78z7O9UhmjvqfpnD4OE5A+6pEovVuL3D2r/Ja+ZSh/PnEZyD7fT5m9HqllPqCLAL4hx6C+1XmsPkioRL72Zsa+OgmhPYmbdT2caRk/
zs3aOpHoET1Goie+XoDxPEGmnr1gsZK+QnQDvmWFh72J+ra9mhSuPYsMJ71xP6W9b+BbPYTWMb4IHaq+41VKPfY5c7yjTac9yGJSPkfq6r2utAE/RfCxPg9A
oj4gpXi9hG82PqEiYr6WKjA+rg2Wvhbuhz0Js+G+6nWWvKNDbb7ZH8e9Yygtvtv8h7zhAI4+m/1dPTFpkj2PQcO+Yh0XPmPbTr4ixju+jEswvio46z2yFnI8
KIzaO/ar+j7Q4FO++TCLPVa2dr2vWg4/p3SuvhjI7z2jOBE+rbpFPiGAaD4h7Kg+Mg0EPtJsPT7RgK6+Rz+dPSrfgz1E+ZG+Fd8rvmpkgb4Jha29rljdPGv6
t7w331O+ukKDPmM4K77DQ7W9eov4vLWEZb2y+b88wd6LPKAIAL+CwJ2+VtWxvqQRkb7EiG2+EDNrPYEcPT6vrMK844HNPSKEdL4liJy923xdPrHJPb5GFRu+
KTsvPaQElT293I8+sn1FPuMl+j1+EQ0+FaGGPn4HJr6mpey+Mw/WvpLLhT3fCmY8qY8vPs0hBL67y9Q98l32vFa23r6rFXI+o28HvkyE6ruS5p8+xPz/PQcy
H7+f32y8HP9LPm/WWr6QLVm+HYfkvBmGKj4Xi9E+OM7GvUBOwT2Dzk099i4ePZ7TAr9sv7k+zScsPY6zcz44XAW+5ZSJvh49oD5MdCs+Hv67vY8FmD6rKJG+
bbPUPXIMGD6wcGC+HgMhvj9Lk747TEY+hYzkvdGw6zwr6Ag+/ZUgvhjG8TzkB1m9DwlNPTF0gT2TZoO85/4tvAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAJvv3D3il4A8YO3LvBdDHjw0WLA9tB0XPme8j778KmA9OlSZvoEajT2bQ6y9NSD3vvo3Cr2f9zW+02NyPtOpcD13/xo9
QCf9vWb+nT6+6x0+E94AvvgFzT5tPQg94l9tvRYp5D5tKv692qt2PmjVDb6OQny95dDqvURymz1FRII+1C37PTydfL3Mvhk+fLHqPqoHa7kizKs+izm+PlEb
ET4La+M9VNyAPXipfj2TLem9j4+hvXKpxD6gJXQ+2JdbvgMvn7sSOw8+CD0RP3vHmLuRTBg+5M67PZsBajyAroI+C5l7PYdNnj4p8wu98r9Qu32VCz4/SX2+
ZLxbPoHufz3i+oa+rT1ePQbWsD24cxw+AHVRvllWGz14qaO+HCJiPoSHbL5H2r6+3jjBPXWM6r7AuMY+xKqCPmC+Ar633YM9jyivPmLb572CKa48nweAPU9g
gLpIXXg+CpU4vp0VVz44hao+H7lgPrGBAz5EjuE98j/BPH0XBD4dJoy6alFsvqVy3z2E3ga9AK68PvFxhj4eyyw9gm6lPjIaAr7NWpA+jliTvNqSUD5kZRK/
nZ5pvgZmF743KXu+3tU8vkRQsT3nqoC9aiKSvTj/Ez3mcLU+JxVFPqjmwj6bsYS+oWfLPC9EuD7MH3s+cE1/vn7W4710Yn89FCk8PuGQCD7YekG8OC2avvXY
676TT2i8F5h+Pmom0b4gPqm88gTRvm7ZDr7VGDo+HfIeviq8Cb8I1p2+yr8DPQD3kj5XFIQ+2FwTvcsAADzh9JC924Q1Pf05UTxaTYM8Cnmfu410Wr4q9bo+
hL9pvlhcz74Wfei8D3PKPgSZc727xps8bL/lvuSSCL6uxR+6QH3fvg4xbr51C9I9ZzXIPmh6jL7vFys+XRxFPeAk9T59Fj0+sQuHPko/6T0IlNe8Ez4zv2aa
MzzP9u49NlgJPnuYmj6FVGK+SLcgv3mJSD5C0hy+IZ0BvqJVhD4652Y7Jqm+Pf8DPj45fcC7F+UePUEafry6WPE9uN7lPXqpfr4JAFa9sJ56PXRJuj4aKec9
g/W1PtkVKz4MK+49wnOBvsh6+T3wlda9nMVVPhaGpbw1rpW+rAv3vdg9XD4seRg8nWRRvQ68F76Rrxe+yVZZPgW2Lz4Adq49N308PgAuqz77dCi+zCl7vsvs
kL3eRaq9xycqPnu+1b08wK0+NhCgPGTwDT6L69c5PBRcvpHUFTvpAto7FY02vusOHD3FgV2+Q+lSPgQOjz7hnSm+Eox5Pl4dEbtbudI+qTCEvdkd077zpwi/
3kZQPnahBb22ujU+vuAFvs4fLz4yKYU+tedCvlwnqj3vxHk9PIInvuE+kz4fxiY+8qSTPnBnQD22vN899/59Pcq8Hj6IlT49AAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAcNCvvhfQFT7mpm49yx4YvrvlZL3xpQq/O5g9vNcICb63TeQ+LT0Zvv3Rnb5RFlc+fskTPj6BTT20Eo88
/2toPpRvZL7/bu6+aqQLvVKpDr4fuy0+1et5vdYDhr43vta9uhWZvRcH+Tyl7qy92A/xvXZeYj4ARY29Oud3vm+1nT2ShaE+xtCQvdlfAb184fK9Z5eKveZ1
rj0WrmM+JZmePvaoEL0w+cw98MqGPmm5dD6nGUC/6wdsPS8uh76GLvu+EkiVvvQG7r55GAO/buflPdvHfzywQBY+DEhFPoQWFb3SzmK9K3ucO2/xD74zOvs9
VWtNvr78lr7Rvag+hBfFvr6utr6S0pE7jfrrPELKTz5WiKk73D1tPd0177wVdau9BDjEveZwuD6KheQ+4lC0PazymL4eF7293GCyvP6Crr1UBJQ9uk2tPH0+
JL3R+6y+mSmIPTwCU74uqPY9sWNZPtxLzT2jbIU8eNFQvvo2Rbx1FX69z8qTvgVHAj+9Nw2+tKuGPfkIE7/4nKC+fD5BvuSj+j1uhOA+U90gPdLGjT6Ozia+
5+rLPayB6jyVNXG+IVX2Pse7pr5N1As+fjuuPt/nP77wjjo++7brPXk7KT52i5m+RwBfPUoxUr5IdMg9hzSsvvSaN76iWbc8YYUfvXZ8HLxCIQS/dlNCvoRk
kL32Ch++yl0WvlU/zb7jE7s+Wo2ePoXRCD6Rdas+FdZOvqtix745Wwe8IbYevRR++70Ebh8+3e9aPbhi8LzIuV29p7EfvXKm/Txr5hC/ZLRNvsWZWT6MF/28
qeP/vg7QYj29j54+g/iuPEgLhb5Gq7c+DA/LvllDBT61ZTy+12xhPoZLlj4u76O9/AtMPucrgz3yEL+8VJIqPugAub6SINA+VyUvPoo3DT4X4o4+Lf5DPOdQ
vj4rC2m+Gu4Cvk8IKT8066M+SHCEvDcGej6Jqzq+C5CUvV1QO75bzdO7QPh/Pl+n9jyQc7u+pqRlPc1FoL5jZ0S+zJFePW0XWL4kyau+4/9hvY2t6T3JHJe+
u3tEPm1UCr51e9C6yvbbPU7YxT2p92e+Tpibvl9FBz17iRg+t5sOPfJjJr0lAAc+9gxAPuRuL7ylKfS9QaMFv8Wznz5hr8W+c0muvEw81T1UJ1i+rJEDvg1n
QL0Tyte9nK+kPncKXz4qxAY+DWy3vXm4jz0+Oym+KtgVPnoPvD1Lc4q+oJEKPbopU75ps+o+9RBJvlutpL5ochA+ZutAvU0zDT6oMwg+xyMvvh7m8z2OqMu8
2/uhPlfSm72MYYc+9Zz+PicYoTzHwZ8+ltTEPSgoZ76UJve+NtEcvTZQj7581oI8BfKwvi42Yz6lKUa+MFEbPpsntL3Q9rQ7jXGDPC38hr0AAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=
""").to_float32_array())
static var _layer_2 := _rows(17, Marshalls.base64_to_raw("""
cFygvS1rgbySWNY95DTNvZRugLyC3tK7aDusPMmf0byPFyy9SiUxu/uIjz3hF34+c8JaPitE6b3/Mtq9kZCfPSAxjD3BqVU8VWy2vYA5Tb1VRJm95pTTvKPp
1T0ZDo09jyxxvTuQpL0PaCM+v+gtvjYNVzwh9jQ9SHNovTbEgD3oM8C+cahavFUasD4NcAQ+pyZNPANocryqK9U8o2ArvsCiDr0MEXO9ofu/PRB8lT2bQ5Y9
Nu6VPX+iJ75BJru9oCCtPcq6JTxLB7C92cpMvnZQuDyhYgq9UgSCPGKwVD7OJE4+89FRvr9lgLwoY2c+JEoKPjYfOL1+D8u9TOvkPfase7yVTio9VqFBvSer
4LvY1Bc+U1K5O/DTVr5h2wE9OxGLvmWZu72kZJE+fof2PawvRT5FjOw9pUjSvrr7Cby8YkE8VsZ8PYNzhL3nxvC9u+xSPjns1Ly0kEq+5vAPPYMSQr4AsSW8
eFQmPioICb7FxTi9cU1XvKlvZj2PLia+2iBzPr/HU7677tm9DklfPiY2Qz7vdQe+Vam1vfP/bT2yHWo++PxlPcC/q74EHNO8HJTrPQU7FL394Me9wtFwvmcX
GT69Zk+9IicOvswiMz5Tgxc9RI4Gvp6evz1ppZI9qSCZOyu7nDyJVMq8tAzTvBE+Nb42Pvm8V2o9Pr3BSL3jlJO+UlEiPegzIz6ghMo9mPJjPSzji73QMmg8
wdukvdk8G75wTLa8+g0UPjRTrTxmkyY+KAwSvvlF5LwXHiu8seWHPqW+Lb3OW5a+r98ZPT496z0ZcUI8cwEZvugfpT3a0qu92DolvRl7/T26BW69qG1PvG9d
B70lyCU9EO5IvlOdQj0T3p87StNHveHNi72Ik7K9ZgQYPTxKTD3c/KE9GQMmvoo8p7zYNAI++3YXPqvw7TtS9fG90hHePacXR72rzri8PV3ePFRT6TvWAuG8
XOsxPZTaWr16xCY8TvwLPa4urz5+VeC9MXagvrpqe70HbCo+OZu3PJCKcr6O8461/DzDPbhoRLydyci9EzbePUvHUr0uQqo99tkfvZlynr5Vs6u9P7guPS2/
Dj2n97W9mB4KPuSWvr1TJW29W+3RPc5cET6syGO+W9oCPZA6Ob0ngqi8cXvGvW4M1D27Io++QfdDvdQU4LznPZo9dT2uvRibFL6IAzW+AF6TPiC1Ij0DecU9
ipyLPE6LAr45cMu999JDPuMlJj2M0Ha+eCmWPeTMQTtqj629E0+2PexKhb4qlBS+EnA+vAfLCD6px329R+gXPc17Ob0pnNg87OmNPlDpAD521i29U3KjvYkH
Qj6tup8+Ki3nvVI7gb45ybq8qkEavsIls73q7Es+XommPe+nibyWE32738SFPOpZ1L0AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAADJsc89AAAAAAAAAAAAAAAAznXUPAAAAAAAAAAAAAAAAPJff74AAAAAAAAAAAAAAADFxZu9AAAAAAAAAAAAAAAA6ItUPQAAAAAAAAAAAAAAALkC
ir0AAAAAAAAAAAAAAACz1is+AAAAAAAAAAAAAAAAXVOBvQAAAAAAAAAAAAAAALVIBb4AAAAAAAAAAAAAAAA3gCs+AAAAAAAAAAAAAAAAwwaVvQAAAAAAAAAA
AAAAAHFnvT0AAAAAAAAAAAAAAAB2Rko+AAAAAAAAAAAAAAAAwjFUvgAAAAAAAAAAAAAAAJxaaL4AAAAAAAAAAAAAAACCyOO9AAAAAAAAAAAAAAAA3DUcPAAA
AAAAAAAAAAAAAOXU/rwAAAAAAAAAAAAAAAD0kfi9AAAAAAAAAAAAAAAAN8ouPAAAAAAAAAAAAAAAADxl7z0AAAAAAAAAAAAAAABKv/C8AAAAAAAAAAAAAAAA
sLwJPgAAAAAAAAAAAAAAAPJjKD4AAAAAAAAAAAAAAADsvF++AAAAAAAAAAAAAAAAdaB3vQAAAAAAAAAAAAAAAAHO4jwAAAAAAAAAAAAAAABu5XM+AAAAAAAA
AAAAAAAACu8zvgAAAAAAAAAAAAAAALPAlL0AAAAAAAAAAAAAAACUY8Y8AAAAAAAAAAAAAAAAu65HPQAAAAAAAAAAAAAAAEJ1yL0AAAAAAAAAAAAAAABSGKo9
AAAAAAAAAAAAAAAAqimsvAAAAAAAAAAAAAAAAJoEVzwAAAAAAAAAAAAAAACL7BC9AAAAAAAAAAAAAAAAHaagvQAAAAAAAAAAAAAAAJpzcT0AAAAAAAAAAAAA
AAB8ykU+AAAAAAAAAAAAAAAAjr6IPQAAAAAAAAAAAAAAAJSjpL0AAAAAAAAAAAAAAADMLha+AAAAAAAAAAAAAAAAK7VCPQAAAAAAAAAAAAAAAM0l4jwAAAAA
AAAAAAAAAACW4xG9AAAAAAAAAAAAAAAAIruBPQAAAAAAAAAAAAAAAO9GlLkAAAAAAAAAAAAAAACylN+9AAAAAAAAAAAAAAAA75OdPgAAAAAAAAAAAAAAAOVQ
sT0AAAAAAAAAAAAAAABaAda9AAAAAAAAAAAAAAAAcFszPQAAAAAAAAAAAAAAANpPkD4AAAAAAAAAAAAAAAAGbaw9AAAAAAAAAAAAAAAAmespvQAAAAAAAAAA
AAAAAAO/xz0AAAAAAAAAAAAAAABYA5e9AAAAAAAAAAAAAAAALL6FPgAAAAAAAAAAAAAAAP+agj0AAAAAAAAAAAAAAABcXo++AAAAAAAAAAAAAAAA3MNFvgAA
AAAAAAAAAAAAAPqQuzwAAAAAAAAAAAAAAADQsqa9AAAAAAAAAAAAAAAA8VnUPQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAA==
""").to_float32_array())
static var _layer_3 := _rows(9, Marshalls.base64_to_raw("""
p6S4veyvGr7+6AY+IqXyvSzvFD0wk2c+Pu8fPTGvj74Du449RkI/PVlH/rs38VC+sjOQvdFhGj67JL08d6tvvgahj764JEI9svhJvq3n/Lu3BLG9Lbwyvn0n
xzwLofw+uigOPpDWGr0BDQ68rgekvo3gCr70hsg90DEQPmQeOzw7VQk7YtosverSgj0j0+u9PGmOvs+4yr5Gw3m+hZ43vz2OED9gHjw+INOPvhrZ6L2SzQm+
T3qhPt9GY75iu/e8RoBBPl8GPj5Y65W8qUl6PvGzur3inqa+uXwiPr8vB75P6EQ+M4LsvVXmYT429Go5lS+APt9hs73XFGo+z8tVPhEhjr7prAE+1QbuvR/L
Wr6Oq6G9o6YGvrxNgb0MeE4+x6aSPRfAqT0tLIG+ZaHLPYNCI7851jO+ikG4vIkZHD6VZWM+8ETyvUDK9T7T3pk9MEo8vAE4xb0F7Go+dY/WvLaLwz0hGby9
LDYRvhWI1b08no89wONOvmN6Jj4NJJK8domMPPpraD2hS0K9m+L7PZEzDj5kH42+MOOtvaFyJ70QUxg+vx67PI+XDr3e7SO9Hm7qux2u570H1Oy9fm+hvOjo
ND0vOFW9W2EkPjDssLzy0E+7o6uWvKkjHD2adte7bCCRPWgIRryVFz2+uG9FPdDNLL4xSLQ9J4tlPoBdj720k4A8GjABPqbjNb7TxcY9NBIavi/oDr7DLly6
VyDovU74IT6QJWK7TJ/LvVVnQzwAAAAAAAAAAAAAAAAAAAAAyG69vWPbcb0/0fK9Tx0uPJBP2TzvQVc9PgKIvgtb5z0zhHu+kGAIvqiHhbz0Czo+omRKPco2
/z1fwN49sV+GPU8W3by/rUO9tn0ovi8/xD3deC0+nV+GPPDYDL4HSwe+9y0Gvinuqz5zax6+TaR9PjdGjT2K/q08zwmDPuxcu72iW1s9uOgUvTA/bb50qoO+
orbqPr83+j5COPQ+EN+/vJgi/TwO92e9zyvlvvRfNb2suIE+A7Aevwygm75xxQS+z7LNPFmMDD4dcrw9rDSOvl92xr0n14E8pWpsvadBlr1aDCI/QmUxPh8b
xT4sslk+TO9DPsN0lb5jeik91juQvnqu5r2AbQG+ezOPPVUPnT2t4Uq+8tEzPSTXRj4tS7E9V8cwPaFJxb18xEq+5tq9Pg2TXj5t7oc9qOVGvkSKEb26kAW+
ZNe8PXOQP76nOyg+LkzqvWb4W70kIoM+kGxQPU8rpLxMsug9Ah81vqMhHL6qjym9PjSMPkU1bT2MHia+VPdgveZlFT6NZQa+JvuIvYnQWr0boma9buwJvajH
Aj62Qui9F/oUPuUB2D1tUEw9duQ/PStuTD503Xa9coj7vCWTB7x4ole7M75FPTJOej7ryRg+lnmVPktB1T0j/IK+ZLYRvneV4L3ES7M9FGmAPgQ57Tytb1e+
L+xpvbHbhz1dVtG96OqDvXAjDb7CHGW+j2UlvZVwizq2LLs9WFwhvoCHKz60oTE+rhwyPrvu2L0AAAAAAAAAAAAAAAAAAAAAXjsMPqio1r0ab4m9/FmFPZtY
a70N0he+C5CVvSHj2D02yBI+X4o3Plfulz5+YWK9eW4hvQSWrj0OCVo+rZGePPShnr5hQp29pT9MPgQWgj3QKgI9q6IcvEJOMj10HAA+yEOOPIHESj6gtyS+
LFRiPDAGkr6Yxhw+Mx2LvarAYz0hawE+bwAGPg3QDj6YvRI9UZygvajTCL7EK5U9mqQLP+q0jj3zHu69Tp26PZzlLz7kFag+jfu2vlcYHT2jHqo81aCHvvIG
7Tz8od69bckvvXTlwj6FN8K9fh3YvVxBSr7BMhc/lNSovhJDpT5xzOK+pNhjPhs6KD49Odu+FzHvO5wCfDu5S4s+ZfsOvudN/z4o6MA8qDWRves3Lz6u0te8
Jj9RPptaiT4qNva8ZYF0PtKcmb62QRU+UNDlPVkBMz5uoz49C5CDPOWIOr6Sv5k9k4ANvrv6Zr5lTBG+p6rJvU2KojwHIIE8YhImPgycFz0CMs08qtC3vcb1
kb5tpKq981ViPqTsFjsrJ1w9/EmkPciD8DxAjWK9VgS6vjLkaD1wDzK9NOE+PUJ7krze7Z89VY0jPuQU8DurSGW+A+XBvT4M670N5/A7WuAXPtMgQr4jX4y9
jEGDvUZqub14NI0+gv2xPjEEHL483no+5iJYPfDDSb3h/oM+KJU7PaXl2r3jclY9+M3HvlDdIT7uQZw9H/2Su6B8Ej7Hhby87+2ovV5kG71M3h09EEblvBaD
ij4AAAAAAAAAAAAAAAAAAAAA4iVCPV12gb3arLQ9Tx7oPSX44r2WFTW9aFk3vT+6N767/q49Ca/TvfQoCL38bSg9qASsPHMpuz2+RBg9J4mPvbOQkbztshs+
rF5VvAGA2T1kRQq+xhUMPijpDj38QRE+4vYnvil52r3qM/68U5YhvOJiNj6jf24+slBoPXCJhT75D6Y9VlM0vi2scD5nN+89mtUQvh26vz575cC+CvERPi24
mTy5LBK/PQJcvbamwL7+D109lBU2vbZBaj7rJH89SGYxPhY/QD1e7le+7gXhuxK1Pr5o6i++Z8HaPYA7CD3o21++LLQMvty4wD7hDc0+wfZPvrxS8r3/5sK7
8XUCPyDGgz1gt7w94L9Xvp6rkb7JGuQ+e4mkPZ3suD3/vse9Fi5SvuNoCD7fQEi+i6RSvuvlLr7HF8i9AcIBPz22ab0ksUG+zUWovhLII77mnXk852TBOSwg
l740BiS+i9y2vYJ+/j1+9ga+EBIEvjSSezsRzoS+gcoGPUOmAD7uaQ8+MZ23PR9xtj6/BaA+euD7PbJ3a7z2TOi7KyccvtPQP76ZD5y8xMgevpf2gL7uowI9
wDeZPnS4gT5TqCQ+mnOQPJS5bD6N+uu9MecRvkpPJb1JV8G+WRYCPUKqpD336p48/XGfvehsib5vVAk+cFgevcEUlL0VAtu9GWYmvfj3fb43cZu7n6CeOh0e
DrtFkiI+bq6TvVrKZD1H1Dc8Yy+APH764r24PA49KuOoPV+8Gj4AAAAAAAAAAAAAAAAAAAAA8P/VPNAg9z1rxWe9zyQKPbYXJr3brOk9wB0Bvgvb1D28l6m9
n5gHvmHzW77Su4M9DNL+vYq3lz43Zdy9DHjVPRxLlzwheFg9EsqEvEeTBr73pEQ+eG1xvSxRNr7OQ9U8HxW+PZE9Yj5hzUy9OzSivUVcnTx+nGc+hcV/vQQL
Rb4WM229dn1WvuiDhT4VjpC9/IQOP8nF7b6lxFC+wHfNPq8zSz42/+S88SowPpjwJj4CstW+72P4vGQZj74HaqE9opUOPUG/1r606pM+cHOMPbaoE74pJ/8+
xzrcOnxNCr7KCHY9OWsDP67/5b4pFNS+bXQqPOTyMb7vKqw9EFQAPWEaxz6YyM++7+Ewvptg070Bmlm7zfBVPnO6EL7gTXa+p7gAPU4erL2RTjg+7nEIPxTF
Fr1cglU+OEn7vXRDMD1yV1g+Blduvax9x75qdpE+Q9WovZUWXb7SMvk9qL3APlRD2bw/7yo+brO6vTeARj7iZS4+0+Alvh7tS75BtsE9zFiMu4R3ZDqNZwG+
j5WjPdBVuT0mcDg+d3/FvHFvhDtjTBm+FVagvoPZnr17CyK+knwjPCXuNj1tAD0+obkMvXx9WD2cl6I9q9unPLS5H77YAZI9l7wsPhKKpT3xyKM9Ls8FPkUk
E77HxIO9KwwGvapAWT2mVLE9VpuPvVFYC75NxHM9ON48vPhtmL4b+M86c20xPKlMT71M/Lm+gBadvky0NT400we9OD8cvXJQ4zwAAAAAAAAAAAAAAAAAAAAA
q8caPrXipD3+b0I9mlZ5Psx/3rww+ww+bmdNvk9oqb0kLAk+YQsaPTDYr7s7mpM+L5JevrD4ez3VW1Y9nMXzPD+S1j3pQXQ+EhSVPf0war6I3a49qBJRvksY
sj3cqAO+Wti1voT5nT6pZ8e9A7lePhO7OzyynRE+XvniPW4Qbb1bqYa+M+aSvjJJxT2Lppu++fzAPtSq7725TYk8qkmyvvjaXr7ja9O+K/o1v1Ehgb5xl5u+
9Y1RPqkj5LsmOCM+dZsbPnVbJ7/mwlQ8JcBFPeVs6r0ACbU+490cvT6g5D0X4dk+YN6uvc1Qjb7rmKA9hCjsPcoH2T4ZF3O+/E+cuZYmQj51OzY+SeXKPdVq
Bb4PbtM99WihvZuo0b7bN7e8EBB7vtpzAj6K5Uq+oVxGvbXnlD4KTNW9O8FqvTH4bz2Wsjs+/zG2PKYr6L35FpQ9odPVPatCVz2aDJm9HdoQvvOvoTzxRQq8
p2q4Ps8NDz7nj4i+groIPgnxxD3oMQW9E6sRPmMUwj2hQVQ+B7WGPoushL3l7Jw9/Sf7PA+EgDzvjYe9rLnqvZhFHL0Pn4m9Em1BvmLH2T292Mq+BxfmPQhn
Fr4L2wE9v5RPPJankb0P9C2+wnFsve5ZID3kZPw9qEA2vp/Vsrzkggo+rTwhvLEUob3gqJk9yTaCvqtMn71iNCA++lYNvMYaWbyGLEw+e5ZovAe69L24vla+
t0VjOzbwvD2SvGy+DU8/PsGhBTwAAAAAAAAAAAAAAAAAAAAAod1KPXuOeTtUW9K9FGKMvSD37bvRvU0++0GaPeFhxbwf1Wc7xmCbvYhpID6E44q91s+9u5OQ
n75JJvi8zmP6u87iEr4v0lk+5vnWvSjWj70pc1K9mpUrPt348j1ItVs9fihpvnSxgz1fdIk+kIciPt/slr4IoCQ9cJdVPLcj0b7cIei9siWOvuV4W76vGb29
SWUHP0CMvLtimPK+oaCxPn1Ykz3L4wI/UzdovTmA9j3KlKW+NNW/Pb7kgj49B6y9cqUmPojvor535g+/dOWJPUmVDj44nxE+msgJPxdQqD3lK/G9oZ7BPpBn
h70O8oo+S3LNPlUlHLwqaxc9PclZvZG9g7zeim6+Vf5UPYiBmL00Mx0+UxsvPsPkpjzq6JU9A48YvtRGEr4U9607bFy0vS1OwT4HiXI+GC6suifhkz5juU6+
tWCVPg4xxTzHhPe9h40wvuXdJDyLp5I9mAt4vi/H5r29wgE+yDMJvaQVXTu3nM49M+S9PDoNPj32Dhu+j/jSvL0tqT0g9Ko8ZVMDPs2eRDxA8D48mi4Nvs6M
L72N5Lq8BJlvve7I7zxsDjs+G6I9PTrut716Wum9EB83vuOePz3htIC9jFCOO1Un4D3e6hs8vdwOPeeL2b1wMdy9zmYBPhAhTT74RAA9RtTTvprRqT37ygs+
MtX7PHJwnL5XmJO9R0kgvhqr4r2gJr098kuxvtTCxzzkKUo9HNJBvKFzUj5A9QU+Fd2PvqmB3j0AAAAAAAAAAAAAAAAAAAAAPiuHPfN8jb6LWm2++d6GvX3H
Sj503c49kh+BPUt0or0Z3aM9igylPUJIRD7JW/o9SfItPS7Dr70IqjG9aNRuPuMZgj7jgSC+RKUyvoQ4nr0nk6Y++s+MvsmpFb5YcDu9HOFgvu6yiD6J+wQ/
wi5MPTU3xL3A99c+CKgpvjLJ0b2d8Jc8OSaAPkmsyr1lxlW+JZsbPvbYgL3+wgG+JoMWPuvc2742Owe/w/FrPvcZEb4ypgy+1CcLv1n0Yr6FCji/PvHwvEmF
YT3zsk09ttbqO2rQ2b1eQ9e+sMM+vlG9Ar6JzJI+ozlDvvThqL5K0d68u9ZJvtATJ778gXE+8vrAvaGkJL4Qza+9Lc3Cvud4ib7d5AK+JduBu/cVNj46BCO+
S/4hPifglzwfhgu+Kj8nPjBeuL2sCZS9183fvXhOEj7TeBY98rGEvhl3jj5Sewa+cbGIPuR0Xr4dCIY+o0oevvaJob2FEgY+XhEDviZWMD44n/49ii2DPcZj
FT696VC+sYCXPnW//b4E0gE9TThYvmm20T2fs3i9vHADPvC5u726WYi+dEjhvag3vb6f8s++1tZWPoillj24afm8QMHGvTf/PL2FNDE+GQSgvgOHGr5Q3Io+
lqicvo0Pt76deSI9bQTJPSRuYbx4Og8+CHEkPg6F0b0e4zq+x+evPqEQ7jwvUUW8LLotPsRJgL7X5EQ7EAQQvfSWsz03JXQ+0NuhvbBgFDwhDHg92cAJPmol
D70AAAAAAAAAAAAAAAAAAAAAGGeAvXKoiL4CAm4877dbPnadMb7uj4w83tPtPAjuTL4fyCI9IPN7Pj7rBr7uEDc8QkD/O46b770eBUE96DzJvdLWXL7ta3+9
fobWPTpNhDuXCqe9ecyvvZWmKT7trXu8SZWdvR2vLz47W2O8i7lPPmHSAr6Lypw99TqavjnRlr3I7Pk95GfouxMFQb3sY6C8J8tOPtKEQD5/GJG+wuHyPvWj
MbwIzi+/bvYlv+VhfT5bWPu+a4f2ve94Kr66CzW+/nCrvUq9rT1fqTS+qW3GPeA/Kr5WohA+C+RnPt+8sz0FBRC+0U1Fvqm5gT7Lc4U9xQFaPSQpx72YgC6+
3a7CPbDEjD0tJBS+4ikGv3ohsz2L1BO+97lxO/08nj5BCOi8y7HVvdleBD6Xpsq9z2LFPcS+Qr5HcLu7ElPkvdI7Aj8VPms+zYs7vo7XQL740cm9ohfVvZj9
yz2zgcK+v7opvux6X74D/xS9yXWmPb/g1j2f6ik9FUhrvqnHJb66x9m+949OPgj9VL4XlCm+YqsdPhVvPr2iot887hBfvS2frr0qAYw+6WcfPl5fyjyjCk2+
k4tfvhFp3704JJ082sImvvPRRT766849RlU7PkAHEz1bLac9lj1jPsfGTT3MhaE9luecPWhdNb7jVQC+VhG4PS69+D3ln4I7fUCqPuUDZj5lF7Y9J0D6vEjp
+b3Gu9m93IyPvgETtDySsiE+cp+iPsX+hz17gtg80thrPj+4GD4AAAAAAAAAAAAAAAAAAAAASm0evbfVHr5zL/a7K+B4OgdM0b0o74i9k0SMPT2aFr6IPw0+
ilonvan9b745HKO9Zc+PvTMpqb6hiaQ9Qq0qPesiX77Enri+/hCNvLWOirtX4Qi+gk7EPUuYUz5xVH4+DtguvswC2b1p4Tc+O2EOu4MGG76WP1m9dUErvSrH
Sz508CI+TviQvlse9b1dpuM9NtuBPTDjK75i9jm/ojSVvsha8D4SE5g9aHYpv+QjTD/lVWE9ukHUO7ipbTyC10++V52BvjFwE74X+SS+rNkPvvhRW7wt0CM+
hkkLPhhnLL5SiY8+ESnHvnzXgj5qLXc9JBAIPvKd5b7rbHg/MUs9vwQNdL5Wag28T11FvRQbbD2hvww+EsKCvl3GLD6fJKU8Ndzrva2jmj1dJHW9XS8yPg+C
HD5LLjk+j0WEvN9DAz30q1c+xeAiPlw5Yb6fNja+ttmxvZARFr6SFpU8tLwePYqumL0g0Yw+ktpLPcPkYT2uyzO9bxBjvRi+T71GCpG92HoIvPmljL1AJPM8
hztJPXzjhj7TG4s9ES7SPIo8qj1R+/a869sDvsGJVT33f0w9BguNPWXmTj2m1jC9scfKPLdJBr1uB4s9I4M1veTakrzAmDI+t0SGvXvG1L2SRmC9+3IfPhS3
Bb6QYKS9f/3jvRC+Yb6PxSI+qENqvYLlMr3R/xK8C9jCvf33jj1/LJY9cB2hvRSIWT5pnrM9bSiPPOZzvz1yx549XbKCPaSxJT0AAAAAAAAAAAAAAAAAAAAA
YtsnPTRbfT0CdXW7p3yYPu0Z+D0DOjY9bkbzvXt5bz1Nsq69aDtlPKlK8r2nbGm+dwffPIBbor3+j8O9HxoFPjRfFD3CA1I+20r2PM1VKr5nWAa+8t4WPrRO
ML1CHo+9Yk1tPfGJwL1WGw++hBKzPh4flb2OXr69iHqVPQd1eL5Jjl68e5nuvFLDhD4kDp2+K5UFvv65Kj/42OY+BF4fPZTUDzxzPK4+5l9GvZS7YD6WLC6/
vBnOvl9P7ryW5Lm9O0gevl5Dqz5r1p89lCeUvaFOdz1X/fw72leVu0RWez5WQ9O+T1UtPpG4lD4o+oW+3v63PoUler2HbvU9Hqu/vleV47wo+sq8Ccz2vk2b
Uj3OK9k9VvKlvQdRBL6UGGm+q+E8PkTFD75z3d89Qj03PgkoSj1VGoe9g9/2Ptu5KjyE4zk+zF+oPLuFcz5Z2Sw9TmskvaJljz5LcbK9XQ50vPutoryE+Mu9
vx3ZvZ/uC76WRz++WoTuvWrKjL1J7Ac+xIYzvkieDL4DQ/E9BpgRvdXzw71r+6u93uhXPlp5d72AftW9+/iDvtkhRz6/4cI9iA/OPXUnZj50e/89D56rPYXL
OrzvEw8+uExsPvNn8D1y65C8kY+XPehGor1ujV+8wqZIPiB9+r36k8k9tQFYPiN7Kb6qsd86W59sPTKVR70ZtaI9ojVhPt9YMrxgm908+9kwPlBSPzqy8QM9
l8OZvT4FiT3g5bA+7imKPoE1f74AAAAAAAAAAAAAAAAAAAAAlKKwvAIX6z20cbI9BG6OvRZa07sQVrQ995QyPhbTXTxkRUS+gCgMvv3jQL4jM0U9R5JLPP2Q
Q71+D0w+YJZuvlHaAD3KctW9yEVmvfaNQD54ODq92rcfPaw0VD5KoJI9uEtMvvjLwz0oj/6+xWcAPvaNcj6u4by+OJ+tvc0ljbzQgGi9nyydPqT1Wjxz6bK9
+wrxPuLLkj7tana+XD98vkSz3L0IyuS7bLCIPTb6A77bOcS+wU2iPDYLFL2ZEfS9kwuIPiNvkjwpRqs9MfUbvhfH2z2FowO/iqYhvivMzz5DKCk82X/yvbtW
Qr6QdYU+TT0rPhWETz21IjY+9HmIvr+RFb7cn9e9jpdHPXNV4L3t1Cs9cE//uizshr0U4NA8sBgaPiKJDr3HP829pQWFvmfSIr46Zke+4UWmPfLDlDxj2D2+
yqlrvqgjnT6mPyg9bvGiPTr07j6yDbS+k1vcPdyRIz60QlW++49VPo0XEz6TCQA+2so+Pr5XGb1qENY8kcWbPpX1ZL7qCgG+9w1gvtg3fzx7zaq9hEQfPvXJ
LD5CMyI8Joc1PFAexD1oJ1w+UQJ/vjtYiL43Ajk+JNjzve34dL7RW2Q+8idCvhVtzD0BLGq9ws/HO5pjmb6bF1q+vaufu6tEab5f6eU9yeJAPoqJij5lje69
goARvj5bA74iyTw8KUHNvWykEb5BFj8+ZaijPVBS2zscQPw8qf4yPZueRT6iu50+2UKivPzoK70AAAAAAAAAAAAAAAAAAAAAi0CDvhkvCT3aYoA+1iqzveOX
ej0KNKY9ejeRPU/meTxGika+k6vFPXYjIz7gP0g9jN6kPZf0rb2gXyC++NcsvQR4h72n4wU9aBwOPtie2D09DAC+Fe/8PfpbI70BqcK7H2QaPaeYFb03VUY+
tv5Fu6hQkD00sY0+WTN1vTphcr3K6VA+gAcvPVAfvD647Pc8fYDWve/+Cj/6Bbi+3uPPvu+G6764gOM9hX3tvD36BT+e6VW9DgPSvv8l8L2VRZQ89hRNvp3N
bb2rr948nF/PPfkFZz3njZg6nUcqPrR5Qb7gzP29JC+bPWrthr2Ceoe9E9cIv7sBcD2QmOY9oy0Ou+RZVj1ag5S+Sk+bPo+EN771ymm9K3jTvDsHq75+SWS+
dwyTPRS+CDzrpyA+hfQ6vP3HJz4DdQS9+k+HvNPwwr0qn+y8Ln/BvRPiLb7t4iu+p2sZPBHwKL6Mw4I9DwRbvjKQ7L1a17I9l82JvsYODj7iETQ9e3I6vilk
Kj62gTg+J7LWPY57dj4L8ju+SsHSPP86t75UzUu+CKc8vMClMb6Xm569bYYvPkmp7j0WnT69kPYmvf6anD0pwJO+/GJZvq0Fcr7Gmrs7JkW4PBp1RT6vRgC+
piqXvtwdpb2ddZy9SZ1xveiULDwym3A7CWxRvgiUOb3IHSE7Lj8hPoy5hjxYNvy9PZc9vrtkA7z+scE8UAC6PTAB6L3NjS68X5UsPfTp/j3BXng84wKlPE0x
CT4AAAAAAAAAAAAAAAAAAAAAjlODvYmsLLoMoPK93qk1vkoXvT0iyhS+4l+3PZbL/T5UH789H4Q2PER10L1Vtwq++jFQPO5fvz6wFVw9Jckbvg5w0T3PQ2s+
X5DSO0xmjr2Qnzc90MiJvrGiir3CsSm9R27tvaQ+0z2w0Jy9RvhevkABt73W3KQ8C60YvhNk+bw3MbA+OpVavoMs5r3S1So8xfNPvrCTLL635fY9txqlPopA
wL2fl5W+ja4iv26rjT5932s9gWGDvg6VFj5dW1C+/j1YPG2YIT5UAls+weOJPUOxND6YaIK+FnYFPkY4uTyrSCe+1+kTPmsvXz4NkuW9BRqNPnmbZj5uM9o+
lJqoPinLlj58dxU+86mDPdLf8LyNDzw9RJSNvItWj74/KCo+9bEAPRk7Uz4WmhS9iXOoPAoKFb4q3ww+tYUXPeSNNj7oGos+7RqSPsKVlj4M+kI+YUQmvqO1
rz2iJIw9aIqUvvmIJD7+FqU8++XYvbgg+73yd2q9Xw9qPoxOlr7QMTQ9Plkmvhu5RjsDHRu9cQAoPcqdK73W1lo93IlhPmEqYz6UJri+RzxhPXHRqr2PR1q9
x3bvvVMe0L1tK5c9Yc59voGfnz6P6au9bY7sPYEEmTzaMUU8XeLPO94YN76eftg9+iNMvgCXXL15jqo+hTxQPlNzl73y//C9szvFvPEz3L0gIc28HH+LveLq
WzwEJjw+PuVwvo4vnj0MA1292+OkPd2yMDzR/FC+7Sn1vXRrsD0AAAAAAAAAAAAAAAAAAAAA5MFhvVpR4rz/XK+8+JNuPuTuWb0gOXo+owsTPWVv6L1MPQ8+
q9YIP397Ibxt/8Q9QrUpvkR8Hr1wKbk9qL3nPWNyDT139g48ctsJvjlZ1j0irVw93t8vvohjFz50GVQ+rwWRPNQcjjyTTkK+LY0wvgqRQz3a8OW9AlbLPOn+
XL1nTk++v4PmPZi2Lb7HLmY+K7qDPcgqL76vTDY8Qx2xukVn1r4hYxO+iJNPP7tiMD30Ph++RtZ2Pc3Zgr5YLiW/zshbPoCuWz42Gwy+iPpnvqjLT77y8pa8
jF0MPuRzjD4nBI0+uVSJvWy1Zj5IS7U+4uuevkvKy7xYb5275N6+vW4Mp70o9yq+0BCePXss175jWmQ9/YIdvuSVCj5avY0+YvKFPIqGDL51QYa+FAMBvlCB
zz3KyEG+aTlLPZ/yc766nUO+0X+yPG5w6b3PlxE+yAJ+vbGZqTwVmDK+1lMePhF4y70adZu7VyPwPSU+172atO898jQgveZtzz1Hp0K9Fr5mPhHI77wwqw++
WhDfva5gmj2i3p69ArwmPuBU1D2XZoO+yxEDPD4I+D1aN/w92L7aPb//CL6GTYo9DgTzvc8LlL3Mjqe8g4/GPXDltr1N+Si+7q4LPbcrq71kVp++nZ/vvULO
wD5N4eA82ocOu0+udj5vI8e+vSi1PXKvEr4lqvM81vbHvnLH273Z11K9gwpjvn1DBz7ncSm86Do5PhE2aT21si490G6DPcoEjD0AAAAAAAAAAAAAAAAAAAAA
0L8tvZ/XLDwinzM8ZWU+PYojTT4lRgy+C/01vnSqgr6pAOu9tdaqvUthPr6C3B6+mjR/vkStIL7ycBK+V9JHPpxMIj3gH+i8v81DPnqMNLxv8MA+thDWvelc
LL7PkhE+hAvwvd1bVr1ePOQ9Viw4vpZadD1hVwa+810LPogHKT6tWnk+LDnnPQKRcL7tfpG9XVIXv1QHh75kjUm+rZEBPzXsADxfihE/P1EYPnp5g73n6NG+
a1Alvp1yMr3OHTq8ShWFPlI4eb5Is8Y9Y0QeP7Kz3LxmeBy8kIzMvVww/T2ZTeS8MJsTviCqt734EMu9/jkxvu7y075dDr4+5u/tvhJeNj6iLZA9QDEFPnFO
Tz6XVFK9ghyLvdFzxT3xAWa+S9tSvTO/7z2EB5q9Ulhuvdj5ZLtFcBC+tOgpvvyU4zydEfa9QLeWveUjCL64I9U8/rqMPFZuOz58YOS71SPfvZEBhL4ePTa+
D0bXvAfHcr5ppTi9R1/vPEKuqT2XCtg8eMKWPoyaWj6jbH29otaOvOqyQT5V0Kk+T3shv7W1Sr5QKck9GDYRvjXBTT5a+V++M3hXPoiedbzTOfm8M2WkvW+C
kL1d2Ia92F5FPs5njrz+nyw9qFNIPGZCNj2AlUa9NZeDPQquFj3SVw+9qrOvPWqYHD4XWBm+zZjEvauv6L3unPw7zhCjPInRar5Hpzo+G9l7PEfNGj60Naa9
TBxIPF1aRr65apg96TgHvTNmBz4AAAAAAAAAAAAAAAAAAAAA
""").to_float32_array())
static var _layer_4 := _rows(17, Marshalls.base64_to_raw("""
GXW0PdRnFj5jOxq/DhrpveE4hDxZG5e+oLKVvskl0r3Gorg9osexvsjrcL5Bs0c+WSCVPipBHT1jKI8+vCI/vsFcdr0+GYY+26fSPKxRVL5S2Za9qsavvpf8
k76AFqI78c0BvhxUVL7Frmi8vpJsPtepur5Fp949YqLIPSVmqL3tmIg9Tv8OvSjVc76dpgC/jEw5vus4JD0CiWk+5slKvtXG072sSJs+kj/qvWBJXT7YJZW+
VbKGPgTq4jwWf7C+qyBPvljL5z3gupm9xX9Evac+bT50zqI+zoesPly+dz5+MWS93pGfPilrM74OhBG+OG1IvnV/vT2etHw9JFp4vYzuwT6rQmQ8mh8nPvuw
67zml/a9vVS/vlEVEL4gA2C+t++OPmsLW77sE7k8rSHNvkhejr6oAdM98pOKPgf04L1QelC+wKpivTAIDb1Yu3O+LdiGPOpLybz4ZPy94HuIvr4YOL5lqIU8
2E1NPefgzzvQwzK+vY/WPCbtYr3NWhM+vv3MPfSACz6hIsE+E1Z1vsSinb5hqnc+wtFwvqJdK74bSIm+/SAEvovKGb4it8w8516aPQ7CZD43WmA9s1ndvVT2
j74wIyc9qZkZviYGr73C0QC8bomTvYfkjD1qXIQ+YIL0PHcwn71ANtK+uTEEvkAOOr4cv/a9XYSDvaJMrr0+n1M+qyPGvgbWBD5jHlo+j+++vcVulz3VXfg9
m65IPhEMzj24kkC+ffIdvj4xI7z4oH4+vw7kPrp/bD7OgSI65RVOvbzRp749eq28snDjvoj+UbwIA7I+qAdrvSFcDb6cw/S988UTv6Obcz5MVIK+HDO0PoyY
1r4L5NO+znqSvUX2pjyunP+9VNlSPuNE9TzdYCQ9Hl9qvntURb5Bi088jLXePfOENj5dKpQ8fHbQvhcsqbxw/RA+4+Rqvd8XUz7Hmxg9v0GRPqCFUz3voWW+
7nn0PXDYj73oT8S9yGimvSIvsz0/Xi4+KPdyvl2mxb3K7A6+koKYvrPVFT6Y4569W0JWvbRcPT52LZm+XCLnPjxOjD6Nr1y+o0GIPfJS572Cjc29Yt6LvohO
mjwXcq69yJJJvuqonL78q2K+GOCPvqVaGL0jh2Y+ZwsQPQ8Pqj34CYW9qMJBPh57br2W9Xk9Gg6CO4ifBr5foIe9wtCvO8DbQD4qejs9xUF9vcQQV74AZ1k9
QbtePEU6hbxqw90+I8YwvtRFa74OFUu+tJGAPrnkxr5rwa29nVy2vnDlR7569AU+2piGvi8tjb7LuKS9Fp+YPQk8cLyRhh6/eipZPYP007xaMB68gA6ZvrlN
qb5U7au9+WRMvrjIZD4TWa+9KkhqPglGYT4pAVS+MWufvb6wuL3gk0E+2FUXPfszZT0AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAABGI+u8rWVqPhcp8T3Sb5k94CeZvhWnyL5EVww6rHQdvRXLmL7XhKM92X7CPqrHPT1918g8ZZqAvZqKGD6ES4W8EnF0PKeuybv4Gag+OZYGPlZ0
wr0FN9c8qIwHPg8NFL4ZXf4+0aYSvbcqKj6ZTXU+60SXvXP1+L0HmxW++TJkvkuxND0ECj8+E+Q4PqgsFL4UB4k8dNezvYCZE72blVo9PNQcPoeHJr7eBiu+
DdXUvgGiFz3tWaC+MFyQvtCOED6VNiw9YUbSvuMyij1vDkw+5AGSPvMCgj77W9W9AOlWPRoroTyr01g+gy/EPU2AYTyJYIu9Tc0/PbXAiD6OWaU+Ex0CPpuY
Pz5uvTi9doofPQxenL4M7IQ+t5UFPuMIa75qNoi+CvJcvHg/Q77jyps9bYEQPsDLFz5iAAy+pPJ9PtH3hbsRgkg92jP6vQTjkz4Dsic+63tXPk2kZDxrpNO+
S4YpPiNxqD0/Rbg8mcaPvuVd1L2Fcye+KhqauyB5fjzn212+/CX6vKDslT0PeaI+GvagPveNML5eIE0+qGEdvzuJCL5KR8i6y2dhviqoQD1OJbU+JLD3vpqM
0D26mmG8J6jOPFBXMr5DwFs9dJXMPQ98Xb0JxTm93be6PLONXT53w6W8DJzIvU5h2T6x86i8PJH9vug8tD26pEK9eQGpPdJbAL7n8jI+CXibvqns1z0zq7c9
wdz2vWpHvT7D26q6a3L4PMYExb3XZco9+08bPvdCUz45GtS94zs+vl/27b0r2qI8mkgfvrydnzxzv4++qLSivdfoDL64RwK/N0O5vuJcmz1td+O9eRKtvcBI
+j0CoHK+rBw3vohFC78Ayui+XA16vohglz3T7Ti96jpzve/PAr5ZhbO+SzDMu3Q7xL0rvmE+bVNLPnpcKbsYoIk+kZUjvhlB1b4Cl6i+ngegPY0DVTzd+oe9
0uw4Pmek7z5/sYm9X1dyvtlLjzw6lqi8LfR4vZ2r4DzSS5o+9XsPvoJbAr4BOiu+Ax7jPUnWBL5w61c9vHswPM8Y1zyocWm+YYqrvkeyQb5ccMS9K7JgPkST
yj5ynYa9rWsYvlb0iLzH46a+8lGEvh3kq7yKfB6+trycPc1NlDwQC8S9+UUAPjofIj5Ools7w+RMvuhGcr02WqK9TRK2PtYPIrxx3NQ+zh+Bvn18Fb4VHBo+
R9bHPuHwCD5tGdi8A+irPh+Fnr0BZ6Y9S2fDvdoEz72rZEQ+KTUYPpEqJT6Zmra+Q1jTvtBWy77yEFy9pKkiPFgeib71E5a+DMazveAkZb3XMtG9foCJPmNW
gL2LO2W+as5Avhwnyr7SI409A1AlvSEHtDwe87s+x2U3vhrS2b1lXMG910hQPq29xr1wGEI+mftevgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAUUlb3LQi685MiOPlPZdb7CgwG+RrXKvrXKqL4PUdK99qyjvZsQXj4Kemq+AuiBPTuPOT456II8fDY6PuowNT485iq9bsgZvgho
ID4h20a90b+ZPoyiSDyN5hq8o647vnspcD0iyC69FoA6PkR7Qz4ruca9lJZNvRbPxr1Cr8U9uXa9PccLjD7M0RQ99FajvZZwM7w6xZe9T2E3viNrcb4r2by8
/nGZPPuzCD7bIxa97/4RPtmobztoZZU90w/IvlDM2b3CzNK+/vNNvrqcTD1JoBw++ne4vgYxrL1qoo09JKmmPfMhNz7ry7a+GbWBPXQmeD5vOwe+uT4VPngV
tD6SV/09UgaBPPb0G73utsK+TgFAPnO0u72mU18+xYtQPbc/HT7dj6Y+StecvVyAtL4X1HQ+3fdfvmSNPb1yXwC+7gGfPdP1mrxvgyU+Pl8mPrV9sDwhQ26+
nWj8vk8cPT4hv0K9EUnlvszBLD7wCRK+tvWAvX15Iz4+9dk+4yYDvpKstr6a21K8heMxPgxryD6UD5M9OFXMPYp4vD4Mkh6+9uvzvA8bZ77dFAg+1FbevaOx
hb4kJrw+PnAIvZizK74iDxw8jJuJvbELLr7ScgC+/J8oPnpqkL6JPhQ+gZ2UPWjw270Qw0g+EWnHvbN8rb4UNiU+wtmOPk7Gyj32Gzq+1HuhvolqIr3fqCW+
rNVzPV21MT6Wpv2+KJcyvium1b21qG6+EsTLPsThkT6WdxA+Co6TPbMAjziCYRS+e4VMPpQRCT5sTnU+dAFFPiM9ED12gCY9Smkevn+mTT7/wPq9RT/8PX6X
ozw7/mw9fQIbPioQBbx7xmG/cMKivQTNrr79AiE+ujU4vV5WS76D9mO+YmCXPkEmPT6Amiy9kaGKPqlgWTy92IU93arIPo28ZD38EGk+tdSAvfCl2rxhoOE9
HRXsPv1cJr2iRIi9Vw4CPkljjD4XrhO+wkw+vjC1j73BKKs9Y+e6vfAdF70FOLm+A/aRvgs3Cbzi5UE9638Gv9vspz4qeJS9BaRFPuMQ2D3gVy89hVvFPZAu
sb34LqW8YN9pPu8STb7Zj4y+i+S+vUAv5T1RD4S9zrM8vtt0Ij1jpw8+uI45vdHQgD0FZaq+OGWPPQ/NDL6+NzG+kU6AvV1g8b3iGMo9nhWcvj5o7L2QtZU8
rjD1PSsXjj75no883HA1vhLYg72rq5w9J80NvnrQE75Oq789UMS/vbR0lL57KG2+O99hPlxFtTqbl5C9xDq5PdYJ5LzgIxO+QRkUvgXAzb0L33W+goFtvSi6
cb4+F+E9RFUZvmzxvLx8vP29CI5yPqobF75kVi8+L9FzvrOqLz2krKK+ISqoPkpHwL4Jh3k+qQu1PcgbXj6zAaK9AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAL9iFvmVxDb2/Yno+LKYOvmd7bT1iuTm+rZPCPbzIdj5Jj72+ObwHvkctkj5DSYE++F2vvgKLbb4a2tk9HruqPf7O
rb68hDA+m22vPopQlr7pPBA+mIr9Pa8HIz3bDOs9ve/LvlkwcD5hqVk+r6UFPqaCQz4XkAM+nuM6PuoKn73PbVS+QWAxPeZsDb6q/BU+22JRvWPyAL/rY5E9
2SqlPuPEd71QHSw96LIOPhebnT3T9rE9YWqAvjeOAb7F2ug9wdeXvKUT7j33KJO+AdMivnxOBj43bcw9Q3a6PWq6rT1youq9x46TPbqIJT5FrPi9tsCSvrQD
sz47RWq9CBw2PimUpLuQqou9iZaevW8g371iRR++7VsAPojwhr05NqO+taFzvn9LmL5/rLM9W6sivoYgYD6DPoK+x6o2u+kVjD6zxgm+ddX/PUy1xz6gZoS+
S4LCvtlHy7wFeC0+UCEcPvPRZr3nhoA76vImvkWdzLtt44W+i2aJvXWGRr6OyjW99nwMPk+2i71usRO+VE17PvKWBr3qLWm+wqgQPmZpDLxGlaW8e/Kyvrjk
g73zHfQ9s66ZvTVAtDybI8A+0JfrvUUsRr5RIXC+A3q0PiZXIz4SOfq+b0msvnq8vr7cdrG+wdXnPRJhdL7qMg89X0G+vWwrSL3fsqA+fcRNvhw2YD6fWj6+
Ww4ivYlCUz5fxhi+OdxfvjB1Ij2h/y+9jOtmPSO3vL4dfc89j/kcvqv0BD5qlls+E/6evKkZCD4pMVU+vnBPPr5Gtj2SCo48Bh+cvjgQ4T5ANSM9nmSYPiDo
Rj3/LJK+cgtmv+yWij2Sxwk99WewPRGhoL7/UXW9kWVjPjJHKr2FAyq+hYNrPchGF72ErL4+PfLZvfic471SBiG/ypnsPa3pFj4Mi+q9pxo2vaQBYbyWpJC+
TXSXPWYJTj0qH5G9OH+jPvrxJT6KT/c7EPeRvvXXLT5lZy69Oqg0vaIZJD7lq5e+qpVVPaHDK74BBjK+poSRPnZp8rx5RSq+BaFqvR2FmDxC1Jw90cN7PrGb
kT4cADS+Ub9aPvhBPb0vDLc8dRAvvngXir2qkYG+yF4CvKvBsz1Dmfc833lqvVM/Sb7XyXI9ozpjPtG0br1tiqe+eqLCvm1hk722FS2+Ssq7vf02nTweRKI8
1zJAPYqOgz1u1c29PFJUPmzkNz0UK3y+4TAiPf/pBzzkG0K+QpGSvahUUT7gGQK+u/J3PanbE74hqfq9dcMpPTKABL7BeWy+oZ8IvNqCqL7iiQO+zMzePWAV
kT2v91K+J/xCPskKRT5h7de+AuewvBIdAD5xwri9zx5jvsRTNz5Jnsm91AGpPn33fT1OLSE+wxcbvoDWo7wOdZQ9nWhdPiW5jL0AAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAUjqY9KLSUPqkI7jv66zu++nvDvc0qvj234zc+WxoLPYfatr2K4YK9b/rTPedIqTyToZK+lqlrviQi
gj622Ke9Qcwsvq9EKr7Xf8Q+rTIqOw7WZr135DU9R12LPi0VX76wuSu+sZbcvXYMGj6g4YU9RDbNPKXtwD0rO6Y9hPtIvsqT2r1qIn697y3hPcp1Ir4z9X2+
+HawvRSvMT4iIiI+prIqvkUpPL6u5548XUWqvZ/LhL6AuiC+xIyGvvzvAr3lcp6+HHdUvnVapb3CJAK+bpGBvffyir5ld0Q+H6d4PSOLjT3K1Sy+Y3d6veVq
9L6L7hA9IejuPdKvLr5BZyw+Brw/vkl1I76WZH29gxzDPFHv7L435qQ+tGilPbPTlL7Dmpy9FCKnvhlKJr20tRw+JjzCvd5nbT5HqNu9uqB1O8gYWb7HeXm+
S6HpvReFWL6rufa98lYQvgI8Ir4T7t8+WmVPPhmWST2kFDU+bWcSPpcmrb6Rip09D6RMPi3bEj7hpbM8QRefvvWKhT7MUju+xh3GvNcncb5fJy68xqi2PX6C
TD4Q3A6+qAHZPcWAjb5WKFQ9mRyNPj71oj1WmFm9ZHRVvt8Alr707A28CGCUvquqSr4U/Cs+LJ4XPjo63T2D9L29vAjGPeWrrj4f70O+N6fMvWJzID1jUQk/
lbHAvfAarj2ads09FYnaPW9pyj3eroE9VmHCvQk3IT5+sSY+Am4pvikNlr2hZAm8Qh+TvkAg7b1+eGo+8jHWPXdzAb7pzyU+As6LPuOTwT5/4uu9jKesvtGi
GjwAsDe9giE1vlkcQL7H9vm9Ws8+vne4pj4gaWK+bQCBPh7xST6h7wS/ncZiPiYL3L0gWFY+4KzBPTalkL6LCcC91K3JPmQaMLw+XYs+3UNyPQl1rD1FKN29
2YidPrIjqz602TE+idQLvtztg772kFG+IsMJPm+Ybz0XpsW9UZr8PQRGIT7hSnG+aGwtvoRRSj68D2y+DW87vryhPrxhHqu9O/DovMemNb4JcCC+2EHyPRch
cL2AB7u9+gZKvhZK5T0SzWk9ZwIRPmT2Az1WyKY8M3mzvRz+k74efjM+t0GwuxvPt71PTf+9WS7+vPf80L5STZA+kpPkvZ1s5Tz756W+/KDIPfZX5Dyv3BI8
B8OtvvAZkD7L2VM+x889PbhLL77obXK+A5e3PfHVsL5QB2y7tKf2vO66ED1lrS6+ylgEPCEHsT3smG0912qHvmAUnD6LfIg+cRGPPl2/Oj6Lw8a+vXjHPUC0
I758AXq+8ZrUvUGGEb3/Zlg+yrv3vbmUP77IsQY9lFJ1vZEvdD0wI3g+miY1vuuTxjyI0ek8yrGOvTosBz5qZCK+Nr5JvfaD0jp5YH4+EMbwuwAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAOS8TzystQC+bFg8PkLZ+Tuqyjy++Z4KvtkvAr5Qsq88ItFSvvbIaT5C0WK+aATcvo7b
sL7AcDe+IfcXvinfCz2W2yM9FMq7Pe9Tvj3TEm89zDyYvuKfN74daqM+Weq/vWB+yz0Os9g8xCpLPXCc8z16ehU9x+s5PhMEQL1Qeho+BuxZvmY6ET6EW3+9
aUxvvCfTnz0vYZK+S5NYvdEmqb5c6QE/5vuxvlpfmj1vT4G+Z4AtvJvGzD7r0VA9zmAdvQvLIb5XDCG+JdcKPhwQer6lOlO8OZtFPmKwiD6s+pO9ucDUvfkG
5L50Rsc7ev83vrr67L3BVMS+k9IMvhe6AT6Iq0A+4aNsvVrTnb4i1qu+THBNPrg+Cz7IRhW+RqYHvXX/bT7NRa++CTG3vrabkz3Mace+uQMSvqgEYb64d+U9
A5pyvUH5Gr6ERhE+eG3Uvc7Qh74QWGW9WaPAvThMzb4mWIy+xvo7urzVA77wngS+2BNvvkjE+r2WKck9H9WCvnwqUjy7uR2+hLIpPFIWqb4h/wS+Z3JBvOtf
N76AVVq+QecHPtm9VrzX5j6++6oHvr3j172sEgs9yl4evkmESr5mBCO9UdV5vkbCFr7NwTg+gMEqvlcjIjx3wHw+eBzqvg3/2T23Ly6+P6V0PtRqlD0hmzM+
GrosPfpZgz5lDBK9M5QQvucj/7xwMGe9Uefuu13etz5mOnu9KRkWvvkQXb5+Pwo+UTUXvnkbVj1CKtw94SK2vdWdarw++to+qdokPtDaND4Ahtu8X045voHP
Lz1Otpe9GPZBvTssk74pkN++CMrOPNx1670nCz896goDvlC1Hr3Rl1U92RqQvvBSWTzvvJq+9or1PfoWQrxxNJM8DyklvlRhnb7GvcA8o5WfvPaIsb2H7/G+
4VzlPdci1r7XIRg+6NEGPp/Khr56vxO+1h2TPb1vIj52oPy8BmeePT7BUT7k+a6+v91jPj7QFL70xAk+ubmRvXtrPD3PTIw+0XcSPYDdmT7c/nQ+XfevvixR
WL5HZd08V4erPQEvTL6UyVa9eeZpPqwtvD6LHQW+4VwFvlgNprwbhgy+Dt8rvl5JIz6YqJG+BjorPrLZW77SB26+LPxIvXsnOD54Po6+gX9wvvc6HL0neo8+
sBy7PZ8ZCDyp0bu9127DvYG80rwUhpm+cPv4vSHbMD7QbxI+IvMfvj8ZdL7JWRA+V3OaPfT7WL5I3Li+z/9Vvm/lg70yTYg+a4X5vOMexbvWgrE9RZyGvZX3
Vz73YVK9Nzu3Phdp07uVKYG9fq61vqHIB76QWCE+7sZXPv1qZz6WRY6+H0G8PebqFL51s8M9+YQLvlHcETwUzrU8aRZUvouz7L1Q1js9o//6vVQpKj4miJ29
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAEqXZPn6fPL5RdIS+kENDPVmDHj3YCIy9kxIBPek0Yb4BzH29g5c1PldK
gj0XBu+9Yz7lvgFU6j3jJZu9ma2ovdhRFr74TxS9NLucvu83gb2VnYA+C6QBvkKMcr6jC1o+8QaFPleABL9MR4O9Abd1u/OhV7weRMu+DWGGPtXvRD5abj2+
0MbTvZlOlz6W70O+bOO1O8FR+T1dj4i+wCAnvoYVYL5mBWy+vuBOPlF39b0HdGU+gQwMPqILGrxtJ7q+GwkxPO5XSr5bFAW+/MtoPpyDuL3Y2wW+KGgtvm3h
TT4qrPC9/4g7PbH6PT4KnrQ74UDYPVyiwbxDkCa+WBmbvpNVzj5e6y4+7kUsvtrPXD5ypT2+U4crvqDSVT4h/3a99rsHPuOj371fXBC+3abLvcfpWD6cZpO9
QPvWPY1K5zwjy1o+NWwOPgV4sz5lZ608RVyavt/Xpzt0dhi90L8vPo0H9TxGLY4+PTRjvlzhs71oDvm9MT+bvVk8kj2vuZO91mELP70HlT34p5m9a0nHvWzR
Nb5IiVa+ms9dvnkJCT1F2ga/c6UuPvobp719/m8+A9W/vUCKZj2ChkS9xK6bvP0yOT6cVpW9p0TnPditLD70I7+8ussyPGSZhz3xpPK9nsCXPeoKEj1vlv09
KI8yvkTJAz5dHpa90ejjvCmlHbsJQnU+4d4xvC47Db2XSU2+nbD8PYqx5L19JB8+m4TsOxYzFzwbcgA8FcVFvqvOLzy+Sjc+HgB3PfD+gLuSeSO+gKYzvq1S
Yj2/w/M9TtvmPl8XSr5j64e+L+/QvrbPDz6YzMK9y3XkvbRKbb5Emt27gCbqvVAKET4MrCC+DvZovE5Kbj6XGSs9ermhvqH3+TyUsog+x3wmuy8oiD1UcZ++
zuRxPbPuir7AFWy+ZcYDvobcPr2qLak8CgWou1STHLx6/p4+R6tpPtngzL7M36W9hiGivbDCEr7bkFg+2QvHPNAYU75ogbC85Uwsvg/aAry9uQo9oR2ZvuUS
dz30gyQ+aEiWPToTnr1E0US+EHBPPnc8Wz5zjN29m2VKvav3ZDxQaKS9dJNTvoqJZL554u29bdCNvTxOUD5d476+Hx5/vnrpAT6whyI8CHGiPDRkM7yw2by9
tY5DPszD2T1sshe+9NVVvnjgtb4f1fi9pgGQvpdgcL2tb/Y97HhiPrI1Dz645SK9+0N4PW/fVr1qtbc8WSzRvXfqvb6XbQ0/kOG8vpPneT3MPdM+G8sGPhy0
gD4A4UE+1lTJvm9RIT63R1w+f+YlvtAm4T1kMqg9MMBqPg8N0z23Yi69yhQ1PmnNOb0mAJq8MKssvp2Umr0nLoy9XM+2PCEgn7uM7t88uBbBvh5ORD5Z3569
okhqvrkxCL4AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAPHnA9CyiiPV+cR75Eo6A+iEWpPXRyur4yaW6+ZcCSvjAg
jb08KgE72IIgvoEKOL3TrwS8a4bXPbM4GD4VEYW+3+tEPXqSL74uroC9np8/PmVkBr6dAWU+k2QFPPRYH71TCtS+WDk0vqqQDz3uuoy+S1s4PWMtIj15JhK+
E9XwvQVvcz7zCz0+G0wBv+k6rT7ASC+9DdGEPpdnmD09WlU+zy+bPnKjUL69G5m88YEbvlEzUT1sY0W+WHEIvg2UjL4VtUA+LzoevQUNnr10L14+I+Z7PapM
pb23K6K8WCzCPrkKSb7pg/O4K7RXvSIb9L5pVAG+8ioevlNdbD7YEQA+LH8vvm38Tr7wRec9x0cMPtiqez1Pl8y9KETivq4omL4VFcy+G5Vavq5bEr4/E3s9
PZ4vPvkFh77GHHW+MlKWPXj+W7xl5uM9HuQTPl2ycr04nK8+b58rv7xB3L2N4/29oQTrvkrWvz0txLc97KCMvf3ofT6C6Va+KYtvvik0k753XMg95+SlvpmH
B76jNJc9DwxwPcnUtz7rBu08yCTuvZnJibu6Zbi+1SCQvmJBkr42p/a9Xz9QPgqZRr5K0e68ZaYMvsWKiL15EJ0+kuIoPeNrp76Pnse+W3YHvhRlqb4++pS9
1hGBviBV4L0MKh8+U6KYPc56lL1QK6U+zEE2vtaxxT2QP6c+pgtwPj1bEr65LIw+CjIkPnmgi77w+Z++j6eHvMssPr5oS189+iONviq18T2/78a902MQvkPa
ST6sDo+9rtJJvpvFhTxT73Y+drOJvq0mqbzLnPU8cMQmu7kjuL7q1p2+lY0LvuwTPz46oVW91CuEPkl1BT6VGxm+qLDpPJD+jb5vtpy+boBHvdXWCT1zXVO7
wKXqvEzj0TwPkc29cTmqveF3ID7BfVK+sVgvPQsgzL36dSe6yUxpPvoIS77Nz9Y8WgQUvhqhub04KE++UO+LPFe+d72w62e+muEIvpXxRL60dTq9J+navS5M
E75r6Xu+ekFMvtRjBL7GmCY9U2N0vNnd+D0nf729j2I6vHeoaz6phBQ8xNLSvYxfcD7pb8k9+cccPsVkr70DUc299v11vSaOHz7RRcU9UW1AvqlHbT3p6qQ9
Qu6qvYljG77AO6i9rGEfvTsLdD3+lpE8UV5Svk9vFD6hUqO98vCrvZbmNT4oDOi9sT9APaRkG74GsdG836wwP6iP/j3pFKK+0cuAvlS6rr52ypc+wlXRvciv
2T67aCW+sqLXPWUgcD3zjSm+G5wmvo1YAD0l5Q6+q2zUPe7SUb1QaZ49l+HAvjTiHj6HiR09kBV2PYmoYj6i9Z++zL0/PIBbKz6a0fw8qsZCPoKmOr5/SsG9
8aUZvn2aPL47khq+KmUcPgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAKqier46SS6+6ZnhO68Fh714xRU+6KwIvqv+
dT5ESNE9rgwLvj09fztO6a49Se9GPf37mr0XP669Y3cYvq1jnr6CnXE+ESrkPpJZkj18IOu9bSVDPRUBjD0HvM8+Tr7qvdEHQD3e5EE9m6eMvfmPKD7BtIc+
d3hPvtQcZT6AFNy9f+PBvYcTWD2faE++km9GvrV2x7380RY+2hvCvZmFFL35rIm+b80rPR7Laj7wuIG8A/wfvvjXK7si0Ek+4HR6vja0R77kNJW9siFSPgZi
ML0whRY+VzA/PspBwj2BIFY6tgcQPgCWXD44yy2+Pd6bPf7WaD5IzEk+pMCMPStrML7ngtA9W16MPusAZT4bR7q8k8UBPdaIXTtMqky+49fCPDnTXT3gLEa+
HHAqPgT3QL7JOrK8IEu0PAkxDD4jwyY9mqjGvsicfr5X8CA+JEYXPHFtAD4HfJm95nUkviSEXL5HEdW9qAB5vbXK2TzNY5A99agTPr5b1z2BkgO+2QHrPvgA
UT6wc8g9Oqwzvg7TIL47T2E88T02PpDEp75eDUa+lpQfPk5Irr736bw7lDH4vrpYfb63x2E+DsqhO6qdh7zo7rm94XcFPd8/6L49KJq9X9R0vWz0+j0M0Xk+
AXm3vYvuhD3SoU69zrSyPK8pyrwXQf+9fzolPRuVlrzWdzw+7yKqvmawwz6+eiA8DJyDvtseBr+EwOO8OiSCPoxxjL1tWS081HZ3PjCtpD2LgiO+hzL4PD5o
ELzFyOA8kNrxvWACk77kLR8+k+Nvvc1o27wgO2i+BRw/PVUFYb2u3ZA+2QIbPQvLRj2OJoq+7xuCvvacaT0kECc+eIrjPU94ZL6lOG6+1lPpPX1QaD36ACS+
th2AvV3cKz1k64y9NSiuvrwfRL3x1Zo+Bd3YPpYrzr1wMMQ+ylFQPbRcezsBhgm9ilQ7PeoOL7wt51g+clrCPX7WDr43nTg+zJHVvjwAg74u7rq+W6qKPir1
HD4RnZO+Z0QwPPUqHT3AcfC9hAGrvgiCmr3lXhU+aXecvDhda74Nv0A+MsIxuiK8rT3P+oa+fI17PmNqYD5NbgE9T5x+Penm1rwNWZ4+awqfuyZhnz4JQxW8
hpJlvhx8D71ZYli9N7GfvrkSZ70ZYha+NN0OO/freD2yrVQ8bajjPSyDD742ITE+xSqpPqgAKz7T2So+UHx9vVATeD3Kz7Y+1cAAPTUs3r3A+ZG8lqMuPjpX
Er4MHgQ+h/mgPgh4KLzoii++o3SDvuayCT5MuwI7/EKLPiLQLL5yzhw9A/SfvjgbaL60bie+TncKP6sQ8j0ti7W9WAKjvWj8gj3DOV++jEGYvQ44RD0rhJG+
bBXIvTcfjT4tNdu9HQiQProCND5nx8e9AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAhVIBvsdyVb7feJU9ggdYveE6
hbwkFRG8OpQhvciHi71NtIM9a0Cuvhn21D4Czp49TLMEvVSVAr7pfns+LBKYPe0ffL5Vdm0+lZo/vQ6Swb4+tcW8XKCxvBqNEL1lphc+W1+zPn6AdD6dvHu9
D/VMvvl/IL4HsWO9cbmYPkGtzr3MtEw+XXbvPTuRAL77LZ294FSmvVZtfj4n/dU9DH+cvoJlZj7Zo4G+nDavvuYBO77+rli93exIvlPRpr3Xgwk9UsWCPgV3
kD1AR7W69wF8vQCyGj5KMPE85S47PCyh7j2kRXo+uW5XvWlTsr2WvZY86ISgPhNPQb2akms+pCuQvCkRgb2NfJa8Ru95PR+er71T2hk+5VFZPD6yzr2+SH0+
Osm9PXXGaL2s9qG9QhxCvRwiP746dbO+FfcDvVtFlb6yWxa9CNUXPpVVbb6aaMS+Z6S+PaYeyD29P4C749xZPi8Pij7kQkE+rTa0vrhVsz1t8Uq9q6OFvS2E
2r0AkiA+KUhVPhMzOD6jeQ++ADElPdcsqL4/H3O+IIv3vPW5Fj7jUqw9B7FhvQqEoz6RlYo+d7kqPgKUAb78P209KwogvQOliT50UAG9buSrvUdlGD5kHmM+
2Q0Dvh0Eab7Osau+NyotPbSOhL7g2ti+Lj7cOsfFLzzrmkE+ieY9Pi4plTyTdJg91kQrvqnSR75Tamo+zsKQvIKo/T0LKq49MM8GPp0LM7x+acY97JBoPZSY
WL6kVJ49DQqsvvQiRT5QDOm9zZf3PYR4fL50T8W9/eyGvq9gDb0Npwo+9cAXPgadcz4fo9G9zTT4vmFtdj1N0xo9lhjMPcBtn74KM2y9kb6Zu32OZr7qEZk+
c/ENPuoNYb1Brhw+L9qRPf+PYD3CqFS+wOY/PiReEj1Y/Ew7P6cMvjEAXT1Vo2u95225vFujij6exrw9/GkhvUMgEr5NzWq8VZPovssft72BBBe++GHfPeJD
aD4NJEY+ggO3vcVBNr3eloA+RdlzvdXWPT4Ov0M8p3STPlLF4D7p6oi90pr9vR9jmT3r3rM+Eh/zPBWw771gnhI+aUbAvCtXLz3iSq89zIuRPSlRXD2UHWM+
9YOXvjkVyD3v0Qi+PfXFvUUzLL6wHns+ECvPvO4XoT5Aqfo9KTdNPtRanr6p2VS+NTW0vS4JiD2ZCqc+/G/ovTo3q7xSh789HeWoPfQlzD0cX6k+QQwTvX1T
pD4rZkm+no+tPTGbzj07jTE+XYjPPi0f2z3Fkis+GaeWPnELEr1Iog894PCPPngLIb69nFY+UaOJvtOOXr7hiqW+IFDKPZWsYT4I5dg+JESYvQBtKT4wNtS8
Y3CsPdewOD3QAlY+/Q6LvTedej6q7AY+1pDavdoZWr0AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAD3ybG+obGpvUE6
tD0r5NW9OmMBPq2xXTsMM/A9R2mJvEd3mr7VZAy+mKSnvZ8T8L2WgJ8989WkvXi3zDtw1sU+QQWnvUOquT3Xb/A9uC5ZPShNpL1+GXU9ESEnvQ/DD7278z6+
438ZPLXhTr7+xxy+G9mcPEABAD41BdW8so+UvhvIob1t2Va9peYPPsaB072D1dS9LlaWviD1Rb4SSMC+n34IvbLWxT3BBp09DixHPlwe6L4ljL49udwUvWIw
3Lz+UoK9Fl1aPmxrBj6yoGY+0OyTPjItST4QSUy9eSiGvkAYhb6a7IS8CJ1QvofjnT4+az29u6fovmqWuL1dpqU8bdjmPgIWwr2wQ7w+slSNvgPoMD6F00K+
ALpBvA4q+j5KIBi+NcP3PLdDhb3YxXI9RocKvk9tL77A4xC+xin0vRTcFD7XKoG+BKw0vqTbDb4bLcc9RyIhPbAkSb7XiSw+ADexPQGh9LwbsNU968XrvZsG
Tb0JboK+UHxUvhRpqL0e4aq+lEllvjurEL6n7Ju+vA2uPjIEOL1HCna+uxcmPWAIDD7yZjW9SqOPPgE7lD4RH7A8u1y5PZoUWD4h0zu8Bl9hPu24Bz1mnLE+
e0BQPR7LRr6FnBQ+5TAuvQFhp74IkWe+OjikPbAnW75ejoy9xAdLPpFZsD69u3M+lqwnvlHHILtoAoQ+ya83PlMqgL6Vf/Q9XpOIvWvexb7VOAI+IIh0PrmO
dr5oPEC+X6oNPoAp8z3LIqG+z4wLPaac2zkuTu2+idVSvlRSnL5QtB6+oNGUPYUiBr73lbi9V79YvnkHir4irLY8dLGHPoIkX777fiu+4yf1PfQIlr7v7Kk9
UGeXvfv5Ar/GzgC+q44YvLNBj75zfEM+onwAvWSLyr5a1q28IprdvXOMIL7KUfw8NgyjPoWwpL5R3qO9eIkhvtUh9r1uw7u8cguUvv24BL8lUL6+Qvp0vvt7
mz0hqaC+HdmNPWF16rv0W22+bo3bvsTu9j38tJ6+OOtWvluzCT7YRJO8fzSPvlntwT5VNjo+YOIEviMpB74KGxi+xTtmPoZV8r2vppm9Uu32vd+Eb76gWEC9
CuUlvsbQjz7+d08+0KZUvbcTBr5PG1e+MQdpvg7ggz014IQ9rDlAvmAMDL7gF6u9R24Sv5qZjj45u76+aHqNvn+8XD2B4j2+VoCOvkaplb7a6ZC+dIaFvIrq
0jzgXOy9/vcIPXySzr2UuL695RcgvQSjMr4jjZa+uZk+PoiQwL2I1jy+5Ks3PYJkzj0Rqhc+fuzHPMVHYL491Ea9de/pPVv8L76Z8le8Yr6JPZcmn70ts8K8
WRFnvoEb5b1XDy2+4TB+Pk+5qD495Li+Dgccvt+Pfb3230u+Xj2aPAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB45
6b2Hej++wtrivV3/rb270Ve93XHevcY+tb2fsOu9I3DxPTuwKr4/ZdY7C5P0vftrtL0JeSC+XjmSvhAEpr6x1ZK+BKgivgl2Tz6alHw+stMqvvO6B7w1SS4+
8QxBPmlMCT3ZZB6+Whp1vKp66js0Z2O+rDgAPAdYsb6mbdm8BS60PYepoL4UtHW9UnEUO0ki4j3aUfg8G3mcvjmh1rs2jwO82mxWvsu4973U78O9pHrTvV8B
KL5dwfE9mW4EPbSC7r36DbS+FaL0vdFOpb6sJIk+e1FLveHqX76RTxG9bXmUvnNMwb51Oke+SJaQPsacnz4aSj2+1WTvvYk6w70Ct1y92ecdvu+JVT1IGAu+
DzxNvUFeoT7BUoM+a7QxPqtiirzriRG+k/xLvuStHb4esS88r0LYvE3/uTy/t5W+nDapPTuorL37YlO7+ItCPhBZd72q6Jw97dB0vhj6T74jsBy+gVDrvv3V
d76cHIe9+q0JPnDHOLyQEJ6+Mmk7PSZ4Ir6g18s9dL85PdKkvb2AGRG+LZ3Mve9XTj4b+Ee9m2AMPAXUgr1mrrK+93SZvPIO871bWLs+oCruvKh/FT6Q3Ac+
mf5FPp5bmT10Ehu9qocwvl3Ax7oSGj2+qh1Cvgeqhz2mYQq9Uo2IvjZc5L7bEOQ9FTjYvfNYZT5raAQ+bVZevVz9hb4+6Yi+Owy9vampa774GNA9ZcaTvMmA
3b1KXPO+FIqBvjlNEr5nXhG+oG6avniWGD3Vs/s9Wl3SPcpMib4PFQY9o7xYPgxNDr6ywsM7qsd1vloRBr4RNwS/dkVSvoGs/r7W9GC+IDVFvsTHAj4geqk9
HMqQvhxzeL77KRQ+9w2nvgr4kr4FDBe+/odHPuA70jy0HZO9wFYCPmybFT69MRm+BGG8PndLkT4Fpoa8Tp+pvumeZrrIKQa9PcbNvhQP1jsdlAe+D9TgvCdj
qb3DnZS9whscvgDtRr6NlWG945iovDq8kL10gzS+bxF5PvD5Ob5F0wW9hyd0vtaklb7Ra5Q+Jg9qvnBVWr6LF4y9BIRivrsl/D4Q5hQ+aIlYvvEVob44Sxq+
FUEAv+pWmr1qtPU9Hza/vSRZ+r5WCoO9JjmMPT35Cj1uS3m9rVmMvkLlwL1R0BI9vdIGv0Um6r2qhl495LZcvWiqHb4dRfg9b0omPTzYzT3rEge+gnTNvTpc
xTzeZNq9tZuzPrFppr76czQ+UjTIPN2r776sJWG9+cCRvbBj/T2RAiu+ViZXvoFcqztai0a9WaPKPtwCkL7RyGa+LZgsvhMpXj7toBW+P+uRPdY4/r4xhRS+
DnvLvgA+0r0vf5m+8ihNvcHtQL4KToY9/kVvvp+TZ71nuKO99VCDvcUcybwsviK8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAfEuJvvpAKD1P+zI9GDmZPgOOA768F/C+EQWtvqlIgz5IVPq9SR89vtkBEL5rBiy+GmS6vi4EDr1d55W9XMMHvsqvHj0ghAu9w3W+unIC/L0UuCe+
cDLaPS50oT6q0xk9keibPYlQNL6OVBc+SQtGPViM5D13zAw+CwWBvQ25cr7Lklk+8mKbvjhIOb4KXLo+TBB3vn/vJT6zOjg9OYknvcdJEL5XO2k9+m14Ph1v
F729zAI+N6ZjvizrDz6+zWA703ARvA7kCL4SIB++TjymvnbS/D3iEkK9YDZiPbIXpzw6EKi8qVjzPaU2a70Uvro91BxOPg42n77Wai08E/odvTLcEj7WbIa9
7z+qPrRvbL3TSkA+hWbBPSeBsr3ZIoq+Bqx1vqVuy70N686+xBSPvsmDLL5tpRk+ZMDOPZIKDb6Nh46+65GovpMYQj5eaS++qf9oPlnvRj6aoIK92ssUvq/V
nb4SndI8aQGjPW97JrtiBny+OB8fPWUHer678u+9PYtLvaT8472Bfgw+C6X7vV+aQz5v8nS6/gPavVboPb7f0nk+sGWSPMHvv728qwY8Msv/PXxDj77nI4s+
hE1PvtXPVL4UNIA+JHXjPP7RBD5kImu+6a1KvZv+ib3ejCG+R4QWPhE97z2tw0++tQLsvsSYgbz4IgG+1fsePt6UH77+vxe+aKYWPi3Mw71XTie+a+U6PocV
mjzj3ka+fbkgPtgONz5q4LA9gysMvRSxRz5UA5i9d8aUva+rXD1WX0q+QAECvl9Me708CMu97uNqPkjUjT6m4Tq9+YiovLpsnLwcA2i7En8UvnytDb9LIa++
H88iPffX+zxzW0S+/SrwvYEGzj23a/y9BJgsvHDbfr5PctY9Aop1PhGhLj514U0+nVAVvkr13T1U8jm+VXxPvqd9jj7zRLI+i0YUvoQmVb45KwA9orjgPVUS
sD4ViIE9hRrLvj/9hL6jAM897eEevukv776mlVI97zePviyvhL6GAEG+ZUxXPiL2OzycP5Y9qMYPPPZO8z0h4Y++8qx2vjHyGj3rZ7+96lOBPgVPID4QktS+
niC1vuOK5zwWmIA9/ncVvs+cij6tsoq+NJvUPWBOrj1gBOa9QgsGv0S+ab5oM9I9P25HPLl5qT3XyLm8/CgivWOvGT71+ps+8q0EvviiTr2S8i8+pdtbPgKp
4L3G6y2+CSOBvZGhej0PXLQ9g6E8vUi5Hz4/hgi+QU5wPQWpGr5M26C9G0gNvSF8Dr0JaH68jc6TvTbFdT484ry+O1XjvjnoXr29XXc9AggUvmFV3L2dBEu9
ID1HPLOoBj6QpLw+MZuLvhvouD1Eao6+ObCrvmPbiT6+23+9U+GDPNjgGr5YcgK++H/4PXwZm70AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAArYbW+/AJfvuQP973OJ4i+aRkUvvrGtzvJBf692gbNvjwyeT2hAR++NgeBvl84Lj7PbjS+fSKCvk3mqb4uxVq+Zp2KPNx8MT3/R9o9
EMgYPYKnNz5wPPS+HUzRPQegHD2BG4M++J3MvU6TP76AZHE++RqNvTElE74B9Ei+it1GvY0oYT7SfWe9mMPOvhzGXTxequC99QRfvqnlej38IPG+SgWBvfht
t70PYmy7kU/pvewlQr7ztC6+uIhgvhxH4bxlNOM92vyAvqFMHz1Q/RM+19/dPIA60rwhz8m9JiWNPfnsO70yTve71yFhPkMTu701/dm9j/WGvpWpcT7tPaC+
lj0wvTvmkb18GEi+SDwNvlDwYr2uLBQ+EdyFPi3hib3mtNm8R6xNvcgfm70Yis68eZvNPm+uJb0BfVo9uOphvtMf07yp4z++l8TGPUHKg72zHuC90bk7vgYD
zL27ZWA9Z/mfvqKZWr7opwe+bX06vQ8sWb4jNHa9eHUuvvCCRr31Z449vySYvv69cT72QJc8BRTzPZ1hA77MyHm8EVCtPrPgaT1jURi+Vq4tvozkVjxdPIC9
Vu6PvcSBwD1pK+G9mKNMvnHhxz0dKS6+0BCEPQ0IED7gBDO8pQgdPkmgAb5Xlze+Ki3MPcZspb78yAG/6z+ovs5RAD2FH/M+AvPWvC9PJD45AYy8FhjpvU+X
jL57Fju+D8mBPZLtyr3s2KG90QQyPVju+b1utnY+DqJ2vd8+G7/fBt08tq3Avcv9iT5622e+alnhvMqiCbznuiU8z9kOPpwljbrmlAS+CCp/viook76zPCg9
dDmpvtPR2r6/WIa+uTKePO1luj3JdrI+X7Yavg5MyT5qEZY9Ck68PgKRnr69wZu9H9xrvH0d/D3SCcm9iRdhPu/uor6y7EO+A6MrPsiPXb1QDtI9R0qJvY5u
Vr3irom9of2Wvh+yrb0Qn689HA6Vvubn6L53AVG+ZeKEPZR6B7+0R7a9tgIyPgmdWjwV7kU+PubXu8wmjL5MECq9XCLtParbBz55qla+pFosPZCE/b2WrIY+
0S4ovsNDCb/N/WY9PYlfvt+mG74myI+9kaCyvnh1b76tOfo939Kjvey0or79Rk+9AMpHvvWlBT6dRQg+KylpvlziGr4T++Q8WyizvQkOCD3Nm+a9cqWqvpEZ
aT6do869PX6wPWJ4az4zlXE+pCebPLsOCj1fiFm+Tu2Evv+xjb0XDpA8OgzGPZsfm772DDa8qrQnPoffI72JPK2+SVyRvfv0Cr+QLAw+N/pKPj7zfL6Rf++9
pNCRviXbwb3M6kM+S/+PO2CZPL5Lroa+QgyCvoTlvjuzcoY+MzpYvGultz6QX0g9yM16PCZ2yr0dWSW9XzEKvgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAHwgC70W9Ug+bbbJPUz/wTsZ9H++RhTNPGKiNr1fJ7C9r2ZfvSI5wD0zkFk+vUlTvtusHL3rdUY+0UQKvvcq1z2qxx0+
K4fUPRnyDr5Xc1c95a1RPjzQwL3CEXO+pC2HvfXNsD3HPt695ImvvZQPdj3REA++R8MPPpCC0TxFSM49WFWRvTNvAL6sZnw88G1HPu9nCr6/l4K+6f5fPj0H
LL54kb2+DZUrPbhQjr5AvUg+aMy5vXhbjz491OY9rBoivnIpeb0CxT09HQwAPkEFp75sGEm8aZv1Prxcoz68K8g9i4xqPQHO9z2kd24+qG8ivVhUUj4UjkC+
9blfPZFaIT5TGbg9RQ9PvQXAsb3OLRa+j27rvi1g3jpFzPM9wK4Ivg6NoT5HV6E9hBLIPjf+Aj7PmZS+X5AfPn7GRT4NzD4+JIzIPZGMNz4aDkw+LkNJPqE/
DjzAOTW9gdLZPTwxur1XQSG+LjKDPiMmWD7l89q9NB25Ps0twrszr4g9J7I4ve/vNj3YfAs+/f0VvXB/cz7ZwMg6HfWYvapX4T7Lnl89+z+wveQWk75BRCg+
6u8HPjiP3btfFQ4+hGU9PrT5Qz2dguq9z8MKPp4Hjj0aDSG+X2mCvQjtXL5KboY+u4RhPhNsmr0L+2M8syLvPDFQw70PzgS+SsFYvZi9Cz6eOQk+MzolvZJ8
hL56dXg9uJWoPbQ73j09EsM9ywoHPqJNbT5kirW+5JrJvKqpBj+H3pu+ALyuuzgz3L7mzUs+fc8xva8vXz3c22e9xCkPPnjt77000Oa7MyjXvBBsK72G85S9
J8UZvgd9ej250Ck9YKytPoYmAT7GMEQ9ViNQPiz9ZT0oHmq+4ymePftXXL7nyae9ZlXCvXYiXT6XZR4+/KCsvF2RK75dr04+o1gRPq32wL4wwRK+YUDrPSHg
lb4ZGBU+ttKPvsjXRL4b60A8/RhfvvnIBr5xPAc+GELGPiv+0r1xsFG9WgF+vQm1G77gnf483bacvH3u9L3x0589Sh/EvTv5aD75QoE+6/XVPA5UVL6Ih7G9
F8LVvP0sOj5emEA+hP++vcREHr0UTNO8/cADPtR33r3+j6I95PQdPg7v2z5vhAq/0H05vnrSk7xhRTM9kP/bPsBJjz1JNGi9mjxFu/0xPT6QH6g+dY7lPSU/
W72Rx4S+HUkSvqwgcz4Vsw8+upmEvlSjYDtKjKw9ULd/PkUojbyw1vO9mW5qPayqaz2PVmG+DYg2PsG/kb0f+im+ZKdivjyQnrwfI3g+W7BiPdxoJT1B3Og9
T/nevfTU4zyaDh6++yCIPSyzNL5fPXy9btGUvsweIT5BScu8wnfFvYDDyr03D629QfXsPRcFyL3W+KW950gRvWgvjj41Ohe+AAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAECuoPbpt3T3TWjK+WGiJPusVmT4vSIa9dO6kvpdmGr6x00u++nUNvdyfGz1HqxS+xgnhPonBp71Nosa9
G54zPuE+877JTA495xOJvjYekL29mUm+aYqzPmHfwr5rfxG/IPDXO1RBK75LZYi+zxOaPOp5Pj6QWX4+M9oPPuXmVD6q8gQ+EZ1bPaO7PTyVJMu71xQSPtr8
D76nPSK+6XcAvotXsr5Bnx09nvlpvWIbCz1GaJk97snTPl6Pyr7xfcu6RrtOPQVAAb5FaRS8EX3UvdNUub0ScFM+FeQFvie3db5drYc+oFyNvRJKv70joHE+
aaZHvjI2uz58MXm972S9PaQqeT7rZ+U9NhM9vUIjzD2JDR6731ZsPaz0rL7cQ00+vmCVvT+5qL3tloO+8aKMvUdeV76SuAy+C2WZvfp8VT6QkuI95VylvEzP
TzxB5zO+PfnFPI05Nz27tga+lf0XPkLF0L7kf7C9ICNtvr6qFL1y0H+9w+J6PlJlYz4cHjU+AT7APPaRuT2JrE6+Z1oGvnv5ij4DUu+9b0WTvqA0wT3NDsq9
plmKvmPNib3Aupg+mgtVvYBmCL29RX++EPnQPdqQ3r1WW9k+a1qBPuyxVL60tTE9kGXTPhKV+L21ZyO/mZvDPNYIOD5unlC885WnPWvaMr2QIx2+47A4vC/C
Fb5WPJA8/iWXPW0sDL5Zh3q+8DkDvozFgz3z+/y9HpasvkCwJr5mn5U+zFPnOtwI6rw+5+29hcBmPZPZ1b4jLva7XLglPov+Az50s708hPC4PYr+oj2l4pI+
UFqdvhay/LwD27I+Ye6+vYRdDz4JJcK9avX1PBb8qb6wDEU+iL6oPVND9j2HpKU+P/WqPaS8C75N6ZK5eGYAPc4Nl75Sj2C9U/9qPeH51zzgJns9k+k+vdK3
KD50ChG7FC2/va1UQ74H7gi9x9xqvqJPGj6Qc1O+L4I1PBZ6Fj4nt6q9ibDzPbqA3z27kzY+LIl+PX6LXz7yl6U9pC0dvu2Reb4do1++q1DuvGVPHr7HHqK9
7rO2OpDcN76OVeQ9HJXyPrCvirySjUW9aw2DPVbMEb3X9mu92rmYPoJsxjymaCA9zr6kPSuxwrzpP4o+OAyXvck9kz6UyOO9hqWFvcsqbLubPKo+cNCZPrcM
tj0Bw629QoLiveVfFz4ccKw9CWTBvokcAz4IXuQ7CE2kveZLlzz5XS89jIiAPcZf6z1ydxM+9L8euXkgDj7NjM+9w/jfvbzCpL7Sp+W9vaf7PUEIVzxk7yO+
Mo4rPXRudT6qDxy+IQJoPgniPb7iqR++1+MKvBUrwD1X58M9X3rSvWBKOD10e4C+p8UKvTx1dz5ToPA8w1xxvnJZZj7BhZA+y56Mvd8wIT4AAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=
""").to_float32_array())
static var _layer_5 := _rows(17, Marshalls.base64_to_raw("""
Ce6DvAAAAAAAAAAAAAAAAMRimT0AAAAAAAAAAAAAAABsAjI+AAAAAAAAAAAAAAAAYEDXPQAAAAAAAAAAAAAAAAM3TT0AAAAAAAAAAAAAAACD1vK7AAAAAAAA
AAAAAAAA8aK5PQAAAAAAAAAAAAAAADZ8BL4AAAAAAAAAAAAAAADmMyM9AAAAAAAAAAAAAAAAYFWBPQAAAAAAAAAAAAAAAF7S8jwAAAAAAAAAAAAAAAAzBw++
AAAAAAAAAAAAAAAAhvDWPQAAAAAAAAAAAAAAANp97z0AAAAAAAAAAAAAAABNSZI9AAAAAAAAAAAAAAAAQF28PAAAAAAAAAAAAAAAAGA8DT0AAAAAAAAAAAAA
AACY+y89AAAAAAAAAAAAAAAAQAWrPQAAAAAAAAAAAAAAAHm/1j0AAAAAAAAAAAAAAADMJRE9AAAAAAAAAAAAAAAAgzrcuwAAAAAAAAAAAAAAACxV9zwAAAAA
AAAAAAAAAACYMTU8AAAAAAAAAAAAAAAA1GsrPgAAAAAAAAAAAAAAAFT6Kr0AAAAAAAAAAAAAAADYdoe9AAAAAAAAAAAAAAAAzsvKvQAAAAAAAAAAAAAAACwo
7rwAAAAAAAAAAAAAAAD7kg29AAAAAAAAAAAAAAAAqp6FvQAAAAAAAAAAAAAAAG247T0AAAAAAAAAAAAAAAAPy5e8AAAAAAAAAAAAAAAAM8vcPQAAAAAAAAAA
AAAAAG+poj0AAAAAAAAAAAAAAACrd6o8AAAAAAAAAAAAAAAAyANPPQAAAAAAAAAAAAAAAPCYTT0AAAAAAAAAAAAAAACSCVK9AAAAAAAAAAAAAAAAs8DNuwAA
AAAAAAAAAAAAABKC4L0AAAAAAAAAAAAAAAAuu6C9AAAAAAAAAAAAAAAAcwNIugAAAAAAAAAAAAAAAEogLz4AAAAAAAAAAAAAAAACQB++AAAAAAAAAAAAAAAA
I/KdvQAAAAAAAAAAAAAAALrDFD4AAAAAAAAAAAAAAAD+h7w9AAAAAAAAAAAAAAAA1Nz1vQAAAAAAAAAAAAAAACvlAb0AAAAAAAAAAAAAAABeobs9AAAAAAAA
AAAAAAAAZay/PAAAAAAAAAAAAAAAAFM9Fj0AAAAAAAAAAAAAAADOPwK8AAAAAAAAAAAAAAAALyN3PQAAAAAAAAAAAAAAAF5lB70AAAAAAAAAAAAAAACAsNE7
AAAAAAAAAAAAAAAAqg6WOwAAAAAAAAAAAAAAAKYI1T0AAAAAAAAAAAAAAACekpu8AAAAAAAAAAAAAAAAlClkPQAAAAAAAAAAAAAAAOrokz0AAAAAAAAAAAAA
AACBixg+AAAAAAAAAAAAAAAAYGcbPQAAAAAAAAAAAAAAAAgknT4AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAA=
""").to_float32_array())
static var _addresses := Marshalls.base64_to_raw("""
PwAAAEAAAABBAAAAQgAAAEMAAABIAAAAVQAAAFYAAABXAAAAvAAAAL0AAAC+AAAAvwAAAMAAAADBAAAAwgAAAMMAAADEAAAAxQAAAMYAAADHAAAAyAAAAMkA
AADKAAAAywAAAMwAAADNAAAAzgAAAM8AAADQAAAA0QAAANIAAADTAAAA1AAAAPcBAAD4AQAA+QEAAPoBAAD7AQAA9wEAAD8AAABAAAAAQQAAAEIAAABDAAAA
SAAAAFUAAABWAAAAVwAAALwAAAC9AAAAvgAAAL8AAADAAAAAwQAAAMIAAADDAAAAxAAAAMUAAADGAAAAxwAAAMgAAADJAAAAygAAAMsAAADMAAAAzQAAAM4A
AADPAAAA0AAAANEAAADSAAAA0wAAANQAAAA=
""").to_int32_array()
var _table := _addresses
