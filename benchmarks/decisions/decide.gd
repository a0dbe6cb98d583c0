extends SceneTree
## Times a decision of npc.gd, and prints the microseconds of the fastest round as a line of JSON.
## The arguments are "step", "group" or "scalar", the steps in a round, and the layers' sizes as JSON.

const ROUNDS := 5

var _script: GDScript = load("res://npc.gd")


func _initialize() -> void:
	quit()
	var arguments := OS.get_cmdline_user_args()
	var sizes: Dictionary = JSON.parse_string(arguments[2])
	var observation := PackedFloat32Array(range(sizes.observations).map(sin))
	var decide: Callable = call("_" + arguments[0], observation, sizes)
	var steps := int(arguments[1])
	var best := INF
	for _round in ROUNDS:
		var start := Time.get_ticks_usec()
		for _step in steps:
			decide.call()
		best = minf(best, float(Time.get_ticks_usec() - start) / steps)
	print(JSON.stringify({"microseconds": best}))


func _step(observation: PackedFloat32Array, sizes: Dictionary) -> Callable:
	var policy: Variant = _script.new()
	var noise := range(1, sizes.draws + 1).map(func(at: int) -> float: return at / (sizes.draws + 1.0))
	var inputs := {"observation": observation, "sample": PackedByteArray([1]), "noise": PackedFloat32Array(noise)}
	return func() -> void: assert(policy.step(inputs))


func _group(observation: PackedFloat32Array, _sizes: Dictionary) -> Callable:
	var client := PlaycallClient.local({"npc": _script})
	var group := client.group("npc", true, 0)
	return func() -> void:
		group.submit(0, observation, 0.1)
		assert(client and group.poll())


## Only the policy's layers, as plain loops. It has no activations or sampling, which is to its advantage.
func _scalar(_observation: PackedFloat32Array, sizes: Dictionary) -> Callable:
	var layers: Array[Array] = []
	for layer: Array in sizes.layers:
		layers.append([_numbers(layer[0] * layer[1]), _numbers(layer[0]), _numbers(layer[1])])
	return func() -> void:
		for layer in layers:
			_multiply(layer[0], layer[1], layer[2])


func _multiply(weights: PackedFloat32Array, inputs: PackedFloat32Array, outputs: PackedFloat32Array) -> void:
	var at := 0
	for output in outputs.size():
		var sum := 0.0
		for value in inputs:
			sum += weights[at] * value
			at += 1
		outputs[output] = sum


func _numbers(count: int) -> PackedFloat32Array:
	return PackedFloat32Array(range(count).map(cos))
