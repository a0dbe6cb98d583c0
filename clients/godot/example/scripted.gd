extends Node
## The koi to beat. It makes for the food that it can reach soonest, glides into sharp turns, and swerves round rocks.

const Koi := preload("koi.gd")
const Pond := preload("pond.gd")

# It decides as often as the learner does.
const _DECISION_PERIOD := 3
# Turning through one radian takes about as long as swimming this far.
const _TURN_COST := 60.0
const _ON_COURSE := 0.12
const _SHARP_TURN := 0.9
const _SWERVE_DISTANCE := 70.0

@onready var _koi: Koi = get_parent()
@onready var _pond: Pond = owner


func _physics_process(_delta: float) -> void:
	if Engine.get_physics_frames() % _DECISION_PERIOD:
		return
	var target := Vector2.ZERO
	var lowest := INF
	for spot in _pond.food:
		var seen := spot * _koi.transform
		var cost := seen.length() + _TURN_COST * absf(seen.angle())
		if cost < lowest:
			lowest = cost
			target = seen
	var angle := target.angle()
	for rock in _pond.rocks:
		var seen := rock * _koi.transform
		var is_near := seen.x > 0 and seen.x < minf(target.x, Pond.ROCK_RADIUS + _SWERVE_DISTANCE)
		if is_near and absf(seen.y) < Pond.ROCK_RADIUS + Koi.RADIUS:
			angle = -signf(seen.y) * _SHARP_TURN / 2
	_koi.steer(int(signf(angle)) if absf(angle) > _ON_COURSE else 0, absf(angle) < _SHARP_TURN)
