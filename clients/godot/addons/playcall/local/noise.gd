## The random numbers behind sampled actions: the hash of a seed and a step number that a server uses.
##
## The hash is of unsigned numbers. Signed sums and products wrap to the same bits, but each shift needs a mask.

const _GAMMA := -0x61C8864680B583EB  # 0x9E3779B97F4A7C15
const _FIRST_FACTOR := -0x40A7B892E31B1A47  # 0xBF58476D1CE4E5B9
const _SECOND_FACTOR := -0x6B2FB644ECCEEE15  # 0x94D049BB133111EB
const _LEVELS := 1 << 23


## Uniform numbers, strictly between 0 and 1.
static func uniform(random_seed: int, step_number: int, size: int) -> PackedFloat32Array:
	var step := _mix(_mix(random_seed + _GAMMA) + step_number * _GAMMA)
	var numbers := PackedFloat32Array()
	for index in size:
		var bits := _mix(step + (index + 1) * _GAMMA) >> 41 & _LEVELS - 1
		numbers.append((bits + 0.5) / _LEVELS)
	return numbers


static func _mix(bits: int) -> int:
	bits = (bits ^ (bits >> 30 & (1 << 34) - 1)) * _FIRST_FACTOR
	bits = (bits ^ (bits >> 27 & (1 << 37) - 1)) * _SECOND_FACTOR
	return bits ^ (bits >> 31 & (1 << 33) - 1)
