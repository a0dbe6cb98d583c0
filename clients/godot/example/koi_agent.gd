extends PlaycallAgent
## The koi that learns. koi.yaml lists the same observations and actions.

const Koi := preload("koi.gd")
const Pond := preload("pond.gd")

var _rewarded := 0

@onready var _koi: Koi = get_parent()
@onready var _rays: PlaycallRaySensor2D = $"../Rays"
@onready var _pond: Pond = owner


func _ready() -> void:
	_pond.eaten.connect(_on_eaten)


func _begin_episode() -> void:
	_pond.start_round()
	_rewarded = 0


func _observe() -> Variant:
	var rival := _pond.rival
	var nearest_first := Array(_pond.food)
	nearest_first.sort_custom(_is_nearer)
	var food := PackedFloat32Array()
	for spot: Vector2 in nearest_first:
		food.append_array(_bearing(spot))
		food.append(rival.position.distance_to(spot))
		food.append(rival.position.direction_to(spot).dot(rival.transform.x))
	return {"rays": _rays.sense(), "speed": _koi.speed, "rival": _bearing(rival.position), "food": food}


func _act(action: Variant) -> void:
	var turn: int = action[0]
	var pace: int = action[1]
	_koi.steer(turn - 1, pace == 1)


func _demonstrate() -> Variant:
	return [1 + roundi(Input.get_axis("ui_left", "ui_right")), int(Input.is_action_pressed("ui_up"))]


func _on_eaten(_spot: Vector2) -> void:
	reward += _koi.eaten - _rewarded
	_rewarded = _koi.eaten
	stats["won"] = _koi.eaten > _pond.rival.eaten
	stats["lead"] = _koi.eaten - _pond.rival.eaten


func _is_nearer(first: Vector2, second: Vector2) -> bool:
	return first.distance_squared_to(_koi.position) < second.distance_squared_to(_koi.position)


# The direction as the koi sees it, and the distance.
func _bearing(spot: Vector2) -> PackedFloat32Array:
	var direction := (spot * _koi.transform).normalized()
	return PackedFloat32Array([direction.x, direction.y, spot.distance_to(_koi.position)])
