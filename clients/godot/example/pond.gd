extends Node2D
## The rules: two koi race for the same food, among rocks. The one that eats more in a round wins it.

signal eaten(spot: Vector2)
signal round_ended(learner_ate: int, rival_ate: int)

const Koi := preload("koi.gd")

## The half-axes of the ellipse of water.
const SHORE := Vector2(520, 280)
const ROCK_RADIUS := 42.0

const _FOOD := 5
const _REACH := 26.0
const _SHORE_POINTS := 24

var food := PackedVector2Array()
var rocks := PackedVector2Array()

@onready var learner: Koi = $Learner
@onready var rival: Koi = $Rival


func _ready() -> void:
	var outline := PackedVector2Array()
	for point in _SHORE_POINTS:
		outline.append(Vector2.from_angle(TAU * point / _SHORE_POINTS) * SHORE)
	($Obstacles/Shore as CollisionPolygon2D).polygon = outline
	for rock: Node2D in $Obstacles.find_children("Rock*"):
		rocks.append(rock.position)
	start_round()


func _physics_process(delta: float) -> void:
	_move(learner, delta)
	_move(rival, delta)
	for index in food.size():
		var to_learner := food[index].distance_to(learner.position)
		var to_rival := food[index].distance_to(rival.position)
		if minf(to_learner, to_rival) < _REACH:
			var spot := food[index]
			(learner if to_learner < to_rival else rival).eaten += 1
			food[index] = _open_water()
			eaten.emit(spot)


func start_round() -> void:
	if learner.eaten or rival.eaten:
		round_ended.emit(learner.eaten, rival.eaten)
	for koi: Koi in [learner, rival]:
		koi.position = _open_water()
		koi.rotation = randf() * TAU
		koi.speed = 0
		koi.eaten = 0
	food.clear()
	for index in _FOOD:
		food.append(_open_water())


func _move(koi: Koi, delta: float) -> void:
	koi.swim(delta)
	var free := koi.position
	var water := SHORE - Vector2.ONE * Koi.RADIUS
	if (free / water).length_squared() > 1:
		free = (free / water).normalized() * water
	for rock in rocks:
		if rock.distance_to(free) < ROCK_RADIUS + Koi.RADIUS:
			free = rock + rock.direction_to(free) * (ROCK_RADIUS + Koi.RADIUS)
	if free != koi.position:
		koi.position = free
		koi.speed *= 0.8


func _open_water() -> Vector2:
	var spot := Vector2.from_angle(randf() * TAU) * sqrt(randf()) * SHORE * 0.86
	for rock in rocks:
		if rock.distance_to(spot) < ROCK_RADIUS + 2 * Koi.RADIUS:
			return _open_water()
	return spot
