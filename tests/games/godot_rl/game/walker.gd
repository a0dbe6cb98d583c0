class_name Walker
extends RefCounted
## An agent in a corridor, which earns 1 for each step toward its goal. Its episodes have a fixed length.

var policy: String
var format := Image.FORMAT_RGB8
var just_lost := false
var _length: int
var _has_camera: bool
var _steps := 0
var _goal := 0
var _reward := 0.0


func _init(policy_name: String, length: int, has_camera: bool) -> void:
	policy = policy_name
	_length = length
	_has_camera = has_camera


func observation_space() -> Dictionary:
	var space := {"way": {"space": "box", "size": [2]}, "goal": {"space": "discrete", "size": 2}}
	if _has_camera:
		space["camera_2d"] = {"space": "box", "size": [3, 6, 8]}
	return space


func action_space() -> Dictionary:
	if policy == "glider":
		return {"push": {"action_type": "continuous", "size": 1}}
	return {"turn": {"action_type": "discrete", "size": 2}, "lean": {"action_type": "continuous", "size": 2}}


func reset() -> void:
	_steps = 0
	_goal = randi() % 2


func observe() -> Dictionary:
	var observation := {"way": [_goal * 2 - 1, _steps], "goal": _goal}
	if _has_camera:
		var image := Image.create_empty(8, 6, false, format)
		image.set_pixel(5, 2, Color.RED)
		observation["camera_2d"] = image.get_data().hex_encode()
	return observation


func act(action: Dictionary) -> void:
	var right: bool = action.push[0] > 0 if policy == "glider" else action.turn == 1
	_reward = float(int(right) == _goal)
	_steps += 1
	_goal = randi() % 2


## Returns the reward, whether the episode is over, and the info.
func finish_step() -> Array:
	var done := _steps == _length or just_lost
	just_lost = false
	if done:
		reset()
	return [_reward, done, {"length": _length}]
