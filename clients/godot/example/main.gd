extends Node2D
## Lays out the ponds, and shows the first. With `-- --rounds=N`, it plays that many rounds and prints the score.

const Pond := preload("pond.gd")
const PondView := preload("view/pond_view.gd")

const _POND_SCENE := preload("pond.tscn")
# Many agents share each message, and so each run of the trainer's network.
const _TRAINING_PONDS := 96
const _ROUNDS_ARGUMENT := "--rounds="

var _rounds_to_play := 0
var _score: Dictionary[String, int] = {"rounds": 0, "won": 0, "lost": 0, "learner_ate": 0, "script_ate": 0}

@onready var _connection: PlaycallConnection = $PlaycallConnection


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with(_ROUNDS_ARGUMENT):
			_rounds_to_play = argument.trim_prefix(_ROUNDS_ARGUMENT).to_int()
	for index in _TRAINING_PONDS if _connection.mode == PlaycallConnection.Mode.TRAINER else 1:
		var pond: Pond = _POND_SCENE.instantiate()
		pond.position.x = index * 4 * Pond.SHORE.x
		pond.round_ended.connect(_on_round_ended)
		add_child(pond)
		if index == 0 and DisplayServer.get_name() != "headless":
			add_child(PondView.new(pond, _connection))


func _on_round_ended(learner_ate: int, rival_ate: int) -> void:
	_score["rounds"] += 1
	_score["won"] += int(learner_ate > rival_ate)
	_score["lost"] += int(learner_ate < rival_ate)
	_score["learner_ate"] += learner_ate
	_score["script_ate"] += rival_ate
	if _score["rounds"] == _rounds_to_play:
		print(JSON.stringify(_score, "", false))
		get_tree().quit()
