extends SceneTree
## Steps compiled policies through the inputs in jobs.json, and prints what they give.

const DTYPES := {
	TYPE_PACKED_BYTE_ARRAY: "uint8",
	TYPE_PACKED_INT32_ARRAY: "int32",
	TYPE_PACKED_INT64_ARRAY: "int64",
	TYPE_PACKED_FLOAT32_ARRAY: "float32",
	TYPE_PACKED_FLOAT64_ARRAY: "float64",
}


func _initialize() -> void:
	# It takes effect only after this function, even if an error cuts the function short.
	quit()
	var jobs: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json"))
	var found := {}
	for name: String in jobs:
		found[name] = _run(name, jobs[name])
	var file := FileAccess.open("res://found.json", FileAccess.WRITE)
	file.store_string(JSON.stringify(found))


func _run(name: String, steps: Array) -> Dictionary:
	var policy: Variant = load("res://%s.gd" % name).new()
	# All are encoded only at the end, which shows that no step overwrites the results of another.
	var results := steps.map(func(step: Dictionary) -> Dictionary: return policy.step(_each(step, _decode)))
	return {
		"spec": policy.SPEC,
		"message": policy.SPEC_MESSAGE,
		"digest": policy.DIGEST,
		"results": results.map(_each.bind(_encode)),
	}


func _each(tensors: Dictionary, convert: Callable) -> Dictionary:
	var converted := {}
	for name: String in tensors:
		converted[name] = convert.call(tensors[name])
	return converted


func _decode(tensor: Array) -> Variant:
	var bytes := Marshalls.base64_to_raw(tensor[1])
	return bytes if tensor[0] in ["bool", "uint8"] else Callable.create(bytes, "to_%s_array" % tensor[0]).call()


func _encode(values: Variant) -> Array:
	return [
		DTYPES[typeof(values)], Marshalls.raw_to_base64(values if values is PackedByteArray else values.to_byte_array())
	]
