# Written by `trainer compile`. To change it, compile the policy file again.
# gdlint: disable=max-line-length,max-file-lines,max-returns,class-definitions-order
extends RefCounted
## A compiled policy. One instance can step any number of agents, but only on one thread at a time.

## The SHA-256 digest of the policy file, in hexadecimal.
const DIGEST := "789b55702bb84dda4cebed18a2311ad2f5c7f42276625ce1d60c41ad62783334"
## The policy's spec, as JSON.
const SPEC := "{\"about\": {\"agent\": \"ppo\", \"evaluation_return\": \"20.7604\", \"played_as\": \"koi\", \"run\": \"ad0930d1af21459f80611d4eb1140c1f\", \"sample\": \"false\", \"seed\": \"0\", \"steps\": \"599040\", \"trainer\": \"playcall 0.1.0\"}, \"actions\": [{\"discrete\": true, \"dtype\": \"DATA_TYPE_INT64\", \"high\": [2.0, 1.0], \"low\": [0.0], \"shape\": [2]}], \"format_version\": 1, \"noise_size\": 6, \"observations\": [{\"dtype\": \"DATA_TYPE_FLOAT32\", \"high\": [\"Infinity\"], \"low\": [\"-Infinity\"], \"name\": \"rays\", \"shape\": [5]}, {\"dtype\": \"DATA_TYPE_FLOAT32\", \"high\": [\"Infinity\"], \"low\": [\"-Infinity\"], \"name\": \"speed\", \"shape\": [1]}, {\"dtype\": \"DATA_TYPE_FLOAT32\", \"high\": [\"Infinity\"], \"low\": [\"-Infinity\"], \"name\": \"rival\", \"shape\": [3]}, {\"dtype\": \"DATA_TYPE_FLOAT32\", \"high\": [\"Infinity\"], \"low\": [\"-Infinity\"], \"name\": \"food\", \"shape\": [25]}], \"outputs\": [{\"dtype\": \"DATA_TYPE_FLOAT32\", \"name\": \"logits\", \"shape\": [5]}, {\"dtype\": \"DATA_TYPE_FLOAT32\", \"name\": \"value\"}]}"
## The same spec as a protobuf message, in base64.
const SPEC_MESSAGE := "CAESHwoEcmF5cxAFGgEFIggAAAAAAADw/yoIAAAAAAAA8H8SIAoFc3BlZWQQBRoBASIIAAAAAAAA8P8qCAAAAAAAAPB/EiAKBXJpdmFsEAUaAQMiCAAAAAAAAPD/KggAAAAAAADwfxIfCgRmb29kEAUaARkiCAAAAAAAAPD/KggAAAAAAADwfxojEAQaAQIiCAAAAAAAAAAAKhAAAAAAAAAAQAAAAAAAAPA/MAEqDQoGbG9naXRzEAUaAQUqCQoFdmFsdWUQBTAGSgwKBWFnZW50EgNwcG9KHAoRZXZhbHVhdGlvbl9yZXR1cm4SBzIwLjc2MDRKEAoJcGxheWVkX2FzEgNrb2lKJwoDcnVuEiBhZDA5MzBkMWFmMjE0NTlmODA2MTFkNGViMTE0MGMxZkoPCgZzYW1wbGUSBWZhbHNlSgkKBHNlZWQSATBKDwoFc3RlcHMSBjU5OTA0MEoZCgd0cmFpbmVyEg5wbGF5Y2FsbCAwLjEuMA=="

var _floats := PackedFloat32Array()
var _doubles := PackedFloat64Array()
var _vectors := PackedVector4Array()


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
	_floats.resize(551)
	_doubles.resize(9)
	_vectors.resize(32)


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
	_relu_34_floats_to_16_vectors(_layer_0, 213, 0)
	_relu_16_vectors_to_16_vectors(_layer_1, 0, 16)
	_linear_16_vectors_to_5_floats(_layer_2, 16, 503)
	for i0 in 6:
		_floats[508 + i0] = (_floats[_table[34 + i0]] if _floats[514 + i0] else (-1000000000.0))
	_linear_16_vectors_to_1_floats(_layer_3, 16, 520)
	for i0 in 6:
		_floats[521 + i0] = log(_floats[36 + i0])
	for i0 in 6:
		_floats[527 + i0] = (-_floats[521 + i0])
	for i0 in 6:
		_floats[533 + i0] = log(_floats[527 + i0])
	for i0 in 6:
		_floats[539 + i0] = (_floats[508 + i0] - _floats[533 + i0])
	for i0 in 6:
		_floats[545 + i0] = (_floats[539 + i0] if _floats[42] else _floats[508 + i0])
	for i0 in 6:
		_doubles[1 + i0] = _floats[545 + i0]
	for row in 2:
		_rank(1 + 3 * row, 7 + row, 3, 1)
	return {
		"action": PackedInt64Array(Array(_doubles.slice(7, 9))),
		"output.logits": _floats.slice(503, 508),
		"output.value": _floats.slice(520, 521),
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


func _relu_34_floats_to_16_vectors(rows: Array[Array], source: int, target: int) -> void:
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
		_vectors[target] = y.clamp(Vector4.ZERO, Vector4.INF)
		target += 1


func _relu_16_vectors_to_16_vectors(rows: Array[Array], source: int, target: int) -> void:
	var x0 := _vectors[source]
	var x1 := _vectors[source + 1]
	var x2 := _vectors[source + 2]
	var x3 := _vectors[source + 3]
	var x4 := _vectors[source + 4]
	var x5 := _vectors[source + 5]
	var x6 := _vectors[source + 6]
	var x7 := _vectors[source + 7]
	var x8 := _vectors[source + 8]
	var x9 := _vectors[source + 9]
	var x10 := _vectors[source + 10]
	var x11 := _vectors[source + 11]
	var x12 := _vectors[source + 12]
	var x13 := _vectors[source + 13]
	var x14 := _vectors[source + 14]
	var x15 := _vectors[source + 15]
	var x16 := Vector4(1.0, 0.0, 0.0, 0.0)
	for row: Array[Projection] in rows:
		var y := row[0] * x0 + row[1] * x1 + row[2] * x2 + row[3] * x3 + row[4] * x4 + row[5] * x5 + row[6] * x6 + row[7] * x7 + row[8] * x8 + row[9] * x9 + row[10] * x10 + row[11] * x11 + row[12] * x12 + row[13] * x13 + row[14] * x14 + row[15] * x15 + row[16] * x16
		_vectors[target] = y.clamp(Vector4.ZERO, Vector4.INF)
		target += 1


func _linear_16_vectors_to_5_floats(rows: Array[Array], source: int, target: int) -> void:
	var x0 := _vectors[source]
	var x1 := _vectors[source + 1]
	var x2 := _vectors[source + 2]
	var x3 := _vectors[source + 3]
	var x4 := _vectors[source + 4]
	var x5 := _vectors[source + 5]
	var x6 := _vectors[source + 6]
	var x7 := _vectors[source + 7]
	var x8 := _vectors[source + 8]
	var x9 := _vectors[source + 9]
	var x10 := _vectors[source + 10]
	var x11 := _vectors[source + 11]
	var x12 := _vectors[source + 12]
	var x13 := _vectors[source + 13]
	var x14 := _vectors[source + 14]
	var x15 := _vectors[source + 15]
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


func _linear_16_vectors_to_1_floats(rows: Array[Array], source: int, target: int) -> void:
	var x0 := _vectors[source]
	var x1 := _vectors[source + 1]
	var x2 := _vectors[source + 2]
	var x3 := _vectors[source + 3]
	var x4 := _vectors[source + 4]
	var x5 := _vectors[source + 5]
	var x6 := _vectors[source + 6]
	var x7 := _vectors[source + 7]
	var x8 := _vectors[source + 8]
	var x9 := _vectors[source + 9]
	var x10 := _vectors[source + 10]
	var x11 := _vectors[source + 11]
	var x12 := _vectors[source + 12]
	var x13 := _vectors[source + 13]
	var x14 := _vectors[source + 14]
	var x15 := _vectors[source + 15]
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
vFEXPiQXxT3Wr5w9zoTCPV5MDz4=
""").to_float32_array()
static var _constant_1 := Marshalls.base64_to_raw("""
UrOBQO2WnEAEyKtABp+dQFZBhEA=
""").to_float32_array()
static var _constant_2 := Marshalls.base64_to_raw("""
l8NRQw==
""").to_float32_array()
static var _constant_3 := Marshalls.base64_to_raw("""
/haAPA==
""").to_float32_array()
static var _constant_4 := Marshalls.base64_to_raw("""
lAILvugzbzw6k4lD
""").to_float32_array()
static var _constant_5 := Marshalls.base64_to_raw("""
EWu3P9AMtj+yKK47
""").to_float32_array()
static var _constant_6 := Marshalls.base64_to_raw("""
hLANP+Ro2jz9Mw5DEOuUQ3LHmz6Eio4+ISQMPdE0c0N9Lp5DsaaLPiQDKz58/sU88dCkQwuJqEOAu3k+2XLOPUw01DyUHM9DnZy1Q8oHWj7viFU9e/fGPHek
/0PTa8lDyhYuPg==
""").to_float32_array()
static var _constant_7 := Marshalls.base64_to_raw("""
9VjcP/+s1j+lHTI81cbAO9I5vj+Dn8E/Du63P7O5FTxFjc07/5K/Pw+vvT+aKbI/fZ8GPEv4yztcHL4/PNK6Pz2MsT/ZT/k7FHm9O3nQuj8mdbc//UCzPxT3
8Ttj+6Y7b0+0Pw==
""").to_float32_array()
static var _constant_8 := Marshalls.base64_to_raw("""
AACAPwAAgD8AAIA/AACAPwAAgD8AAAAA
""").to_float32_array()
static var _layer_0 := _rows(9, Marshalls.base64_to_raw("""
QTfhPhr6YD6r/yk+seUKPpBeEz7mLOQ+oxFxvp+WAj2YKtK9+15JPjW1TD0ua8S9WiuFvdK/o7w9JMw++MIsPTK7D75i+LO+mYoUPuOiHj4k4ba+9KcJPqCG
ub6kukI92D/yvVxjeb5UItU+vuChvqCGOr6888i+AFUHPhoXVr76N0e8w/5ePqgubb5mMYq9gUF4vinHLL7+imA/F/lhPy3c2D3SzSW+FQZcvs8nBz099xk+
b9PyPrDhuz4G3Di+LacsvEv0B74X68O+g43SPSiYPj5yajM+nj7uPdEPuT1gCdq9hwUBPQsMV76dI5Q+a/2XPh9VdD7fJIQ+lhXNPQPzl77aG3++IgMoPgub
5bsV66c9yu+CPl5K47uvyjS8Tz+/vmMn8L1e+RU+DtS1vXjrUj4p7ne+tiXaPrpw8z7tIBU+jo2CvO/PKr5fBCk9FCMevlMZar4RcGG8hoCAvUdTir4IqhA+
2QerPTZLxD1q6B2+zBWuPCBynL3HXU6+SLcAvvYa6DwnT7K9wKjXvsZIRb2rqxS+McThvAOo0z04gQ6+92eAO1JtF74H9yy9z39YvZdYG75RFxQ9Me4ZviYA
Ej0qNTO+0JR4vu959D1TJfS+38moO/o28T1oQb09HcqTPTff9LtqdF0612mAPpGHtj4CDX4+U5davJkFqj7iXAm+DVALPcxBSj68ruc9Mi/KPQxzfj5x8oG+
pt+NvR/kWr7RsIS9k4oPPjeHQD4AAAAAAAAAAAAAAAAAAAAA6KYkP60ddD582fC9K11NvSPpzz7e4Ok9iD6APlydgr5OcTY+mAy6PV8dCr60qZq9SZ3Avd0h
Or5RL6E8J4q5vXAKob68Yta9oS4PvnvH2r5+3B+/OG6pvciWS73TQMA+B8BBPPiDh748+AY+H6n3vbcycb6Niks9pM5NPqZr2L1jJC89aIIrPiFOVz4KbH89
gbcHvyzwLz2kKRs/ur/yvRAsob48aQG9DfjkPcA7n79KCvA+iFeavk21HDzgtoa+Uuo6viO0qT0Uy4a9/xSNPvHReT5iYj0+2MGkusTdUjzu7bA9FGwdP9tQ
1j7BDk2+thaoPn4Swz5gzmO+xRsdPyyPgLzQE/S+S7+/vv2Y0btz4Jk9SyXDPuCPqz4sWKa+c5WlvdCtlD2ZYak8hu5gvYsxYT7TKh+81wE0PglDwD0dmY8+
uarwva/iSb6dDEu+7fGOvm63DL5ewLI+8YewPlj6WD6KAxQ+7StKvsGXsjzwh1O8ofulvc1MDb6V64w9NLp9PhJmTr0T+RM+Z5gNPdFVCzzRMqa9OGABvkKB
kD0jlA69oPYnPnNWmb2e+zm+UxzMPmCGw71yxfQ8FGKbPX47YLyPD0U+SaK9PO2pCT6BmRs+i4Dsuu5uhT5a/YM9M2YivjoSgL010Ra7VqHNvH4cFLxcC0s+
fsF6vBZKoD2HDby8cp2sPSruIb6oKis95HwavraVNT2MRxS+TPMOvtJegb17yWG8vmxkPBtOdT0AAAAAAAAAAAAAAAAAAAAAeSjHPawslL4R6+q+iR1fPg7O
Dz0T8Hu+SPvVvZmClL7LAr6+pU1uvRQoPr48Vcs9qY2ZvVbksL3VH1u+NtSFvShF8DxFqQc9zMkWvn61cr1i+Ye+rHkCPmLwYD2uqeG9akiDPWX1Dz5/x8W+
M2K9PmHW8T3CEQM+O+MLveBJ8b7WDBI9gKaGu00rYD71cym9DeqWP47U8T4lZ5m8vo28vvtvpT4jrI0/vxo1PzP01z7nbqw+sCaHvooGjD0oR5q+CaOBPu39
Qz5xZq8+8b89vBqeSr2X+yy+f5/7u/5z/Tx1mRK/ds6mvuSxU778G8Q997w1vqrUPj2SN2O9P0DCPeWKrD0PKw49R0iuvYy3Ub5oL4u9OYVvvjjxND0OZDY8
LDiYPYE9hT6tfbi9xnvivsfwDj47LhO+zBw0vfadzjwByZm+gAGbvXSsVL7BLDC9H4tMviDS+Dome24+tqLkPUTrED6wHuA9ve7wPb+7lT2YcDe+oi9rPf3Q
u7sGAYk9YdkuPZJh7z3fq7I95Zj+PSh/gLx+Cho8Z6UovvaV1D3eVV8+GZjWvmNyxzxgx1O+AJR+vvv8+D0zVRK9LprvvCqDez1N7Oo8hKv7PEmasz0jSKU9
3phYPcZN8D3lRjc9LDiPvc4CvLyHMaC7QewBPkaGKL4cuA0+me+EvhsAk7vgL24+uaSrPFQ9nr24QB0+mYrKvGpcnj0wW3s++LOGPVN1aT5UBR0+oRJ3vYze
hz0AAAAAAAAAAAAAAAAAAAAA0zkpvtACor2ZheA9DuGIPWJOgL6B8/S9xUTDvVfY97wgni6/3sbZPYREk71Y8AG+rHtOPtI1P75WE3G+Q4Y9PctriL4eOLG+
4dQMvqBul76dX3y9mm6uvkgkpb54rv++oiYSvjkrkr1PlAY+L2cBvi9jar7+Gow8J96YvuZ82b3i+s49sk5Fvc/0Zr5Cbl4+acQMP3VmYD8TCic/ZwymPle3
YL8rzyy/M0QDP9ZL7b3yWEK+41d2vjWSsrscpqs+qDcDPBMV6T7/BxC9fVsvPgP6LL6CvCo+0lWJPUsNlL2UW8e9ccpxPd+L4T1TrXY+5/BHPkfmBL4DScs+
5rB2voyGlz5F+ca9GB7Zvap/kr2QFHY9o+KAPSWLKD1swQQ+AAoHPpEPi73zs+U7rEJXPmfG4jwLnkA9qdd5PcJD0jz3Qec9BytxvAh2aD6RmLq9PTPIvfo3
GL28Lno+JVKQvbs6ez1coRU+8z6/vvwapDzy+IS9pltrPERRur2zcN09PtyRvbU+Or22ipm+322iPgYY2T6H+pk9RtEfvmtw4r0g1Kc+gcMevvlGRz65O7G9
Vu+cvfBUlLzFGI68un01vuJszT2Dm588d7okvGTJF77tu28+a3wcPr4RMr7pn4S+AnBnvm1HNL0KY1Q+BFx6vsMXjL2s8+g9qqMgvjUkTL7YmIK+mjPovWD3
tT1FBNi9CGFfPWetxr0ODCs9aA8XP8cY+z1dNg4+cL1TvZm7sj0AAAAAAAAAAAAAAAAAAAAAKwIKvUjA870Bu4Q+JueiPp2CHD8/8IG+MYYdPYsBs734KbW8
AtKHPdsSOT9sqZ28iOFLviIp3z3VGYI+yW+zPUpNyb2XEAy+RJdUvXNHHT51zjc+K/vPPluKoz7gKXS9FbrcvVN+OD6RNnQ960QHPYKIab6YHx6+rjhiPm7R
Lj7v8cc8totaPrzGNT5O1+u9CwyJvj0dAL7PuOe+11Vdv3HTEb4Q9Em/9y/4PZ5VzD5/qqM9O7u+vfWn7L7us9c+OC5Pvi1KQb2NKcG9R+Iwv4ApBz5qD7Y9
NFmfPsUNEj+dMDQ/4UJaPpnfmr1wy0Y/uUotP6tMGb884Uu/p5Jrvh0rTL4F0h++IVo3vhfwmr6PcR49IrOevW7D6bzjn4U+YJO9vbNLP77Q5jK9BPKYvoXZ
4LwX+wK+PEIavvBYFz7n6Xs+fjnEPXsNCr5tx6a+kmoWvqm0zj3kvQq+76B0vffLHD7j6529NVlyvf4McT73YNQ9eaNovTv49731yQ6+n4QqvubUfb0OBri9
lNw2PruBvbzQFhs8Gf69vVWfXb3ewKI9lqQevVRCYTsuEny+ooaAPsjVMj73h4C9L/FGPhdL3D3jv0Y+HgS2vdIFl737iYg+dBXkvSWmT763/889oOy6PQVK
+joVzbU9oORsvGPnub2rlrs9FrGOvSc57L36/CS+o+Q9PjOrrD3FYZO9MzOKPSuuYTs1XS0+AfG2PAGytjxsb1a9y6A7vb5F8r0AAAAAAAAAAAAAAAAAAAAA
vH8TPSk85L26ZS++T0ybvoRIMz7zX7M+zJJLvJZ5/r1B8sQ7CXMtvL0Zez5z/fU9E0N4vObCjTyoLla+a36CvYJwuD2CTRA+bCeWPLvBQb5dnei8kLQTPp8D
5j0YpWu+a2cMvQnPrj4NOg8/gJ2APjTL5D3goNE9KMkAPgd2WT6hLV09CfxcPhD+ib7mUY++qPoBP0IR4r4TM4O9I7SBPyr54j34LcO+TgOxvuiC7T6oxWe+
CfDXvs6bpTo3CI+9IAAnvWx9gz6PL/w8UpGjPQeAv717gES8Yuvvva8xZr61SxQ/fZIZvnb59L0Xiqg9F1r+PY5nm72GXKu+Y7GsPnDK+D2ttNK+/RpCvt8G
8L2xWoG8bnQ9vl2UGz6pbvk9FXx7vu3jY73vuZK+f524PcQc6b6LIWO+sVz7vhD5JL4INtm9C0/VO7PIwT0gR7c9JhPQPs1KY76YOV0+v7OkO7qTPjzdbcK9
C41DPYf3wz1NZsg+6r2ive919Dx6vOM7OPnnPWndGb4+sAu/2iqWPTvh3b2B7189LI8GvgM56j3r/Vu+3vgavn0E0z6ERqq9ts2jvJZdM75lz6W90k3dPBE4
Zb14g10+9KdYPiUiwTzjVqW93IjsPRboPL66PtG9a+a0vUCakzyAzpO+InA9PglWDT6Bshu+s1hcvmW0Lz51T3093DMBvjBAbj2Fz0G+sUONu1nCBz6yagY+
7G8hvcisKrzE8A2+29slPQafcD0AAAAAAAAAAAAAAAAAAAAA/+LXvgpNrzwQRIo+dtI9vrQxFjxTMGM6uTRWPYQkBz+62HK+WYbPvSNEjz2iisE+sAAQPrP5
0rwgJP68b2PvPV8LJj7YEBE9v0ShPMk2g77l4dy+LLwCPiJKob7VpdA+Aum9PeUfsb29fUU+N7mAvfY0DD7VFL++RIHMPBi/8zwhIFY8CtfJvfzonj4a+VG+
fbkEP4IIaT8LEac+1tyuvndQJb+UYB8+ByuHPibcsz57mU88gDsbviyYEr9Gl3a+XlAZPgP5Ob6z+Aw+P6qyPmhbTb2+jjI+nqdgvg2Si76xG7e891FovsCW
dTqjIjq9mfC3vcgJ37xdnf29yySnPnBZfT39AXY+kJwGPkK11T0n7JY+e5MmvjxShL0MoyE+ddZRvlUjaj5HOJI+oHWdPHduXr084ZU+cLuZvDovcz6LRUQ+
xWorPhCUMLzGE6M+x6oXvqXbEL2Qgly+m6NMPkVB97tYoYk+IiVWvYCZ/T05GtI9jzGSvkh9i71IDc+9hNLdPhshXzu31w68uA2jPoFsYD4N0D+9cWGyvPnR
V773J+o8CtR3vsaYlz2th4w9/qFJOBjMST4B0iA+RRZ2PC427z10LxW9PfeKvltONb7zq4G9ZJE8PfGEiL6BD4C+J2QBPtIvhD0bXMA9YTzYurjGlLxuw629
/IiDvrWanj5OiCi+TmxivmRupDytorI+83GvvkFVoL0IjQ2+c5qkPQuLhD61Fn09Ht3kPfQ5yrwAAAAAAAAAAAAAAAAAAAAAA06OPgahar4jc2g9NrbLviva
zL5ZpQ49SJ2EvpMzIz6f5xm+/5DIPYhUhj1phQc/rGNjPfl/rT7ifHU+08lNPZ5Xyr3Xzwe99OYQPW+s3j1YcsI93GE4PWBU9j2yzqQ+fUc+vTJsMj2JFlW+
e3z1vcKyXj6qFVS986fXvZYIID6QpQY+669oPg3UMz36hhY+EQaZPqW0qb7zGaE+tQ8Qvu3nub589Vw+WMkSv3/tGr9a0tA+zuW3PWRfpLsXtti8usOBvk2h
JD5hwF6+R8qBPsM0LL5M5dG9U8ngvQfjaj3GBE09xMbSvODX7D4nBS6+T/4cP/KUkz5eW8O+sbz4PLjggT2N+kc+4Hfrvi8kZL0xqJa+hRMtvrDfGj3wEAy+
xEBBPiQjGD6U+R29oEZkPqDGD74y6t68q3rTPeUwXz7EN209l2gLP90wpr1lPM+8Kb6OPgZ91z31KKy9S2PFPaPAa76jTLS9w6rUu0ArYr6OxMG918C6vtaM
hD0egAy+56PBPCdnAb5Nd3M+gvSjPiCw6j2tx2y+rxebvsQSID0Tr5++2b+PPPuprz3q1Cg+SaBkPtMFHT3j4ZS8R7UoPvD+qT7AAm89CHUSvkxzv7v9X6I+
CiM5vXHViD4GJfO8iK0gvhKxJr55Gcq7RDmtvvoSPb3kuKU+vHnIPR40yr3rLZy957u0PhBC2bzlhxs9C8r/PcI4nb5ba4W+v/JWvhqEA76+Cdu9/EbiPXkX
O74AAAAAAAAAAAAAAAAAAAAAr+4tvoL6Er52p9A9t2vRPRiZFz/EFXK+oXUyParMab5Xbim9Em6/Pa5j5r2Nfwm+VABrPLnKtL7lkJ8+B8jkPROVnD0fHzk9
qJyAvRiSRz18DAy+xqjSu2cl4D2j4Eo+6ANqPpq4jb5zjqk9+1wVvt9Ltz5L5zY9llSTvsUpnr2XbjC91quRPgZV8T29sUC+fdxbviAKWT+13/2+FmJlP1Xa
ar8TrUs/KKEFP4qRTr9Ed9W+xbaBvqmGrr73osm+jca/PFQB3j2a6OG9h7dfPodeFr7eGCw+i4qoPN1yibsyvQW+yR02vmbOLb2NQ6A+8wA9POkeUz4PYFc+
8EOTPgpEFz5eh1k+so/bviVuxD0pSiE50acNvt6guDwF3VU+vIggPotgHr4MF3o+uAOUPPPkmL2eu8K8Yk1Mvu27hj1J7VS+QVG+PloaNj6Q5PA8b502vX+N
0L3v7Pw9WwC1vDpQ471jqJa+/JgDvsrBF77WFy+87fxTvRHv6Tzu+hA831gYvgWvOb7h2g2+QL49Pt7eIbtiCkY9Ure4PmtpXj5fNgQ9rJ4VvnWGMT7SZeG8
hSFBvnhkYL72azE+FotEPm5Tp72LhY89djaQPf/xZL55qB29DK8YvIxLsb1N3tM9g4oVvj1NZL5oHRG+QP4hvVxOjT6c2Dk+3AiIu4awR75+xbo9xz0vPb4b
671qjja+SSldPg5XqD2GKxK+OY4BPpFG6z2wjzM+Y82gvfX4dj4AAAAAAAAAAAAAAAAAAAAArT+yvIua5TuHp6O9aRvivVTfOD7TAwC/oNIDvq2GmT5G0mc9
Or11vtv/MT7fVUa+PbBLvRhkp76G36G89codvvOMTb1kKhM+XSglPgHlQz5ZSOk8HfCBPoVJj71svZs+g5uYPo7TXr7Ovdw+wSzfvSfB5ju3KgQ+9DsNveWL
tj5aga87cqtGvKD1C7+s6Mm9c0AQP3MtLj+ZyDC/uqIBP/cyWT8+oNW+5MQSP9GVCrwQxCK/3ySzOd1T9j4y1yC+rGeWvHOVZz3eDBu/M7UkPtLpVr4XF9e9
ZqI1PwrGv73MS06+HfEIv091tD1mBsK+NCgpvV3cFr5DiJC+lvDuvOaJsr0zRpE87S8fvW9jjrtVtZy9glz2vOl39rzYaoe9adhEPqwtRj56bEi+JT4Fvk3S
kz42jBY+KEwFOzn3gj71XhO+FzTSPtR1G7r+nV2+f8OoPBA1az6b++q9NJE7vMRhhj2s3wM+O/tIPW+fVrwoESO9OaD7PFRhoD256HM+/hQ4vhznjj5fK8m8
RlwHPltq87zrud88CKy4vM8eHr7PPTg+B56Lvdxwzzwn4Ao9hgTUPTPEGL5fbhy+QQCrPXqQ1j0tFPy9QywxvNYvRjymnWG9z8OrPXPeQ73/E38+JMJmvaoW
rL4TWeM9aNXpPRd4ib3S3lk9B2YKu6Ty673lPi69vIczPR8p0T3xGmA+/OgHPs1dNL4xpvQ91amfPRoHjT7rLeA9YbujvsF5ar0AAAAAAAAAAAAAAAAAAAAA
PJHovRuuAT7PdOu9k6AwPVM06T3eg9i9RWXRveEoUT0env29vfAyvYrVKb6qwK4+hH1xvaRjMD8xBGi+QqTUPRd3Ur28foc+jyDYPL+jR77rBs09+OqrvS8s
eD4+Pkw+JryOvucZAD6kEa492iX7PfKs972+0w0+yylnPpMOq74cN869wqtGPj8ctT0104Y92DNUPbydvz71LY++4jEYvyFsDb6Cgse+BTRUv8zQRj+XTHO/
h4FKPtIX+r46PxC/srcbvjYgrj4mvLy+c5QnvWPt672u8o6+9n4kvQtYnr1m3GQ+PB7vPdaZG74R8Ly+614RPSsKXj5/NZu+XUSIPkWbOr/a18u9jNqDvRcm
pz2bsYQ9oQsLPUNGiryWsxA9vlkrPaZzFT7V5WW9KNbLPASFGb0rwYE+1ZSrvXLfO76aqiI+naSOPtLfQD00aYM8uxAZvXEk4T38AXK9tggJvtlSBD7SMJw+
7+5wPp7gLD0LIc09gSRuvlJfxrt+6Ri+WTRwPWuD2z7Vcp299UWQvSJtab3+3qo9d5Gbvnsguz08nRI7Ap51vpy8vj0Qo2O+qR7CvcfDmb7e6/W9M8rKvbuV
DL5L1Za9eq/1PSEnjbta5Fw9j5yyvZnsBD5UGqM898ciPVcWvD1PYY89nvfHPk4mk76lnTi+zrAxvJhhpz3G3Ys+okJwvi1fmb5ATua9Q91pPrznET6IdCM+
y9Q9vvicaj1WM7S80l4KPY9R2z0AAAAAAAAAAAAAAAAAAAAAPUCsvXbrET4NNTa+E4htvrZ7pD0Vet49j9zLvvuPQr6Ln8A7haaHPrMCl757IAo+WEiOvpMo
Ur6nUMU+EARsPlzm/D0hWB4+tKypPn9pvr3F0Ra/dWRxPUfQVL4mUgi+kGc3vsJ8Czxr/Z281JWSPYZzDzu5keg9Usg7PqD0rb51d/g7Rrs8vkBd0b1WI/8+
cHQkP0Jh/b4tF4U+mJB0v8m7RL8rA4y7tcTuvtIxhb1TGII+aWUXP7VYhz53/oC+YCfGPnrSzL4cTfy9JC61vu0cgr7X9lg9SBs+Ps9m4TwSUqK+oWlGPwWm
aj5pru+9EE+GPhQlh74vLa2+21G/PgZLpT34eh++wmj5vax4Qr64w4S+TwRvPrFLGL75g0q+pFgpPlj0pT5Vu6M9S12yPWWT6b7qREw+m2ESvbffFL1gD6E9
wcGEvMjyWz7BEA8+FUQIPb5snb4cUXk9xe51vk3eST1ecp290n6pvXQc5b3nmdm84bg3vl5x6jwc+jI+dwS9ve8LxT1WohS+nYZLvedhs71ndOa8NP2nPkMG
uTvoTm69LkWTvkEFkz1lvB++4H9xvlwHhz5ISHW9P49jvSrosz2ivBg+JLXOvDAzH764IHC+/+9mPpa4jbzVx5Y9i4diPi/htb1XSUa+OYe0PoHRGL7/iye+
GHGdPSFiHb7YyKc9ghKRPf9oKL5bViM+qSsyvfwIZb7DVW0+MfhHPgI6Sz42PAi9jDl1PsWZWT4AAAAAAAAAAAAAAAAAAAAAfvikvCSgHL0MzfS9i5LovQnJ
aD36tzQ+XvoIPQP7sr015/w7e8JovX4Dqb2ebOe92YvivgaKGD4SNzA9hxqZPPgxjT4Gias9pxhkvSht2rxqizI+yKSpvYpnDz6djpE+3ThNPgq0TT0rb/88
UMvfPEFY2L1kxuo9PebrPXqosT5yxZa+4iYGPqPbdz0Nyz2+alRyvhPEAD8OKw4/7qxWv1FBK77XLWO/fQQvP64d7z29pO0+dFYav3WM7L6Th5A9yVYNvwm0
/LyBTJI8McfIPTNUED4S2zq+uRJNPnE8Mz6YLoI++DzhvkTMcz4X+Kk+VamTPiQntr3oicm98SVDv8fy3DyzLze+bZCmvUTBCL3SZjG9GVqkPViqnL1ZLJi9
2R8KPkzGPzyoJo++5rnQver/4rwqFnE9VtkCPr1cpD4+gRY+qXMevNYFkLtjn/u9tl8Dvues7L2Ul5W9cAKwvs6xGbzN+JW9FAFfPhiHRr0hP7U8u42svPy5
cj7wbaG8rM2ZPYPCLz5IbGw+v/59vZAqvDw8pJO8TwwaPm4Oor6QJMe9erIJvsmFCD4Ftsa9s+2ePZh9zD1ymam9qYgLux9CG7488VY9o4iZvfdwk71FaNe7
7c9kPPLPD77C26a7hnTKvLePDL4nzNA9FQHRvtxI4r2cQ7Q9uMyMvegvML3z48o907TkPfHDKb0mnai9NLW3u5l/DL7GIqs9iLxyvVBjtL57klA9S6xqPi/Y
ajwAAAAAAAAAAAAAAAAAAAAAyKdpPr953jy7w+q9xTa/vm0DUb7Wzhu94nyevagYFD70fVK+gx5qPUsTa77A6Yg9jW9Jvs7M/b1laac+D48QPGVbSz7z9j2+
N1FrPiF0LT7AJYo+RZmrvmrodT1imjm+OBCSvYexT7wAdy++/TSKvip4gTyb3KW+NdyIPis0pL0+rxK+I0uAvbzOnrwxyWc+O48fPm9shD0iwQ+/6XlbPP8H
BT5f5yI90uwbP86xbr/X6Lw+nK+aPoNrZj7bMR6//Uu3vQxYoD68arG+UyrDPAvhvD1Ngie+YzTJPpQvDD4irh4/bK+TvrSJqT79tsK9ayORO7xdBz+5kZC9
Xhj1vfiK1L0pufm91XQHvibwtr20c0i9U2B3vqVByr2SDB68HJ+pvdgr7L391ps7LvnNPHgOiT6389M9LBvSPJH6yz1DCPi9uEYNP6BRoD2sgJu+9XxtvumE
Wb0+1E2+LLG2PHAmVbuu7Om9pZqgvQ4ycTx51iq9r4lJvolZc71Zi7K9FOLKPkgB7D7R6Hc+H1aJvWkaTT2nkCI/o3GHvoDHGb6IYmm+02ntvSZtgr5TfEC9
CxwoveeWtz3QARc+Pph4u4VSNL3PQJe9be9VvkYBVj4fUSQ+rEvUPbYOlj6znEe+hp9Zu6IOtj7Au7I9QmBgvlsjf712Ybq+mVdSvjA0u732noE8nCMgvoYT
Dz4B2Pu8k6CCPTfezr1C/+c8G0+IPXsvkD1PNmQ+UwxRvkCav7wAAAAAAAAAAAAAAAAAAAAAOFMZvlmHVz4PT209aMvGPBIcjb48oQw+7ieXvpFqGD7ZRaQ9
PNyfvWUu+j2fMmq+7H0+vU9dZz5MHnY+pqpxPLhuCb+YkGA+00Bwvt9Lab1hp6s9pMR2vZ//J77LI8g9pHmmuySRJL73/Zg9kX67PnSISj6fTUG+IEeCOm3I
5b0hG5e9zfekvL3Lt7ya7eG+FiUYvyJQGD+DMns/gwyJv5HzYr5xZ98+E1JBPt0q2r7a9Ik+pH5hvZ2bDb9+0+U+fUouvmCvTD5JHLs+KfAivz6lvr2N4Q++
TrPYvftyMT8a8S8+0mW8vQ0FAb7hSFU8EdNEvzA6gb4sEiW+qujIPtzsOr4y9Yw+0RKBPhNnQL2krdg9vUVSvYmrWr6sjB099zdwPBR3dbzV4tw82Waru4y/
QT6rray+HzItPgOCeL17cx69KeqHvcGTUr5NDwY+TTWovcajwb0HKOK8IZJDPr+zAL4y7uk91/ojvcwIv7z28gU+DAUbPmnrGj4FGAK+8CAOvv/9gT6EGSe+
5/UiPKV07D2Cf+G7duVUvr0yBj0Wy1S+e3R2vtKM2b1BXV+9EAcCvbVdib3/CD49d1eavG7CDL1F23Y+5nT2vG7xPz2MKiw9txxGviRIAj7ePWW5qdL0PXxg
075DuH6+/QemPVo1OD7o11m+CDyKvhjP072i+aY98z4JPg2XAT5LVtE9otSLPQ5Lgb3IVpu6bJ5pvfU5YD4Dvya81YJAPiMiy74AAAAAAAAAAAAAAAAAAAAA
3A5PvnblqL393ak9DbvvvRtnf70Ef6o+ON+NPlgXWL6W6xQ9FS+CPceWX76DLsa9Udk6vte4472H3DS+xhggvkdRv729PBk+m/BXPubMhD2UkaY9zkOAPsqK
iT7235U9Z3gXPpVPKr5aHgi/dALkPWmDVTzCztO81dIWPsV5MD4jK0O+GrmrPmHn6L6M6ig9axUIPOqnOb8oAVM/olCFPwl8hD8OcKS9e5ZDvtJKjr7KkuQ+
s7dCPpo6Ib0DTXm70D2EvRX7qb4fglI+FQMGPcxv57w3nJk+ws88PRx/7D2A2ho9CnJmP1QWvT0xcY0+/1W8vMmKBD+pXKU9ZKM6vhtz6L32Nt2+okK/PEJZ
1z31FaG+UkduPhe9t72k+zS+ck9SPkNk3b6b2489RaPEvabNlTvnJBk/rKQGvnzOzz37fvs9ege7vB13f76OhJC8Ur7NPCAjCr6N5x0+YySYvpyGVr7Bnag8
ITWOviyofL0qyYi8MF4qvdTxFb7C8FK+kxYOPtwPdz6n5P89NU3wPaowB75VZcg9LAWmvaAiW7s4Kbs+A60TvFIj0L1GDpE+DBDTPUO7F74sPjC+ziOWvflp
HD1eRSK+DQbQvb9kfD70gZk++wcTvcaigD5Bdi6+v5yePS6Vzb0XUjm+PJb+PeCGpr7ovQ07snu5PRT2VDyPs4u9vhUaPphCCb5zq5o9OYM0vmCHQr4Loge+
z+2kPRBUDz7cUsy9Q7TIPbx9oT4AAAAAAAAAAAAAAAAAAAAA
""").to_float32_array())
static var _layer_1 := _rows(17, Marshalls.base64_to_raw("""
+dH1Pt6MLLrf0bY+EoyEve8caT6MhDs+hUG+vQWCBz2gGSg+drR6Pv06iL3zsxc+2nWKPrD3yr63icc7C5QZvrs1hj53g6G+vrk8PkI8Nb6pWJs+D41LPiZx
zb2fcKK+jIeJPMe0Hb6OcS6+kFeKPph5jL4Pej2+mttMvhxTPD3gaa0+VqTevLTfJz3qEf28PB8kPnhVcz2CBck+1UrcvuPrSz3pa4g8mGgbPjEUgr3HG40+
XoyPvU1LVj6uVW0+3HrdvRmserwPEAS+KjjDPf70Sb7PcaM9aHpaPhNyLr6w+ws+xjBBvSSAEL0rkUK9mYqAPuO70b0F3NU9hBnrOlXtiT76Csm+GtoevryQ
t75fb1y9IsTTPauav775tHo+68Q7vv+A9j6lsRA9wPZ5PqzO4j08DvU+XNHavrAH6T104sQ9oe8rvrlfsr5ygHK+hr6mPFfabL7sTus9szEkvq5AIr60x+w8
KzYyPlUQlz14Oqc+B5FNvv4ngb3ODJK8EtRBPQDsEj5LYBe/6SSuPptYgz01zWa+qro5vQMSrbsMkKS9SHsyPilqirxrs9i9ZVyDvvyPMj2TPK89zAbqvckd
mb3Id0y9PbGBvrBpEb0fxse9rqCFPhrL2D14SA49ulKovSg/eT4iN7K+FwbPvb2LjL7T0Fk+HX69vR3GBj/onKK+ThdqvjwiHb4C+xe9nsaXPr2di74CoXk+
HRd1vVJLXL1I3Ek+NR9APooFyTy9g3o+y2WLvk1Nrz4YoPQ9epVgvmUJhryrl18+KrwFPVm7GT6h1vU9iFVDvn5iPD25Mqe9vXXKPX4cgz7RF1u9QZ2XPirw
uz2xlIE9e1yQvSydFD4K3UW+FzUSPeUQAr5/wVK90lEPPlJLfD2KGu0+WpuXvi+plr59BpW+WE2tPXXQkz6avYy8GGTCPubhNr78LAa+QN4evjATLb+baJ0+
bEVqPhgEBT/j+MC+ChemPjXR/72VWQs+dxSnvROMQj4qlwW+7PPgvJgD9z7JJgw+e8oVPVMJOT6B8Xc8nKk/vnX2Qj7sWHm9IOvjvakD1j4Cmp8+2OTmvSmy
9r0XzJo+hPSavYc4oT7+5Be+uruHPr38Kb3sIGA+HZfkPlkfeT4D8MU9pi74vtHtSD0KmAg+I8QZPpI3LD+3N8m+rYiSPnyqHzpzB6e+Dhu9u/K0+T2h+14+
7+0WPmiiED6yVYY+TcKovfzH5L3x3sw+CPbcPVUTPj5qrRm+howYPgc42r6/0ge9u4z3vV4A+r772fW+S/+APji8pD7RvUA8svahPg2/NT/QY50+7MWwvjxo
fb55UYw+TASsvZ2Cfb5zjla+3DiYPiCCKr3lpr29gig5Plu7jT5W1368zf0SPqB8njsAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAADbqsi8UzTyvrRx3r0F8v891gozPlO1ET2VFvC9WFaTPCF3gj76pCW/9S6IPGmDBj0VanS8lOYPv5bi0z4SMKe+foIIvwxxzr1Ltre9TOufPM/E
Ib70mdC90vabPijT876gduG9k8g7vnykhz5FpZ69Y0+CvvbYTj34I7K+mbazvYvj7Dwi54O+P3gwPjjzwrwVtx6+Qo6VvtdnDb3rvpK+KeU8PdCkOz0uU2y+
Hp6Hvm5dPbybQN09i8HaPQ8Rhb49E5Q9TQmBvs5vUz6+HdW+H8OSuzNSFj1tGHQ80a9Ivhx5Gz66ITI9Sx/JPa09sj0Wi4W9+isePA+EjD4oTJ08KY62vbiK
uj5A5Ze9UMURv8AeKj6k+0Q+TLGnvsOaOj12XCC+n2YwvjmymL5wqUY+Rur9vaTHzT4GyNq+G4XlvXze+T20AQA9QxXtPer3AL1QM5Q+b/ZOPvKBbr3em5E8
kLWgPlgDCb2x0TE9ZnzBPkQ4lr0Gw2i9lojDPWXtUr4FQzU+0HjFvoneXr46qN69qx6uOxTTSb8ufeU9RTquPYsOIT77IRW+IPOoPthXRL4hm7S+HENgvqzE
YT1AZY0+Vs+NPq8Umb4XgeQ9mLx0vBEBeryTDzq9u8J6vifCbj4QK6E9WbZjPX1hIz5M/RS/RQqVvg5lt71uoHu+3GJ5PQH7lb7Nu8u+KmFdPUcM9T1Nr8i9
JaemvmIOET4aky++7SNCPW93Sj7r+fg9HLHbPRsbnD6vhL29oN/VvQiLhL5t+TE+taprvlkxaj79WXG9Tn47vin9Yz3OoNA9cSe+PpdWnj71vI++nAQbPk1k
BL54lIa7fKZOvuMiQr7P8AG+AOJfvoR6+D5MkQE96F4dvY8GEz5gyao+2Hbcut1nnL7e5lA9H/ktPkD/677izj++7AYKvbEog73alfQ9WsBpPuAQBD+4FAK9
eyapvm0SX75sboI+EjPNPpLbvj37oJm+DZ+wPsSYEb5Udky+GTF8PHnUk76S7Sw/h5CBvkmAKL6UUII+avoNvbOIHT5ZqvO9JtF/vrUKNb5qjDm+p0DfPbrq
gL2WEzC+dBOJPnUq4L6SGBs82dDoPg1WDD4fHU2+gZfpPAhU4L7YMhA8bmcBv+VcRT5Bb5K+jxwOPnwKmr6rTSA+I09XPnePTj24JFe+ajLhPaUMfT256bw6
3xxBvvwSkrx2G64+sWgyv7HSRT2q/KU9nA0WPcixb71hIJq+0KnBvrFh+b4WkTk+xIFrvk1RmD11xKm+B98Fv7bj4D7O7l6+dpD3vYJNwD7fvfa+8bALvYCd
nj444be9nFCmPg6YG75js7C9Vbe4PfN3V758LBM+scvjvpRdjL5Z7Qq/8hJ4vepeTLxj4Ug9FrbTvQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAIjBuj3dGnm9vaxzvlvf1b0huyI+mKsBvUKWob6Nalq+sUIGv9Rh4D7lQZG9JhmUPZF+tj161V6+9yiqPljdEz1eQ8q98Aa6vbyj
CDxUJ1W+zHWOvpmMJL7Jf709pZ04vmEtPT2XC5u+me6FPn73Ur2pGjW+a/63Pg5/pr6oh0i+s4g/Ptg2mD29Lk8+ICN9vh2Azz5M6US+WkDsPfWRpb36UU2+
XAX+PJhknr743Ky8ojRKvsmJC77hKho9YWtFvV/qt72vuWs9bJtqPZ8Ts70FvJy9ZX7PPDX7VD5eWlI+UruSvdkitr3V4XI+mS4ePoNxzL2YoXU9WNCLvUvH
/j0E/ZO+xIxhvgsRoT4P82G+zSKqvuo8Kz1NRW295trsO9UOor613rY9Axm3PqMWkb7/ZNy9RpoAvzePN74pbi6+eQ2aPUU3qL5D7cw+2HhGvp7Fez55a3K7
ohyDuznbij6Hvny+ewEvPd3JiD2A4eu9JGYQPYqaCr3MTCS+oVB2vb2eST3Xadc9KiWAvrBe4r1AIRm98oOHPrYC0T45zf+9dKiavjjnWb5/nRe902VDvvuB
773SKuA9DJ67vY9h3T3unaS8+3zVPvUNer5rvYy88h14PhNgiL6zOtU8AykCvg3LeD1uT+M98C+QPgtLrr2KkcW9fJGTPBl49T23WrK+PMU1vk4A4z5mV+C+
X+USPk7y4j5Ib+k7YlwwPtGjFr5mWwS+GcswvhoQt75Td/S8m6vyPGlh0T36JOY+w9iZvcK+1DszqQ0835mAPrjMU74uRcg+LCqrPbI9BD7eYiW+cQq1vjNB
3b7DIo2+EFnLvf6pgD7ratM+3w6nvXNFIL2iyKG932XdvlQ06j02jI+9cpdEvnNE9j2nb/a82+DVvekHVz6SO+s9LR2CvsiIGT1CpJO96Vngvf+xPL6UT969
d7FYvQIexj3JjRe+OEamPDGU770q3VO91wW8vcapgL7wtTI+NVoqPaPVpr2mfb29R90HvnnwBrzFpby+B1A0Pqth6D6a+BU+NuTvvjTFlr63FB+9gaspPmwk
4z1MinC+uRDWPGHIv73MRxI+m0KGPYK7jT5IJoe+IwxKPpZV5b3/+vM87lfFvngi373eaQw+UjkmvmxlI76QR9E9j/uuvUt3C72QPJ6+aDQrPh8Avz5Luby+
8qK9PvFRbb1uETi/KAzuvZ68pjublLu+nY+QPaACAjzbHmm+48eJvfA9hL7F9xI+lgcSPiU+ibyjnSc+IJGOvpxd+b5yzhu/Luhkvu07kT7ixgO+tTp+vnPS
y73FYrq+pqX/vn1VrzwKdFI92xiNPdMeCj6th2w+31u6PRWYszxFuOO7ZuvWPncHUz1bEqA7B8IQPvLbGz5t+Le9AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAm3bCvVSeWL76eSi++8adPaBHXL6LxyC+h8IBvj0hMT6vHmK9YxlYvjR+Qr4WoRQ+XEhXPm0ier5ClM69/nMlvsAX
Sj1AkGK+NwiHu/mAxD3D84O9QpV9vrQLj74MJkQ9lJn0vUgANT7o5S29Z1LMPpdWVb+Rpfq9UHTaveqgAT2QoLY+CtdMPn/+J765DRo+bvm/PuziVT7yE7U9
raOdPuiUzT666E8+fGJuvQIasbtDdlM+NgSPPYNKvr1T1pU9M0RRvoBD7b7Slv+91EYpvqk0Az2rbHO+2XKbPdiF7Ly3dWs8l6mGvqftjr53Tdc9BrJaPa0D
rT7v6r09CewOPr6e/L1yDTS+r87cvSzLA74dtBS+T0B8vqPchr7p2xA+STgGvr2tGD8nMzy+naIWvFwyNL/3uSC+RlQKvtFtDL3jtKE9ncq7Pg8yTr7BCwQ+
9EFkvQ9FJD5Wz088yDJOPYsCtT3esv8+1WKZPbRmGL3YdEg+KmeaPmrmaL02e9I9Mrs5PfhzyDyF5nC+x1fGPog9XLuP+Io+L5MzPpqTsD1RFyQ/OckLPVcN
V74fV4Y+/TCAPslgGj12Sxm+hG/2PZqpkz3se+G96I7WPI8yhb2I6Fs+vZWcPeFgMTwe2BQ+b9qUvQbW375Tf+E9dR2oPuzZez3pKi+9VScXPuO0Ir7PP/i9
vgx4vq2nur2SAtm9KwuLPixnjz5Ph8i9bEmAPqpjUj3vZzg98i6CPhNtlr1JpR29W2+DO+mUNT0/m9Y9Q4h+Po1qcD4k8Iy9gqAdPt2tfz5B7Im9S3/vvZhg
rT6Y+im+lYkxvjUt6L0gbiS+mz2CPkRT4j0w4rK+6WoNvXt4ozzWPR2+JVAsPfO6PT7d/xc+EYNgvpLmt77hl2U+lDlzPSWWSr2KSU++itgrvLwR8T6C1gk/
/UGBvuQUqr08iRW/nCrkvhAUw73Yl+29WAfVvX7fQL50r469xuB6vQNEi75uVPg7cPXDvVtPOD3bB1k9eMApPtpcf76zxQY+7tOhvsnMyb5viRC+QBWzPfvk
zL2Kyce+Uu86vjg+bj4nvIQ+mvb/Puq0Hj4yuZ0+xJVVvVt4kj7Merm+oSKiPVGzFTwpU20+JydlvA8WYz5aY62+NclZvfqAG72Kewc/1dF2PX9p8r0XbDK+
aQMLPcN4ab6TRB2+X/WCPmWrH70/lYM9tL/8veb/y7uEBWM+18r6PpthvryPXH89FsdsPsaTlT502zI/olfdvQivaz5vbMq+ehLxvrc7DL/RB2u+iJCyPr5Y
vj0+woo99zWRvvEsp77a5sG+3fTuPrFo8D5L9q4+ZgC+vfy7hr6Qgi0+gNFnPsgFlTypql29MGR8PEXC6j2Yjb09PvKDveieuT4AAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAANObk+vrcKvixRET1WqRe8roZWPhzRuj78AIG+vjFIPb1C0b74KmE+bNv9vSsDoDyKIgy9NyWBvbjW
ib0ZXS8+gEjfPWO3QD8tupY+SM6wvJHr0D3/4YM+wYJtPt4gbz6js2Y+BNNGPGG8PL098P46ngvWvtFVlr4Vju68OHorPlrevjyDkzA+vRksvT+Emb787p0+
TGsXPdWn5j7tPxq9YVJ7Pnyc1z0+irm9m4WovTYL9b3rlFU+LXM6vkuwMzxM4tC+In+cvaABmr5r9UI+K/SQvgQmuT7v3pS9PkWBvjsgML48dp4+JTkiPY+i
mD4w554+PIZ9Ptq2tb27lYI+mT/vPlXeAz5u//Y+fy8gPvhVir45mMO9SQ7Zu2YMRb50ZOS9KEtovq/tmL7+lU29uV+wPSdAaT2ykKK+wo+wvaJK3bzk5fI+
y+lPPqploj4AdaC9e9pQvs37uz33Zc88bgcCPebzZ70M6c68eDtfPqh7sj4fWIE+1zmzPPubFb3OG12++2XivZALPj51yqS9NVNaPvK/yT42rac90F2Bvq3L
u71Ah8M8CK8sPo18sr0irvA9vBKwPYepeD7g+y49zBA+vbhnLD4Z5x06QSbhPTNjkbyjKHW+mhcXPqEHq76IABs+jniCvfOTVr6b9yI+GdCDPRLJh76i9P09
bCA3PQL2Pj6C+hy+zyACP9FQYT5h1UQ+gDCGPieeAz+08ga+IDm3PaLqer4qTDc+Lh6xPYHhUr3Q1xS+5WGAPDZBez7oJDc/k+2jvcJ//DyOGIe+MEw2PMGf
0D77LFC+b7YdvWe4O73ieb29L6hDvuMMWT68lOE+eklrPlZQ8b3ROWo+iV2sPkOsqr7BOJY90q8XPpkMFL76wY++Z/6evZEYAz4qhoK90NcDvo0IS76I0lY9
hrQTPwfMnb7sv7A+TTugvgQwFL+nFZS965ifvtKb070YVBo+CG0mPnsSYj0iGtY8i2aVvpcMm71i6KK+6hJnPkkzuz5S7L68XZblPggsL75hbIk84K57PaBs
ij7uZ1S+4F++vsa1G756ZKW+TLDaOz+Bvz0TqiG9BXQVvv8ZGb/vbJy9FhxvPu2xnb6+/Z++GWnEvWf/AT7fu5I+2g43PsEoNT7CPf4+oC+FPgqlEr6N/Qw+
w6DuPUcZkDvV9AA+njCWvpVEzby6mVs9sQMpPmIJmr27V7W9c9GYviW3ZL6soJI+LKIsPgO4IL5N7mi+I1VMPt/Dlzs540K+aTL9vYQTiz4SEZA+go6+Pik7
g748EXQ941CYPa4QRj4LYE2+bP1CPreyiD42HsM+y3wGPrbTzD25kkS9X9WKPpkyqL5Mkk49HsAAP8NiPD2tOou+m1ZdPpql1T2yrxE+AYhjvgAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAALJnzD75pTM+FRFCPvAf/D5KgV49BbbHO6jOAz/punc+vURvPmzZUT7qoxm/bykSvdcm
YDwE8R0+HkTQu4mVhz6qDHo+feYgPtKYez4qcqg+Za2KPn+9kD4nNqg+Zye/vkvFgj5RcGE933G/vUrolD2fp/a+EDGyPqQEbj4kzxa+29mNPq84ST4AzFu9
FGWMPaFqq75slcM9TjmnPkCCjz7ANa0966iBvb2OQz3sJaW+KwpqPvp/0rwVn2M+oZsEvvn0gD7qrJM+6j1yvlpPSb4m77c+/NU0vG+Xw77b6Wg+jGCdvgng
IL5+mMk+ODO9Og2w2D3DqDS+kt2AvpehpT4s5EQ9Dev4vv/k9j3JLP894DlKPgq+/z2chYo9RY/FvnfFLr3xXhS/Y8G3PWpOpD0FdA8/Y0AWvdxRDb5n9n27
v/l3PgnWVz5SF62+qVOkPaN6WL5c2z+8zF2TPtcexr6pGh89OVkJvtS7ZT6BtNm+SK4RvnL+ET4LuF6+CcxEPIugRD6/2aI+ZStavVmBrj6NmAa+rouCvlNH
1D2Sb+K9FmprPlgN8Tx9sFA++J2OPkm8az4goie9fE3jPTV1hz2CfY89R7pZvBZty71exE6+aB0bvj1efr15EG0+JiVQvvtBwb1mhza+Om+BvhAX37t7VJq+
aR89u1QlqT05SY69abYbPhApBz6o/gQ9wqoCvVJzn76wNbM99M1hvChGoT4KhJK+BVWKvhhdLj7SkEY98d3dPbTPiT4XX9y+NYd9PtjlUT3qKpg9nwaiPjS4
yr13CW++HqDrvJtXob4CsAs+bfS7vg9ITr5XND6+b8jivXqozL2VuVY+AnWyPIP6171v/wC+sy+tvrKhBD6lIa2+oPh6PoWiSj60YQ4+KjSOPpIIQj7j4t88
bPoFvQDYCL905Xa9Ihj8Pbi98j6Tve49+NXHPjFlvb0d9jq+tlAXP2XCFT4IsV2/z0uKvoj3mLz+law+dL+GPRansL4ZD1S+ywNrvazfRL6I8Po+ehEivo5D
k77zZle+Sq8JvlwhHj1k7SC+KTRiPp/+Sb64oAi8L3U2vhND7j3Aw2Y9gFMUPpJ7BL6J+2++tf4Bv73+Rb4+DGi+MuqMvqT4i77wLJe+g/aDPjHKezwlEIY+
fsofPiXWx774wCe9cwJXO6DsFD4Y39C9wgCwvtcoMD5oHNW9ELShvYiz9L5KLBU+lvUXvGiX+Dzb6mq+/HIMvqItyj27wNA9ZCBEvYauSz6cKmm++VesvjXV
Br7dt8w+cr5UPRePLL50vLq+gEl6PkyFzb66cyM+4csXvth5jb3YfwC+XTwlvnmo3r43Cu++fKUBO2Ceor0jBuc8D9zAvjt2Gr/mX5e8LHDwPGZMKj6T3R+9
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAI3GFPktchD6jyhE+MobnO6QeUL6ZeiW9o5oKPhc+LT7JM+g6YvjpvUrJ
CL6g4ag+5wWvPjgZVr7E2KK+lzamug+zfjwJiZK+jkjvvSyO9r5GIjI+bg3VPEMYhr6AGT28RBoMvst2OL7NEmI8OIsivKlfcb1nK9a9fRbHvu/lBD6t734+
LBCbPuZBwr1s61M+JeTbvobQZT5wLGq+FpyaPfC68b02ikG+ZuWxPfh2V76rbEC+FHXqvlJUk74LBoM92eBBPupzjr3zz0U+2horPhCcg7wX6r27GtscPkb+
tj7WZFC+nG77PT5jtz39lCu+dW8kvWIn0b3AwMC+KcisuwaXeD7sBze+iY2fPUI6dL07btE9QZ3+vYLIE7317q6+mtCjvYjX0r1CzhQ9b0jmvm+cv75rywI+
IVryPNarvL5xQJU+ZMWBO+k1nD0nW4I+Mig8vTi0cT0t3XG9fLajvNxzgT5zUIE+7nEzvnjNer6+7ms+WJA8Pmil/j29qII9f2SAvnvfrL3mCSy+8l09Pjvp
Kz7uh6a+f/o4viXY8z4O3iC++p4kvkYXID7I9zI9PCx5PFzsRb3zxR2+dA/ovSbzgr5t6z89FTWDPpurNr7lhBK+GiUpPW0JrL5eNNC9PtHPPK0QM77Uxbu8
UF13PPIfnbzLnJu9I+azvcwPsT5vU5W+wTYpPtMyTT7pwLu9kuvOPW3fub56pWQ+i/JdvmlXhz2bdXK9kUJivmD+6zwCu6A+S7qOvt1z873y9Xs+NZccvjxL
ZzxZsQ2+SdCHvpD46bz6eFo+exOEvgaHPD2rP76+onEDvlUqPb7/FPm+mUmAPdatK76erP696grlvWTiNj5rn1K+EtSrPd+NWT1AO8I80n/tPFLAWL5GUKk+
0IsYPs7iAb5aIzq+bZ3GPSa9Yr7KHEq+fZQ7vtUW7b0pFHc+SQ16vvvJ1L4Z3s48iqCpPdjLBj7rNRY+cOpMvKXdDL7n5Y6+DEjIvUaNSj6lZ545Eprwvtf/
yL41Lp++3FHIPQqwhb3st1W+GvVeurAkSD1T9CK+Qu8DvUr6ID1EwsM9JW1VPntF1j17jsw9eppJPvgoY70PMD499CVfvl7Slj5PVjS+r4oHvLKDebzTR5o+
ZAsEvoZ77L3tGow+qUKAPiMOvD4yXx87wBc3vujMcL2JJg89KTLePVOKiTzL6yO+UjS0vvF5bbzC60E9CxL6PZ9zGT79qj2+Gc9oPdsv+D1/Ixc9Y6KiPaIU
QD4kiJe8f9IZPDAL3Dy68zi+CoA/vtjCyL3QuJ6+j3D3vbpykj7OxZ89XUsfvsYz9L48qdu8Dd22Piu7Eb55+Ko9yNz+vR/PsT2gAaW+Gy8wPhBHVj53e/m9
TxGAvQEaIT4AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACyVO+9cOyoPhXq6D2m/HI+5xjXPsfhCr7nznG9wCGsvAQA
1r4iSTO+D4DWPhYN+70Kx4I9dCUPvuHcYT5hjfW9n2QbveMRZz4ipY4+yHMuvR26Tj6VNKe+TbBdu/+xPr0qz9C7W0BevqyFjLwGhM09tQicPmHJjT4cBEw+
zPoKPxj6Sb8Lc+e+n7LgPot67L4XsLy+LqS6Pr2lyr46DSQ+6iX3vsVrDj6sEea8cLoAvoTTn74NL90+07gfPdJXDD0sAXo+2hjNO8hzN748DDw9rSjHPd5H
3r6rFLm9YF+HvcxMlL6NVOs8btVWPkzfob7ld8O+BUVAvui2+j2Y2089KIj0PSfYdD62sZQ9m3KJvpxMPT4Ke4I8PLD3vMOvlj1/k3g8b1Vmu1Oon72V5+E+
maQHv9PrhL4LHfQ+BSTyvuH1xjupQd09SP5TPtFpzDsgyKA+yba0vpNMXD4Hg2w+mFipPm7pHL7wQ1e9/wl/vgWPR77OAy080M6iPht4bL1PB/O9AlAgvUoL
WD3zDCA+SzpnvZbPUD4iDNo+yHh4vrx5FT2phJc+R9Y9PpV1gz7UhiE/akqrPYD8Ir7DPnk+/q+iPYTRND6vmwA/RckiPiK4Hz7nJ0Y7G2fdPaNQULy9zFE+
2nBIvk3xqz41kiu8ubZ1PpT6O75Rkam+S6VuPrJTLj4W8RO+domdvr3xYj7j7Ae/DGoAvbX6Rj5EAu6++HfqveNYvj6caZ++4AQMPAiUnz0zsDK+KgxjPXHF
sz4eThW+DQ41PhCV2b0T94e9GCpbPjjGlr7SgCM97BnwPSoydj6Wo9G9Z5X2Pd+RnLzfOsc+Hu5jvog/d76xs3W6M3iGPQECyj0e7669DQGlPp+Tzrs8Gtm9
oPd4Pvc3Bb/Thbc+bGp0PuKDML3bSJQ+Nc7kvQ7y3T4bTcq9KWjuPgxSWT4Ugbi+64CdPlKGID7kkQc+AkuHPeshlT4k6pK+GjTMvJWDc76AFI8+orkePn70
fL5/efg+HU8BPixKST6inYe9J7GwPmO7DTxRcM6+W3abPtB8ED7ogw6+gnumvQWSbT3hQ3u9iO0Jvfq5ub5vvw2+T27IvsICo736v6w+g0P8PJZiVL3jm78+
1axIvh5RSr6aHnM+qd+APbDpHr670qO90oiGvZTvaT3EYso8a4MVPpNK+L3MFNg9y9TePiTuhrwWsIq++pZwPM0jaD643wq/oO47Pi+ENz6D/Jq+zAWmvr0T
rD78uhk+5UBdvntXur2pbQs/UQC9vBy3QL6k3X2+VS/mvJVzBb6zs8a9aRRLvkq1yz68q5S+ukjgvm+fVT204e2+5SCAPQYlqz0Dijs+GCObPTVh/TxAP5y9
uKs7veBj3D2acks+fTSaPQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACinsj0vRRc+T0gaPtJA27yInOq9Dkfkvom5
xLx7hy0+hp0cvbU4jb4aweS8L9cWvfFDJT626Ro+2Wr6OxULQD5NQb09gGRUvo7/yj6KWli+gGuMu2sHNT48i5g+u8kFPsgDBj50Yie+ZdutunZ/pb0w5DI8
igYFvyGutr41AJq90+uEvWE0sr4krNY+Dce4vsDceD64fIy9x1fAPja3+77k8gu+n7kRvuDBmD66tD4+69I7vNRJ5L2thqa+jQJTPhwTJz7us/S+biJNPo0+
AT4GRqk+ScIdPc1y0L15M7e9vaJqPY0gHDxDQwA/JajJPlJfiT2Stsw7DngTP6MyDL4Ye529bBsLvqVqiz6xb4w+5RFDvm5mKr4jCZe8QjwPvjqqCb0S8ac+
bBD/vv0o/7wXkX++crSlPVxgXzueQEU+B23ZPUnqBD5BfLw9+4i2PlH0LT78Ags+FGobvunDB71EZRE+/j+LvnKVb74R3gk+5s+dPrWYgzwQHnw+q9r6PatM
Dj5/WC29GAWXvYh67zzlsTA+pEsBvkJEEb3FzQi+WuqJPopJXj0jvJU9rOhJvgbkpr39Jyw9q4EVPmYJUb6iXzG+4ZA8vnpoir2stTe9ub4LvWQL/r7JnXE+
xgmBvFBy+D0qFA8+VgqvPCy1zz5LFiK+RS/4vMQzDD6IQzy9tYffvaDCWr4REsi+VKNXPVAUHj7HF8m9NoUPPQ44Db3s0y0+wV49vqChl72HVyc+KeyQPW9Q
Fb1Sl1m8fUoVP6HNSj4CzIk9SMetPp1YRL32j468IenjvorO4Du0SA8+szUOv9X+/TovuJ++7OKSvokIqz43VdC+SbXBPbmaML5w+00+H0mLPpZ9c74YacO9
yG3HPIVhEzuGYiu+qH8hvlM+nT6U9c88rz17PUvDUz4z3a8+YDdLvpXaIz1iyhs9gjKIvh2QAr7RUoW+XTCePrpCQ73a2x49nQK+PvesUb0sDxK+cCGavuGv
PDxKoSi+JLOgPSVnr73DhNU+hcqWPbbiTL3n49c+W/4XPki4dj2oepw+ZWj+PjfMmT0NRb+9wd5bPYpk3LtnJkw+mZyrvfW0m76Z12o+6XNXvHY5U766SfU9
lmpxPXnDvj4HS5M+U5dxvVBA9j1iNw8+oQF4PZ2EB75l5Q4+kqaWvm2RV74NXWs9YaJ5PoJJm7lU4gw9LG6KvrUoPz4Zzq+9WcyUvDTdTT5f9lw8LXm/vZzJ
lTs5iNw70Gm+PQovMz5kanI+2CgZv0JN/b59prE+iJ5SPVquQD3C9sS9nwhwvbo0hTye/q6+p+VLPn0a2T7cndQ9g9ygvelKvL01VNg9InCNO0X+pD4Dp5I9
axxivFSA+j1POaE+MKh0vHxVIT5Jozw+AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAO5eTPb2qBL6fdQC+5skKPDzr
Wr4inkG9dCQ8Po5kur4t6p68zJwOPnnQnz7MeQ28gZMEPuxDYD4yL/M+7xXLvmpZnL6Nj0a8mZEfva/bUj6n+x4+gnFgvdboML5oKx6+H7wLvzBDS74z/ay9
QqnzPU0E2j4Hz7A+WDiZvu616r21qHi+CIoNvrh4+D4H7ge/woL2vOamu73jxKg8m49IvpFiEr6NfAu+/bGyPfDJzL7ddQO+rzonPlZTIL2NFTY+F43oPcN4
qD6ZtWG9tQNXvn1A/z0oSBY+eFXNPiVGrD4LC7A+1smCPvZHBT5WmQ++srFDvvxuLj5wynU+Ass0PXkKZjtglcw9PtGYvakjAb/3uoI+laBlPu6DRr289zm+
Un2PvZP2Lj7RtZQ9KbOyvSujdb4ckgc/ju67vvJtpL7KZfu9LOcYvi9DUz4klZe9RLhnvlUbUD7C+lS+QQidPklBEj5Hmg6+8prfPRQ5kT0WuvM99wiuPSE4
hD5d2AU+3FLpPBskw7zeETC+5k1VPnA6ST6PuxY+G40FPrrGtb4d6ii+G7aCPknWuD45uXO980povdgznL57zPE92kSPPvnZRr2Q/EI+g45SPnUIyr7ryz++
Ueu2PoM2fj03m5q8Vl+LPZsHRb4yfca9vJR4PgRKI76XLCU+e/IKPcyuHj70Dsu96+SgPogCez6qqVA8bd0mPvn/u73AiWM+/wCfvt7yFr6SjPM8nM6pvVH+
Fb7SsfU+tycsPVecjz6m1BK+MTMQPjXRHD1Hy8M+8z+EuoO2sj2day48NRCVPkGypr4ggiu80bCbPuC5pb5KANm+lgBGvh4b1rz4t/28ddg/PE9rAz/RyOS8
eaOvuFYusj5DTem9brKKPjWgIj1IfqS+lP+bPmaUDD4ZTJC+DL03vmINHL7/REW+0OkovqPPD74fTfC8diIVP45koj44u40+nwq5Pd90XD6qbIq+NZ5RPrO1
ij51CEw9yNK3PaeT7T2PCqK+Eue4voEc0LwRLJW+r84BPsqKjr1lEqi9qPkZPKm7v70H6VU+QuXgPn/gXz4K7t685ZJCPmoxVD2FcY480o99vUtSFD8OH06+
LthlPo+byDnMLDk+Wx8jvgjtxr7gM16+ya2EPeFdYj4muOq+meIfvF03oj3YLZq+HqfTvqNYPz5miKA9cnOpPXX/qbwOZ++8VdiUPkeSnr60OVc+OIZPvjKw
Uz57G1O9e9nIve1ihb4VP7G9P0q9PhhxmLxdKNG7xk6cvpROuL7I8aI+XqD2vT+wXr2AJzw+sAcwvuEstr5MrFc+d6GyvkzagL3KwzW+8LMmvgkrNT5c16y+
Yi4FPgY5Eb5CDRg/g266PtL2M76oMEQ+4MGWPhfIA70AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADoPXM9BUYlPih4
ob2yl6K89XngPjujPL1YPiG+M4GxPFp1urzvXAs/R28EvXp7Ej4yiyc+gxK5PvK64T3fAu8+ZNadPohtcz5o+KK+wTagvgnwWb0rjAC9TTeQvYIEArxX4Te9
YHK3Pmvxz73Zk+U+o+QUP+cAXb6Fidk++D7Dvi4PoL5kz+o+gIFtvm0Q076+som+4QLXOkpzKb7QTpO+Mvq+vFK8sr07sZe94LVYvoYxjL7Dn5e+WEAivqJA
kj3npn+7mhRRPrc6Fj5AxU+9PxSNvYfTpj5lXbe9OvfFPpDGhr50NOw+56CkvqJ4qr1vdYU9JSUlvQPJHD4fe8I95xxsPhSNz71NBmu+OpAbPnWPYT4rQoG+
zHItPoEc+T6DfLs9/3qhvFoeuz5cdMQ9PPumve/vwT7Dkqc+2j91Ptq//j36P9M9WGXqPbpkiLtWDk8+yTXyvmffqD2EF5Y9Te7nvSQYdz2EUA4/ahboPU0R
g77u2T4+rWciv17qUTzVfQI9rX/vPrAi+T12uju+sRygvkUOcj4WZYS+yjHtvvFEaj6j2iq9d+CCPQrwxL00TMM+rPYkvjhvPr5FSUq+1qMlv3WiIT494Eq5
hM2BvIMEhz52u3Q+OUd9PLFKDT1/OXa9sem5PYmJzD5iFYw+2TywPhQ0k72xnZy+37y/vZGaiz7DvYK9IA2VPuGriL6tDZY+s5wXPnuFZb4CZye+iNRhO81s
Pr5Fr6I9m82bPrsFn74sqGE+2j6CvAHjQD0DhSu9pai7vRoJkL0MPaC+3h4JvqCKAD4KoCi+U8oFv3GPi70JK7k+oSSQPjzRI76xD7C+fKSuveWhBL57lB++
T6d3vkfRob5+vEi9DykgPtp8hz3y+ac+eu0TPpRV8LxJ+ac+vBJuvMJ0XD6BcNO9cWUYPyO0Ur4axvi9GhFsvj2MG77f1xg+hOI0PhPRPD0bJ9U+36W7PlAA
qj0e3Di7XYbJvdi35j36gtE+Tu/BPcmkWT748Uk+ShCvvdmEnL5F/AQ+PdzovR31iL5oRaU9sGyuPXo5Cr5TAMI+uZiRvg+nlr4ljmy+VdUZPqusdrxaCW+9
jNNCPuqrBz9RspE+f1iCvo9+k77vxHq8WpCfPnHlIz58rn8912fUPIxJor0qCEk9xilRPlh5jz2fd7A9OhKuveEhLz2J0YE+/jBXPrYkrbxcJNE+jnMlP9TM
CL4ALRk+l86AvBI2gr0YD2G+eVVcvq/JVz4nkvC9aZT4Ot4PND4hGP29fB+GvUABx74264S+cD1dvLVCkz5H0Uw97iT2Pg9Rwj7hno2+3bkGPp5q4jzRn4u+
1WuVviohI766ffm9lc0yPgv3hT4quIY+EhAMPPxARD3Zqig+14m2PQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAEuS
Lb3mrZ4+pMPrvSIziz5Gf44+yuDmPeNhY74wv7G9jfD+veBnKD4ymP07Ow4kPz23pT1YPlK7GXOoPqlWTz4Ld8a+U91iPmZoiD4sHYE+v7QyPvGqRD5am929
i0fJOykmSD4DbAk+dxSUPR1M6LwTzYo+Od9DPvLYOb7ypYK+DgyDvZBHsT2qRAe+HRCJPlfoRb58Kla+i7YBPo9QT76WfME7ucP7PuG+Mj4/qqO+R/RuvOJk
rr69Yvi+T0uzvfBm5joyPTG+q7wuO3IVJr5dPFq+kY9WvGT5fr0nleE+zuSZPDjkiz39v78+GSLyPmdRSD5Z+Me8S96Fvi/UmD0BhV49ukUoPHBCl76+cco8
Dt8Cv541k77tkx48lHXgvS9s6L4mg6++8aVMPi9B0Tzg0NG9QgfcPQRgW72SYPm+JTYmvgPSjr0Gbwe+MnX6Pc4/cb6rLBI9/tWnvSL5qL684Zc+poaSPnt2
QLwl+x69K8c3vkvDIT5ix608W5xWPrpbBL7DfTM93RgpPZT55j6S/vu8oxkNPuOZkz6sIIA9z7fOPZUGez0WXkM9szkFvS/GRL2h65y+3EDivG32tr6vJUG9
5s6OvcWEjTvyjcC86YevvTwrUrx1YFe+7XcfPhpSLL4rGBK9SB2tu3qJnj2m16a+qujXvtdqfz6lWCC+KCd3vfZ4i73WQnm+VQ33vTtnCT76fZ++SGXPPaac
Crywsz++VAKDvQIQFDwj/U++7iW0PJRUiD4JqQo+1JpaPUEjUbxJ9Y45Zt+IvrLS+T5E6cy+awkqvpeHOj6TiEc+h01fvhy8sDt/HxQ+wpgpPuMWGz1Ivgq+
tF46vNpHTT7GsUw+G+twvdGGET4DhV6+Be8vvpZpVbx60A8+LWeLvLvLVb439PW+4yBAvn5pF75uGRC/lLe1vjBH/T1KL7K+4AEBPSGIlz5agRo+J6DGPWhv
Qr1vm6Y8uB0ovkUaBb6e+kW+lZEVvi7EyT4yS6Q+Z/p2vn2jub4R0KG+szpRvlO3TT2OX08+YFMqPMBeAL76uWw9YtjMvWykPb4Pemk+ZQGRvsszk75wJo4+
P+xFvnBshD3wV18+hoqCvkh3oL6idR4+IfM2PAWSSr1mhp29fKofvzvLtrxysEU+p1UqPhn6Gb5t06I8CoNrPJKaMr5PRUU+xGcqvdA0yb3I0ps8tr2MvspU
ur2CFBK/bz6jvnrFwz3FFZm+IjUGPmApvj7IOnQ+N2KCvE2oST7WEwk/XsASv7agDL6/BEG93VGkPKRy3r5k8449KY2SO+O9kz0t1tM9oSiTPXaHEb5tiHs8
1W2TPj5qnj6ST6g+EAGovQa7Wj7pW8a9KHxmPt0bGz3E/aa9V+EsvvFOnjwfhgg9AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAANoqSPKRJor7BiFs9x+iqvhFXH72t24I9teWoPLk5q73HRG4++cOvPkd7Dr3BZBS+U6LHPuE+dz3MKSo+mC94PaAIjb74EKq+O5uVPiq2lb6MDEA9
ra2gPc+Egz2J/rQ9+9fcvZlTBT5rZFm+N2Elvv8M1z6P8/Y+LswSvoAUlz7/uKm9RMQov8Jz5L2j1Q2+OswNvr4zxTvXbcY+wVCHvgdj9b0CRo6+HlEKPp/d
971hGcc9FoHCvp5TI77XNcU813MBP70/XT4rkMm9pbi0PgAEbT4mu5c+LHCmvsAyPD5Lhnu90JUCv3UgXD1zOwy+oCBrvOMNrb1J+92+GtdlPXmh5b3EdY89
PPAqPeEOOT5mux2+QclyPuoUmb7LVks+li7hvQNs1jzEsOY97DddPZFJBL8/tQq/YJQyvlpgwL61r/y9DvmBvfxD271c1YW+VCiFPqrkIz7wAUs+bvl4PttA
aD1bnrY9dqFDvP20/z2YCPM9ceigvoKGpD1tHlM+01QFPnLwrjxA+mk+5nuHPdmUkD6nciM+UPYovsdYMT5faQy90FryvRu6Zr5kcZG8NrACv+264LsDHaw+
5z2XvVFkZT7Zs8c+8PryPdKCTD0Zk6O9xtRdPQkkwz0z/H4+7zA3Pq4Qpr1J8Ju+utrFPn1j2j3155w+Gn5dPWDDDT6EUdi+CzXVPJEnVr6tTQ+9MsmUPaZc
1b0aZ9k9WWd0PQgbwb6Ed52+ldQVPwajEz1bx/c+EX7rPplBNL7hd4E+YC+Pvolifr5chyU+9EmtvrpwCz7ETdg+TgjzvX++bD5N3Bq/PoRFv+kTKb7Mibe+
lBxKPhoHIT1lbII9koBwPqjZijxdPnI+WiaPuyIwKT4dE9o+Es17Pqj1A79s8hc+AdTNva8ucj5uALy+fX1QPiVgQ78Z+hE+aoYpPtR7Wb36zqE6Fm+kPkt9
Er96k5c9EnSpvM/3BT7nL00+ny6FvrtWjz1bA7A9j1M+vkRqOj6Uqvg9gwYGvhk1Nj5hWGO+KcWlvX81yb13oqe9k3WCveLgvbodDgo/+YCnPAwZpD6UoFu+
FHwqvGKo8ry/HZ6+ERNbviz5zr3nP6i9I1GXvRJGHL4+mfu8Ue0dvuDAar0MetQ+Ie+uPXayxz41YwA/fb8Tv3zDl75rPIG8ys0OvgxWfr6Vmag+6CQFvmjb
CD/zEYq+v9GdPQRZSb1iDwW+9Vp2PWwhEDzofJQ+W8UbvgWacL1YUro+XLbFvM7ARj4ewmi+I+i0vXANgzwwAtm+8vNjvq+/Lr4++IK90xIDv+ZScb1+DNO+
uzq9vlbko74ka3g+irs8PobwAr54OmE+H4YlvA9XOb6dOQG8ur+NvJztEb0koKY8I3V9PMDUTr0AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAACud5G9yZcPvhXDur4OMYU+BZuevQCWGz2QnAa9pjAiPldI0T78Kiu+zPASvtNqs7629Yk+5e8qPiEvKT4zPQI+uTeZvTxoDL8z9Y88
gew2vviOQr7spKK+U9MtvVVHaj67+4m9crttPgl+hT4TSPM9Hb14PVvZcL6aWa4+FsDMvgrc/DzwDKI+N44nviLmH79pvwg9JAeePtLl1b7vBxq+HE8CPgBc
kz4ZHEs9ugiNvWXCqj6HMPI8X3Sevd094z3N+Tg+H8e3vm1VET9GgN09fjbzPUdiiDt56sM+tp9lPjC+yT1Pfam9W60mvv2Nqz732c69CLVCPZwGMz44jAU+
rMUrPscXQL7rkMC9czcDPGuxpL2bzV++sYmhPeeJij7MxIW9PqUOvndKWD7H00y+5GLWPqC8u76/2hW/R5WwPX5GkT6rnEa8Uqz/PVVo0z6TKsQ9JDgkvXfB
K71/s5c8rYifPrOXPr5zK3y+nBgmPsW1vz7WJ5e9gzg+PrOgsD412li9GVptviT/bD5fro48dX8bviZU67viPjA+2XaKPY7xpL6QrvW98nTfvvXLeb6237A9
W8ZwPmsHor2wvea9RYVgPUufur6cV98+70k2PVVKhL5ygW09FfmOPZYb1j33HQM+QnKWvWluoD3OVB88Ayk5vd2XeL3erKM9r2LOvoT+tL4KE428WNL8PDtK
Pb6yjsy7lWWJvmcslb5WGg4+TFgLvl/LIL/A8LQ8hy6NPqDicL6z4I29qMrnPR1VNT6ItGQ+ZqylvhZWirzCTI69rpO6OD4S6r3D9YI+82gLvj6iFT2KLnk9
6qUhv5AUVLySAU++gFS8PhbC/L0ySFq+M3Ofvsozoj7V1NI9/c+XPeHHuD4dqHC+9E2VPutV5j3SEa88lb+LvjxyXL6z+Hi+J5rVvvp2tD05xX++HjjJPbT9
Mz6udkW+vmiDPpEg47zmB5c9KCEpPc6VBb5o+Sg+NQcSPhk6+75x+bs+R3t2PkvRTz6djAe+2Xm6vu6tfz4gNtW9YCvrvd5RdD7Y5pe+3QkyvoNP0T0q0ak+
i4INvY9uw705XWW9FIufvlXi9z3tczM+HgjIvDzW0b62ppY9TDFUPj4ZwT2Blx6+nZAAvE+bYzzq/fu9RraYPIlOqb6KHiM+26rmvTcWOr0BSAy+7yuRPo3q
nb18CyA+spNNPkgNeT4doYu+u+l7PTMt372Ynxm+CrN4PkC9yjwS4809oZ7pvVSRKTzCnVk8DN0YviCDCz5bbFS+Ty4Lvlqli77O5vA9B7Ewvl8hfb5Rlo69
w3d+PvJ10L0pO5O++A+vvULeqj4PGWC+1IUAPuUqFj6X5Ca+se1pvlju6D3YPKY9uuGDPSVy0b2Cb1I9n1XwPQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAABN+5bzZLxC+b8rrvI1WHT6y+1K7H4lyvrvqGz7fvaK+P0BLveb9K76Rq5++bzwIvkivprucHaC920AHvjIQSj4LBi2+
trhtvkjY674e/3i+btaEPgMYULyt6S29p3mTPZ4DUr6vKmU+q0htPTinxb2+7oc+dbBhvUQOyzwBy4w+1QHlvjizjL7awDs9vN26vmIMQj1CtDO9Sv3tPn8t
nr09TQc/SeYjPmWrPT5d8KA+Kc8fPp73oj6hE5G+55wGPWerbz2/uZY97eb3vR3oHz1wthQ+9YlLvfrLjzyRiBM+l84ZvlyDi74Dwqe9VJwqPow+k77WBga+
n5ydvpDPLD4oEde9ojWovgfKYz4drpQ+WCWfvi4Ymz6E3+O90YQyPoS9tj4BRss+thuDPtx7+74f6Pu9ZRCXPlOuSD69Dqi9iLILvb/YQb4LnUq+7VJhvp3W
Cj5JOg8/asXWvW06gj5D9YE8+rGvPmqSPr7josK8G0vivrmJNb7TGxY/Twm0viBX0b3NCDI870C2Ptb+PT6+o9A8IKVjvptZsDvicho+5dyxveZzRD4DMds9
bC6SPvXQaT7PjLO9zy7JPtAJBz9oDTa+VeFAv9WItj5xPdA7w4nnPgHyO76YctW+1SkoPm20ib1S2hu+KF1DvTwYXzypmv+9WOMavgF/gj51jjE91JLRPkBP
vT5ITfC+dfNkvv2+B77ExzS+BmtBO90kFD4llti7+Te1vTvLJr0bW5Q+/nCvPabbmj2CuD8+1dzsPozWi7sPKkU9M7o/vmj3gT508Xa8lgYXPf5DhT0Xrvu7
MWOyvRrb+D7tQTM+jvfQvZd1GD6qSpO++NNuPfo8Jz57G7w+VnE9PUgLm75ZloA+8hH+PTQ5+zyb4qo+ossIvgaonT4EwyA+DCVUvpZJ+DtbPA4/hRn1vafO
qT50uz67l15BvKc4Yj6BNjK9IJd/vpV3gr7/A7I+ryP8PScI077wavo9OCK0PbVzSj2J3n69cOKVPXXWHL1ifRi+KPSCPq/6GL2lW/a9cxVEvjuMarz5Z1g9
1GRPPtR3vz2zmPQ7eLncPoGuID3oRXU9op0NPpuZZz5cPYk+9UMCP7g7m769jy+9IG9MvdfoLT4/VHK+WP5ZvciFFb/nb7I9H1JUu+vmzz0WuaY+dQmuPqqe
lD5WdKM+XjEFP3nEh77RioM+0TNJvUqOaj43pYw9sQFnvjm8CL00m3K8mwm1PoLj8ry3R52+7xe4PZuFzb3PL7I8vqbCuv2SYb43Gsq+id6SPskfNL46d7G9
DozyPkgDhD6ml6y+jxk5vmuAVD73VLm9H/MfvqVP/75DTpe+xW9NvvoGEb6X7ts8dmcoOw+Pib69vFY9yvetPaGkQj79WlQ7AAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAbFqQPjJnh73tAJy9q3DFPn8Cir5lYfC9LMB9vQAiCL338ga+U9Mivl3Reb6ZBK++dxmWvI0NvT5nhSI+
q4Y5vX+qu75JF9q9jbcQPvmXXb7ovoa9uem4Pb2Yqj7g704+5NE4PmKkgLmtxng+OAaCPn+lHr0t6rg+DioKPO5Kpz7vc1c+RHOjvsAsiz78piq9a+E4vb9n
m76ht689uQxOPjNFyjwQRyy+REqevI5rJT+314i8aI1YO6++SD4ZjZY+0pWtPrBtTD6jfta+vV3XvoYylD05umY+ZxWEPtpemL3UVcA+sstgvb7Pjj2WlzQ9
AcznPgbmdj2DPaw94wsdvqRUAz64JJ4+VrTsPcPpgD46rkC+ds+6PmHgrr740hS9YotAvZ9zu71pAHm+VnOJvoCkw74kyb++YYq+PdI+jb7vvs29Zo0aPvUB
WTxLMDc9ZmPDvY/tbT5tqpy9ISFxPWtrAD/g/3w+M2Z+Pv6s6rz23e4+BruvvsVYwT5y1hO+EhnxPEK6/z4J31S9G8YCv7bjPTwvL1M+E+QWPKUeWL6T1TI+
5arwOw2lg71chqW9KksBvrn8gbxPFhy+MRYNPhubtz3KrCE+fkdAPhX1Oz0GjNc8yNESvvphVb4sYgS+36kZvi/ihD4FN18+/kUrPrsLL76lhZM+cVMoPi05
Db1brUU9h9CaPvAabj20Xrm+dmeGPT15774mosU9AfqCPsePwL7j7oM8qKjkvQwkRj66V1i+QrKcPg+JTD7Pt7a+TyU1voAFmL6OVAa+ihOmPtyCpz7mgYI+
hLKYvteOYj4uiVW+oAoSv913Mr3Hwwk+Kc8avscdEb2nC569OWVePZ8Vbr6Bq/Y+nBXAvSFZWT4L6Q69mcKPPdMmn74wc4Q6M9uwvg4MLz7W3b4+PJLnPOWr
Fr4nPTi+f/YxvlIepj7mM7U+vkx+vbsgDL2sw7u+BTn/vreISr0oiHU+9dYVvrCqKj6pq0Y+agaQPgtexr6NUwM+y0DYvTVC2j2cPxC7wi9pPtl5rz2VTwM+
FBKPvheMxjy6J5w+2fa8PoE3zr30sDA96KMwvtfkPj5JaD0+cBjivu8LTD6/ZkK9g03MvU8rnb1/QNY8KT+pO0YCgz1DU6A+m9LGvlEEgj2ODay9cZtkvhMl
hb6gCk8+lXvFvFgcur09jVY+zuCdvGvSRr5M3XM7bRa5veGerzxnsTe+qSKZPrCgqr5FIKM9mnGkvXZJG7wKw4u9uYkcPlULAj7ivp6+LyG8vvhcfD2oYIu9
Go2eveFkGL+vMKK9elCLOY7XAr/qFeG+UC8TPm4UBr6y7K29uiFPPqIGbD4w38C+O3RgPosXiz6cLrG9pPQ7vhaVGbzQ++a8AoGFPhkHYL0AAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=
""").to_float32_array())
static var _layer_2 := _rows(17, Marshalls.base64_to_raw("""
CI42vsRkxbuSlCs+wtPwvQ7A3j4BOLq+ePERvr0B2L2bDUq+eCnRPY/ynD0mc5U+UQnBPt7jNL5M8na+a/MivdTItz2FETY9o30nvi4UTb0gCWk9vB+GvgEl
DT6DGgq/4oCLvsYNEj2xiUg+9p5HPTgTBz3B7oC+KtcbPsNHuD5wOyO+rNwCvZLkYz4XfPq8L1uTPo9Ut70g1IC+wWZZvbAHLL4YlwA+keclPXDK/r3VUco8
M2p1PIwETb3E1ku8+zrlvnfJf72El/I+ZhlYPhK/b75LC6Q8aLtAPoD83T6+35k94ifnvDctFr3BLBQ9lCXPvFi8Yr3uUcY9RxyxvTZemb5ET7y8jgaTPiOG
CD48WQe+cZA4vProHT79nH6+S1ubvnX1073Lwa0+X7C0PGScvjynJra7viKpvMuRAD3/qBG+oWJrvH6qHj7Lg7i+yKCGPgSqbL75gIO8rboAvkRSbb6+ULS9
9+OcPgqymT5Ue08+9Q6Mvod7tz0tZja+55n2Oa4cKT0JUje9e1VxvT+L47wo41M8ZGzoPGIEUz37RgG9fXQtPGLVFTxCRti8J5g/PnBpX70LNBu+EpX8vRF1
0D1oDxy+0arfPG223z76Hga/a73fPZ3t1D6OhRE+KAfmvGVxJD2z+H28D4SHvqmVcD4D9hO+WWEJvjQ4gD7E+Rq9UUW/PKCroTxIApy9e6dZPjuHc71C7yu+
txnLPO68hL5hb5I8Yz5zPlIx670PPn+9d5cmPu6sEb7jyZi9qUC6PNmgAj5YU0u+GQgmPk75GD5M4QG98b8PvmuGob0dd9a9BcOIPayjJD0V7Z++dvb+PWJ2
87xj3ee9oXZTPohAGL42TI2+Ps7UPlyhuzwNQMQ9EWZfvSLVFL0tHJm+k8TNPp3SZDv/rfu+BtpAPY0+vD2/r5g91ppPvs9P8b1UoAq+sAziPVRMvTzLlkG9
MwPAPRkDsjw/nPO9G9+jvAEsZ72eNck8R4X+PCyBM75V2yS9AmjDPW8bY71w9+e+rCTUPmdpnTxeOPy+6I4RvSYS4D59Zxq+ZRfRvrakQz5cdF+9kt4SvirS
OT6J6tY9vXvOPuk1vb0oTdu+i+jzPegeHj2IObQ7EVfyvFiZC74pTNM8ySEJvuih7D0kKxg+2BCxPlGKj72l57e+hIg9PS8qNr1QIzk+udcnvjFFrL1qXbk9
jzZcPEjdBL5TCXM+dEq5PhS8FL3Rl9m+cqpqPaQNrz6kTQC/afA8PV3KzjtYhxq+hD7DPaCYSj13aDY+34WVPf/UZjwuybO9lf7TvlcJpT68/4c8e/D+vik5
mT7kV9e9yuoEPUkcjD1/k3O9o22HO+7pwD3khcG9DYV/Psm8prxid7q9B+XSPUKEx70AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAADO/vY9AAAAAAAAAAAAAAAAEEbXPQAAAAAAAAAAAAAAAN12lb4AAAAAAAAAAAAAAACo2ig9AAAAAAAAAAAAAAAA6q1KPQAAAAAAAAAAAAAAAOpH
Cj8AAAAAAAAAAAAAAAAXcT+9AAAAAAAAAAAAAAAA3/q4vgAAAAAAAAAAAAAAAON4+DwAAAAAAAAAAAAAAAADW1o9AAAAAAAAAAAAAAAAdLr8PQAAAAAAAAAA
AAAAAB7WRDwAAAAAAAAAAAAAAADZW1a+AAAAAAAAAAAAAAAAd4rdvgAAAAAAAAAAAAAAAMdaCb0AAAAAAAAAAAAAAABbMLM9AAAAAAAAAAAAAAAA8NQLvgAA
AAAAAAAAAAAAANdTfj4AAAAAAAAAAAAAAACYkLm8AAAAAAAAAAAAAAAAjh7mvAAAAAAAAAAAAAAAAGOvtz4AAAAAAAAAAAAAAABXXQM+AAAAAAAAAAAAAAAA
hT+ZvgAAAAAAAAAAAAAAAPsbNT4AAAAAAAAAAAAAAACW6Ho9AAAAAAAAAAAAAAAAvMRRvQAAAAAAAAAAAAAAAPcazjwAAAAAAAAAAAAAAAB1WP49AAAAAAAA
AAAAAAAAKi/gvgAAAAAAAAAAAAAAAMkWE74AAAAAAAAAAAAAAACo1IY+AAAAAAAAAAAAAAAAJQd6vgAAAAAAAAAAAAAAABFjmz0AAAAAAAAAAAAAAACgl8C8
AAAAAAAAAAAAAAAA/nfpPQAAAAAAAAAAAAAAAKDjlj0AAAAAAAAAAAAAAADnPia+AAAAAAAAAAAAAAAA69ulPQAAAAAAAAAAAAAAAAWsoT4AAAAAAAAAAAAA
AAC6zlC+AAAAAAAAAAAAAAAAWEm4vAAAAAAAAAAAAAAAACO2lz4AAAAAAAAAAAAAAADKvD29AAAAAAAAAAAAAAAAetrsPQAAAAAAAAAAAAAAAE0YST0AAAAA
AAAAAAAAAACM+6M8AAAAAAAAAAAAAAAAwsQ0PgAAAAAAAAAAAAAAAMJB6D4AAAAAAAAAAAAAAAB/Zwc9AAAAAAAAAAAAAAAAdfZDvgAAAAAAAAAAAAAAAM8/
1b0AAAAAAAAAAAAAAAALsPW9AAAAAAAAAAAAAAAAWNwNPgAAAAAAAAAAAAAAAFdSGb4AAAAAAAAAAAAAAADzzja9AAAAAAAAAAAAAAAA2Y2tPQAAAAAAAAAA
AAAAALCQd74AAAAAAAAAAAAAAABOHmy9AAAAAAAAAAAAAAAALPrxuwAAAAAAAAAAAAAAAMPvNr4AAAAAAAAAAAAAAABHQNQ+AAAAAAAAAAAAAAAAeQ2ZvgAA
AAAAAAAAAAAAAOt5bz0AAAAAAAAAAAAAAACKrH++AAAAAAAAAAAAAAAAR4THPQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAA==
""").to_float32_array())
static var _layer_3 := _rows(17, Marshalls.base64_to_raw("""
O0p/PQAAAAAAAAAAAAAAAMvtHrwAAAAAAAAAAAAAAAAd5fk8AAAAAAAAAAAAAAAARtwvvAAAAAAAAAAAAAAAACd6OLwAAAAAAAAAAAAAAAAErNe7AAAAAAAA
AAAAAAAARkYEPQAAAAAAAAAAAAAAAIkvjDkAAAAAAAAAAAAAAACAAk08AAAAAAAAAAAAAAAA9JrdPQAAAAAAAAAAAAAAAJMsuz0AAAAAAAAAAAAAAAAHqRi+
AAAAAAAAAAAAAAAAMoKbvAAAAAAAAAAAAAAAAG0UoDsAAAAAAAAAAAAAAABYzti9AAAAAAAAAAAAAAAAK12iPQAAAAAAAAAAAAAAAAAtxjwAAAAAAAAAAAAA
AACzRbC8AAAAAAAAAAAAAAAAJWjvPAAAAAAAAAAAAAAAAA5zf70AAAAAAAAAAAAAAAChoRW9AAAAAAAAAAAAAAAAzw6HuwAAAAAAAAAAAAAAAN8E2TwAAAAA
AAAAAAAAAAAFIt28AAAAAAAAAAAAAAAAxxWiPQAAAAAAAAAAAAAAABImfL0AAAAAAAAAAAAAAABnw5O+AAAAAAAAAAAAAAAA+lsbPQAAAAAAAAAAAAAAAA1o
m7wAAAAAAAAAAAAAAACxpUU7AAAAAAAAAAAAAAAAfI7APAAAAAAAAAAAAAAAAOThAD0AAAAAAAAAAAAAAABwHgU+AAAAAAAAAAAAAAAAo9m9PQAAAAAAAAAA
AAAAAIrymzsAAAAAAAAAAAAAAACUqIM9AAAAAAAAAAAAAAAAlVctvQAAAAAAAAAAAAAAAKi0Qz0AAAAAAAAAAAAAAABdQGs9AAAAAAAAAAAAAAAAVwlKPQAA
AAAAAAAAAAAAAGCvprwAAAAAAAAAAAAAAACPuRS8AAAAAAAAAAAAAAAAB6sZPQAAAAAAAAAAAAAAAKoK6D0AAAAAAAAAAAAAAABpkk29AAAAAAAAAAAAAAAA
TgOGvQAAAAAAAAAAAAAAAF8rLbwAAAAAAAAAAAAAAABGr1y9AAAAAAAAAAAAAAAAgi/KvAAAAAAAAAAAAAAAAIRyTTwAAAAAAAAAAAAAAAA3lEY7AAAAAAAA
AAAAAAAAiSaLvQAAAAAAAAAAAAAAAABSnTsAAAAAAAAAAAAAAAAPytC8AAAAAAAAAAAAAAAAZGxZuwAAAAAAAAAAAAAAALdiej0AAAAAAAAAAAAAAACGHCw8
AAAAAAAAAAAAAAAAeHdrPAAAAAAAAAAAAAAAAJdqqzwAAAAAAAAAAAAAAACB5RC7AAAAAAAAAAAAAAAAJL2fvAAAAAAAAAAAAAAAALcPPD0AAAAAAAAAAAAA
AACs2nA9AAAAAAAAAAAAAAAAcj09vAAAAAAAAAAAAAAAAB6mAj8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAA=
""").to_float32_array())
static var _addresses := Marshalls.base64_to_raw("""
PwAAAEAAAABBAAAAQgAAAEMAAABIAAAAVQAAAFYAAABXAAAAvAAAAL0AAAC+AAAAvwAAAMAAAADBAAAAwgAAAMMAAADEAAAAxQAAAMYAAADHAAAAyAAAAMkA
AADKAAAAywAAAMwAAADNAAAAzgAAAM8AAADQAAAA0QAAANIAAADTAAAA1AAAAPcBAAD4AQAA+QEAAPoBAAD7AQAA9wEAAA==
""").to_int32_array()
var _table := _addresses
