extends Node2D
## Shows one pond. The game plays the same without it.

const KoiView := preload("koi_view.gd")
const Pond := preload("../pond.gd")
const Scenery := preload("scenery.gd")

const _SCREEN := Rect2(-576, -324, 1152, 648)
const _FOOD := Color(1, 0.84, 0.42)
const _RIPPLE_SECONDS := 1.4
const _PLAYERS: Array[String] = ["Learning", "Served", "Policy", "You"]

var _pond: Pond
var _connection: PlaycallConnection
# The age of each ripple, by its centre.
var _ripples: Dictionary[Vector2, float] = {}


func _init(pond: Pond, connection: PlaycallConnection) -> void:
	_pond = pond
	_connection = connection
	pond.eaten.connect(func(spot: Vector2) -> void: _ripples[spot] = 0.0)
	var water := Polygon2D.new()
	water.polygon = [_SCREEN.position, _SCREEN.end * Vector2(1, -1), _SCREEN.end, _SCREEN.end * Vector2(-1, 1)]
	var shader := ShaderMaterial.new()
	shader.shader = preload("water.gdshader")
	shader.set_shader_parameter("shore", Pond.SHORE)
	water.material = shader
	var rival := KoiView.new(pond.rival, Color(0.62, 0.7, 0.78), Color(0.12, 0.16, 0.26))
	var learner := KoiView.new(pond.learner, Color(1, 0.96, 0.9), Color(0.96, 0.33, 0.1))
	for layer: Node2D in [water, rival, learner, Scenery.new(pond.rocks)]:
		layer.show_behind_parent = true
		add_child(layer)


func _process(delta: float) -> void:
	for centre: Vector2 in _ripples.keys():
		_ripples[centre] += delta
		if _ripples[centre] > _RIPPLE_SECONDS:
			_ripples.erase(centre)
	queue_redraw()


func _draw() -> void:
	for centre in _ripples:
		var age := _ripples[centre] / _RIPPLE_SECONDS
		for ring: float in [1, 0.65]:
			draw_circle(centre, 8 + 70 * ring * sqrt(age), Color(1, 1, 1, 0.45 * (1 - age)), false, 1.5, true)
	for spot in _pond.food:
		draw_circle(spot, 12, Color(_FOOD, 0.16), true, -1, true)
		draw_circle(spot, 5, _FOOD, true, -1, true)
	_draw_score(_PLAYERS[_connection.mode], _pond.learner.eaten, HORIZONTAL_ALIGNMENT_LEFT, Color(1, 0.62, 0.4))
	_draw_score("Script", _pond.rival.eaten, HORIZONTAL_ALIGNMENT_RIGHT, Color(0.75, 0.83, 0.92))


func _draw_score(player: String, eaten: int, side: HorizontalAlignment, colour: Color) -> void:
	var corner := _SCREEN.position + Vector2(24, 46)
	draw_string(ThemeDB.fallback_font, corner, "%s  %d" % [player, eaten], side, _SCREEN.size.x - 48, 30, colour)
