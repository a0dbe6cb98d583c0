## A policy's state as a saved game holds it: the start of the policy file's digest, the arrays, and a CRC-32.

const Arrays := preload("../core/arrays.gd")

const _DIGEST_BYTES := 16
const _CHECKSUM_BYTES := 4

var _policy: PlaycallPolicy
var _digest: PackedByteArray
var _size := _DIGEST_BYTES + _CHECKSUM_BYTES


func _init(policy: PlaycallPolicy, digest: String) -> void:
	_policy = policy
	_digest = digest.hex_decode().slice(0, _DIGEST_BYTES)
	for space in policy.state:
		_size += space.byte_size()


## [param arrays] are in the order of the policy's state.
func pack(arrays: Array) -> PackedByteArray:
	var body := _digest.duplicate()
	for index in arrays.size():
		var numbers: Array = type_convert(arrays[index], TYPE_ARRAY)
		body.append_array(Arrays.encode(_policy.state[index].dtype, numbers))
	return body + _checksum(body)


## Returns null if [method unpack] can read the bytes.
func check(packed: PackedByteArray) -> PlaycallError:
	var is_long_enough := packed.size() >= _DIGEST_BYTES + _CHECKSUM_BYTES
	if not is_long_enough or packed.slice(-_CHECKSUM_BYTES) != _checksum(packed.slice(0, -_CHECKSUM_BYTES)):
		return PlaycallError.bad_input("the snapshot is damaged: its checksum is wrong")
	if packed.slice(0, _DIGEST_BYTES) != _digest:
		var cause := 'the snapshot was made by another file than the one that "%s" was compiled from' % _policy.name
		return PlaycallError.new(PlaycallError.Reason.VERSION_GONE, cause)
	if packed.size() != _size:
		return PlaycallError.bad_input("the snapshot is damaged: it is not the size of the policy's state")
	for array: Variant in unpack(packed):
		for number: float in array:
			if not is_finite(number):
				return PlaycallError.bad_input("the snapshot is damaged: its state has NaN or infinity")
	return null


## No bytes stand for the start of an episode, when the state is all zeros.
func unpack(packed: PackedByteArray) -> Array:
	if not packed:
		packed = PackedByteArray()
		packed.resize(_size)
	var arrays := []
	var start := _DIGEST_BYTES
	for space in _policy.state:
		arrays.append(Arrays.decode(space.dtype, packed.slice(start, start + space.byte_size())))
		start += space.byte_size()
	return arrays


# Godot has no function for a CRC-32, but a gzip stream ends with that of its contents, and then their length.
static func _checksum(body: PackedByteArray) -> PackedByteArray:
	return body.compress(FileAccess.COMPRESSION_GZIP).slice(-8, -4)
