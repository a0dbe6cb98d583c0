extends Node2D
## Draws what never moves: the rocks, the stones of the bank, and the water lilies.

const Pond := preload("../pond.gd")

const _SHADOW := Color(0, 0.04, 0.06, 0.35)
const _BANK_STONES := 64
const _LILIES: Array[Vector2] = [Vector2(-410, 90), Vector2(400, 105), Vector2(-40, -225)]

var _rocks: PackedVector2Array
var _random := RandomNumberGenerator.new()


func _init(rocks: PackedVector2Array) -> void:
	_rocks = rocks


func _draw() -> void:
	_random.seed = 3
	for clump in _LILIES:
		for pad in 3:
			_draw_pad(clump + Vector2.from_angle(pad * 2.2 + clump.x) * 28, _random.randf_range(17, 27))
		_draw_flower(clump)
	for stone in _BANK_STONES:
		var place := Vector2.from_angle(TAU * stone / _BANK_STONES) * (Pond.SHORE + Vector2(22, 22))
		_draw_stone(place, _random.randf_range(21, 31))
	for rock in _rocks:
		draw_circle(rock, Pond.ROCK_RADIUS + 8, Color(1, 1, 1, 0.12), false, 2, true)
		_draw_stone(rock, Pond.ROCK_RADIUS + 3)


func _draw_stone(centre: Vector2, radius: float) -> void:
	var outline := PackedVector2Array()
	var phase := _random.randf() * TAU
	for corner in 20:
		var angle := TAU * corner / 20
		outline.append(
			Vector2.from_angle(angle) * radius * (1 + 0.07 * sin(3 * angle + phase) + 0.05 * sin(2 * angle - phase))
		)
	var colour := Color.from_hsv(_random.randf_range(0.08, 0.2), 0.12, _random.randf_range(0.36, 0.48))
	draw_set_transform(centre + Vector2(0.14, 0.22) * radius)
	draw_colored_polygon(outline, _SHADOW)
	for layer in 6:
		draw_set_transform(centre - Vector2(0.035, 0.05) * radius * layer, 0, Vector2.ONE * (1 - 0.1 * layer))
		draw_colored_polygon(outline, colour.lightened(0.045 * layer))
	draw_set_transform(Vector2.ZERO)


func _draw_pad(centre: Vector2, radius: float) -> void:
	var notch := _random.randf() * TAU
	var outline := PackedVector2Array([centre])
	for corner in range(1, 28):
		outline.append(centre + Vector2.from_angle(notch + TAU * corner / 28) * radius)
	var green := Color.from_hsv(_random.randf_range(0.27, 0.34), 0.6, 0.6)
	draw_circle(centre + Vector2(7, 11), radius, _SHADOW, true, -1, true)
	draw_colored_polygon(outline, green)
	draw_polyline(outline, green.lightened(0.2), 1, true)
	for corner in range(3, 27, 4):
		draw_line(centre, centre.lerp(outline[corner], 0.8), green.lightened(0.15), 0.7, true)


func _draw_flower(centre: Vector2) -> void:
	for ring in 2:
		for petal in 8:
			var tip := Vector2.from_angle(TAU * (petal + ring / 2.0) / 8) * (20 - 6 * ring)
			var outline := [centre, centre + tip.rotated(0.45) * 0.65, centre + tip, centre + tip.rotated(-0.45) * 0.65]
			draw_colored_polygon(outline, Color(0.96, 0.6, 0.74).lightened(0.5 * ring))
	draw_circle(centre, 4, Color(1, 0.82, 0.25), true, -1, true)
