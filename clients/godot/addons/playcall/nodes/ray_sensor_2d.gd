@tool
class_name PlaycallRaySensor2D
extends Node2D
## A fan of rays about this node's X axis, for an agent's observation.

const RayReadings := preload("ray_readings.gd")

const _COLOUR := Color(0.4, 0.8, 1.0, 0.6)

@export_range(1, 64, 1, "or_greater") var ray_count := 7
## The angle between the first ray and the last.
@export_range(0, 360, 1, "degrees") var spread := 120.0
@export_range(1, 1000, 1, "or_greater", "suffix:px") var length := 200.0
@export_flags_2d_physics var collision_mask := 1
@export var collide_with_areas := false
## Groups of nodes to tell apart, such as "enemies". Each adds one number to every ray.
@export var detected_groups: PackedStringArray

var _query := PhysicsRayQueryParameters2D.new()


func _enter_tree() -> void:
	_query.exclude = RayReadings.carriers(self)


func _ready() -> void:
	set_process(Engine.is_editor_hint() or get_tree().debug_collisions_hint)


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	if is_processing():
		for ray in ray_count:
			draw_line(Vector2.ZERO, _tip(ray), _COLOUR)


## For each ray, clockwise: how close its hit is, from 0 for none to 1 for touching, and then a flag for each of
## [member detected_groups]. Call it in a physics frame, as [method PlaycallAgent._observe] is.
func sense() -> PackedFloat32Array:
	var readings := PackedFloat32Array()
	var space := get_world_2d().direct_space_state
	_query.collision_mask = collision_mask
	_query.collide_with_areas = collide_with_areas
	_query.from = global_position
	for ray in ray_count:
		_query.to = to_global(_tip(ray))
		var hit := space.intersect_ray(_query)
		var point: Vector2 = hit.get("position", _query.to)
		var collider: Object = hit.get("collider")
		var closeness := point.distance_to(_query.to) / _query.from.distance_to(_query.to)
		RayReadings.append(readings, closeness, collider as Node, detected_groups)
	return readings


func _tip(ray: int) -> Vector2:
	return Vector2.from_angle(RayReadings.angle(ray, ray_count, spread)) * length
