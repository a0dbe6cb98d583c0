extends Node2D
## Draws a koi, whose body trails behind its head.

const Koi := preload("../koi.gd")

# The body's half-width at each joint, from the head back.
const _WIDTHS: Array[float] = [7, 10.5, 12.5, 13.5, 13.5, 13, 12, 10.5, 9, 7, 5.5, 4, 3]
const _JOINT_LENGTH := 6.5
const _SHADOW := Color(0, 0.04, 0.08, 0.3)
const _SHADOW_OFFSET := Vector2(10, 16)

var _koi: Koi
var _skin: Color
var _patches: Color
var _spine := PackedVector2Array()
var _stroke := 0.0


func _init(koi: Koi, skin: Color, patches: Color) -> void:
	_koi = koi
	_skin = skin
	_patches = patches
	_spine.resize(_WIDTHS.size())


func _process(delta: float) -> void:
	if _spine[0].distance_to(_koi.position) > 100:
		for joint in _spine.size():
			_spine[joint] = _koi.position - _koi.transform.x * _JOINT_LENGTH * joint
	# Physics has fewer frames than the screen, so the head eases after the koi.
	_spine[0] = _spine[0].lerp(_koi.position + _koi.transform.x * 12, 1 - exp(-25 * delta))
	for joint in range(1, _spine.size()):
		_spine[joint] = _spine[joint - 1] + _spine[joint - 1].direction_to(_spine[joint]) * _JOINT_LENGTH
	_stroke += delta * (5 + _koi.speed / 22)
	queue_redraw()


func _draw() -> void:
	var body := PackedVector2Array()
	for joint in _spine.size():
		body.append(_spine[joint] + _backward(joint).orthogonal() * sin(_stroke - joint * 0.45) * joint * 0.5)
	draw_set_transform(_SHADOW_OFFSET)
	for outline in Geometry2D.offset_polyline(body.slice(1, -2), 10, Geometry2D.JOIN_ROUND, Geometry2D.END_ROUND):
		draw_colored_polygon(outline, _SHADOW)
	draw_set_transform(Vector2.ZERO)
	for side: float in [-1, 1]:
		_draw_fin(body[2], _backward(2).rotated(side * (1.05 + 0.2 * sin(_stroke / 2))), 33)
		_draw_fin(body[7], _backward(7).rotated(side * 0.7), 21)
		_draw_fin(body[-2], body[-2].direction_to(body[-1]).rotated(side * 0.3), 38)
	for joint in body.size():
		draw_circle(body[joint], _WIDTHS[joint], _skin, true, -1, true)
	for joint: int in [1, 2, 5, 6, 7, 10]:
		var centre := body[joint] + _backward(joint).orthogonal() * _WIDTHS[joint] * 0.25 * sin(joint * 2.0)
		draw_circle(centre, _WIDTHS[joint] * 0.68, _patches, true, -1, true)
	draw_polyline(body.slice(4, 9), Color(_skin, 0.55), 1.5, true)
	for side: float in [-1, 1]:
		draw_circle(body[0] + _backward(0).rotated(side * 1.35) * 6.5, 1.6, Color(0.05, 0.05, 0.08), true, -1, true)


func _backward(joint: int) -> Vector2:
	return _spine[maxi(joint, 1) - 1].direction_to(_spine[maxi(joint, 1)])


func _draw_fin(root: Vector2, direction: Vector2, length: float) -> void:
	var outline := PackedVector2Array([root])
	for step in range(-4, 5):
		outline.append(root + direction.rotated(step * 0.085) * length * cos(step * 0.17))
	draw_colored_polygon(outline, Color(_skin.lightened(0.2), 0.6))
