## The checks of values that a server makes. Each returns what is wrong, or nothing.
## Values are packed arrays by member name.

const DataType := PlaycallSpace.DataType

const _MASK := "action_mask"


static func observation(policy: PlaycallPolicy, values: Dictionary[String, Variant]) -> String:
	for space in policy.observations:
		var fault := _member("observation", space, values[space.name], space.discrete)
		if fault:
			return fault
	if _MASK not in values:
		return ""
	var start := 0
	for space in policy.actions:
		for element in space.size if space.discrete else 0:
			var end := start + space.choices(element)
			while start < end and not values[_MASK][start]:
				start += 1
			if start == end:
				return 'observation "%s" allows nothing; each action needs a choice' % _MASK
			start = end
	return ""


static func demonstration(
	policy: PlaycallPolicy, action: Dictionary[String, Variant], observed: Dictionary[String, Variant]
) -> String:
	var start := 0
	for space in policy.actions:
		var fault := _member("demonstrated action", space, action[space.name], true)
		if fault:
			return fault
		for element in space.size if space.discrete and _MASK in observed else 0:
			var choice: int = action[space.name][element]
			if not observed[_MASK][start + choice - int(space.low(element))]:
				return '%s is %d, which "%s" forbids' % [space.label("demonstrated action"), choice, _MASK]
			start += space.choices(element)
	return ""


static func is_all_finite(array: Variant) -> bool:
	# A sum of 32-bit floats cannot overflow GDScript's 64 bits, and one addition each is the cheapest test.
	if array is PackedFloat32Array:
		var floats: PackedFloat32Array = array
		var total := 0.0
		for number in floats:
			total += number
		return is_finite(total)
	if array is PackedFloat64Array:
		for number: float in array:
			if not is_finite(number):
				return false
	return true


static func has_nan(array: Variant) -> bool:
	if not is_all_finite(array):
		for number: float in array:
			if is_nan(number):
				return true
	return false


static func _member(role: String, space: PlaycallSpace, array: Variant, is_bounded: bool) -> String:
	if not is_all_finite(array):
		return "%s has NaN or infinity" % space.label(role)
	for element in space.size if is_bounded else 0:
		var bounds: Variant = [space.low(element), space.high(element)]
		if space.dtype == DataType.FLOAT32:
			# The value has been rounded to 32 bits, so a bound such as 0.1 must be too.
			bounds = PackedFloat32Array([bounds[0], bounds[1]])
		if array[element] < bounds[0] or array[element] > bounds[1]:
			var facts := [space.label(role), array[element], space.low(element), space.high(element)]
			return "%s holds %s, which is outside its bounds, %s to %s" % facts
	return ""
