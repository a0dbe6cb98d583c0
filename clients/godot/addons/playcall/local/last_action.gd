## The state in which a policy remembers its last action. After a demonstration it must hold the action that was shown.
##
## It has one one-hot row for each choice, as wide as the widest choice, and then each quantity, scaled to [-1, 1].

const _UNBOUNDED := 1e30

## Its place among the policy's state, or -1 if the policy has none.
var index := -1

var _actions: Array[PlaycallSpace]
var _width := 0


func _init(policy: PlaycallPolicy) -> void:
	_actions = policy.actions
	var choices := 0
	var quantities := 0
	for space in _actions:
		for element in space.size if space.discrete else 0:
			_width = maxi(_width, space.choices(element))
			choices += 1
		quantities += 0 if space.discrete else space.size
	for space in policy.state:
		var fits := space.dtype == PlaycallSpace.DataType.FLOAT32 and space.size == choices * _width + quantities
		if space.name == "last_action" and fits:
			index = policy.state.find(space)


func encode(action: Dictionary[String, Variant]) -> PackedFloat32Array:
	var choices := PackedFloat32Array()
	var quantities := PackedFloat32Array()
	for space in _actions:
		for element in space.size:
			var value: float = action[space.name][element]
			var low := space.low(element)
			var high := space.high(element)
			if space.discrete:
				for choice in _width:
					choices.append(float(choice == value - low))
			elif maxf(absf(low), absf(high)) >= _UNBOUNDED:
				quantities.append(value)
			else:
				quantities.append(0.0 if low == high else remap(value, low, high, -1, 1))
	return choices + quantities
