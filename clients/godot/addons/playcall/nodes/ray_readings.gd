## What the 2D and 3D ray sensors share.

## The angle of one of [param count] rays that are spread evenly about zero.
static func angle(index: int, count: int, spread_degrees: float) -> float:
	# A full circle's two ends are one direction, which needs only one ray.
	var gaps := count if spread_degrees >= 360 else maxi(count - 1, 1)
	return deg_to_rad(spread_degrees) * (index - (count - 1) / 2.0) / gaps


## Adds one ray's numbers. [param collider] is null if it hit nothing.
static func append(readings: PackedFloat32Array, closeness: float, collider: Node, groups: PackedStringArray) -> void:
	readings.append(closeness)
	for group in groups:
		readings.append(1.0 if collider and collider.is_in_group(group) else 0.0)


## The physics bodies and areas that a sensor is part of, which its rays pass through.
static func carriers(sensor: Node) -> Array[RID]:
	var found: Array[RID] = []
	var node := sensor.get_parent()
	while node:
		if node is CollisionObject2D:
			found.append((node as CollisionObject2D).get_rid())
		elif node is CollisionObject3D:
			found.append((node as CollisionObject3D).get_rid())
		node = node.get_parent()
	return found
