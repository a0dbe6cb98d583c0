extends Node2D
## How a fish swims. It can dart, or it can glide and turn tightly.

const RADIUS := 16.0
const DART_SPEED := 260.0

const _GLIDE_SPEED := 90.0
const _ACCELERATION := 420.0
const _GLIDING_TURN_RATE := 4.2
const _DARTING_TURN_RATE := 2.2

var speed := 0.0
var eaten := 0

var _turn := 0
var _darts := false


## [param turn] is -1 for left, 0 or 1.
func steer(turn: int, darts: bool) -> void:
	_turn = turn
	_darts = darts


func swim(delta: float) -> void:
	speed = move_toward(speed, DART_SPEED if _darts else _GLIDE_SPEED, _ACCELERATION * delta)
	rotation += _turn * remap(speed, _GLIDE_SPEED, DART_SPEED, _GLIDING_TURN_RATE, _DARTING_TURN_RATE) * delta
	position += transform.x * speed * delta
