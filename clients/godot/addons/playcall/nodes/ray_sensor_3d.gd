@tool
class_name PlaycallRaySensor3D
extends Node3D
## Rows of rays that fan out about this node's forward direction, -Z, for an agent's observation.

const RayReadings := preload("ray_readings.gd")

const _COLOUR := Color(0.4, 0.8, 1.0)

## The rays in each row.
@export_range(1, 64, 1, "or_greater") var ray_count := 7
## The angle between a row's first ray and its last.
@export_range(0, 360, 1, "degrees") var spread := 120.0
@export_range(1, 16, 1, "or_greater") var row_count := 1
## The angle between the top row and the bottom one.
@export_range(0, 180, 1, "degrees") var vertical_spread := 30.0
@export_range(0.1, 100, 0.1, "or_greater", "suffix:m") var length := 10.0
@export_flags_3d_physics var collision_mask := 1
@export var collide_with_areas := false
## Groups of nodes to tell apart, such as "enemies". Each adds one number to every ray.
@export var detected_groups: PackedStringArray

var _query := PhysicsRayQueryParameters3D.new()
var _lines: ImmediateMesh


func _enter_tree() -> void:
	_query.exclude = RayReadings.carriers(self)


func _ready() -> void:
	set_process(Engine.is_editor_hint() or get_tree().debug_collisions_hint)
	if is_processing():
		_lines = ImmediateMesh.new()
		var material := StandardMaterial3D.new()
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		material.albedo_color = _COLOUR
		var drawing := MeshInstance3D.new()
		drawing.mesh = _lines
		drawing.material_override = material
		add_child(drawing, false, INTERNAL_MODE_BACK)


func _process(_delta: float) -> void:
	_lines.clear_surfaces()
	_lines.surface_begin(Mesh.PRIMITIVE_LINES)
	for tip in _tips():
		_lines.surface_add_vertex(Vector3.ZERO)
		_lines.surface_add_vertex(tip)
	_lines.surface_end()


## For each ray, from left to right and from the top row down: how close its hit is, from 0 for none to 1 for
## touching, and then a flag for each of [member detected_groups].
## Call it in a physics frame, as [method PlaycallAgent._observe] is.
func sense() -> PackedFloat32Array:
	var readings := PackedFloat32Array()
	var space := get_world_3d().direct_space_state
	_query.collision_mask = collision_mask
	_query.collide_with_areas = collide_with_areas
	_query.from = global_position
	for tip in _tips():
		_query.to = to_global(tip)
		var hit := space.intersect_ray(_query)
		var point: Vector3 = hit.get("position", _query.to)
		var collider: Object = hit.get("collider")
		var closeness := point.distance_to(_query.to) / _query.from.distance_to(_query.to)
		RayReadings.append(readings, closeness, collider as Node, detected_groups)
	return readings


func _tips() -> PackedVector3Array:
	var tips := PackedVector3Array()
	for row in row_count:
		var pitched := Vector3.FORWARD.rotated(Vector3.LEFT, RayReadings.angle(row, row_count, vertical_spread))
		for ray in ray_count:
			tips.append(pitched.rotated(Vector3.DOWN, RayReadings.angle(ray, ray_count, spread)) * length)
	return tips
