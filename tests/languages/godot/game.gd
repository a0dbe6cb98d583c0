extends SceneTree
## A game of one PlaycallAgent, which prints a line of JSON for all that happens to it.
##
## GAME holds JSON with the agent's properties, and those of the class below.
## The game quits after `actions` actions or, if that is 0, at the first error.


class Npc:
	extends PlaycallAgent

	## GDScript expressions.
	var observation := "Vector2(1, 2)"
	var demonstration := "null"
	var actions := 6
	## Each of these happens after that many actions.
	var dies_at := -1
	var saves_at := -1
	var saved_game := ""
	var resumes := false

	var _taken := 0
	var _frames := 0
	var _delta := 0.0

	func _ready() -> void:
		failed.connect(_on_failed)
		if resumes:
			resume(PlaycallSnapshot.open(saved_game))

	func _physics_process(delta: float) -> void:
		_frames += 1
		_delta = delta

	func _begin_episode() -> void:
		_tell({began = parameters})

	func _observe() -> Variant:
		return _evaluate(observation)

	func _demonstrate() -> Variant:
		return _evaluate(demonstration)

	func _act(action: Variant) -> void:
		_taken += 1
		_tell({action = action, outputs = decision.outputs if decision else {}, frame = _frames, delta = _delta})
		reward += 10
		stats["taken"] = _taken
		if _taken == dies_at:
			end_episode()
		if _taken == saves_at:
			(await snapshot()).save(saved_game)
		if _taken == actions:
			get_tree().quit()

	func _on_failed(error: PlaycallError) -> void:
		_tell({failed = error.message})
		if actions == 0:
			get_tree().quit()

	func _evaluate(source: String) -> Variant:
		var expression := Expression.new()
		expression.parse(source)
		return expression.execute()

	func _tell(event: Dictionary) -> void:
		print(JSON.stringify(event, "", false, true))


func _initialize() -> void:
	var npc := Npc.new()
	var settings: Dictionary = JSON.parse_string(OS.get_environment("GAME"))
	for name: String in settings:
		npc.set(name, settings[name])
	npc.local_policy = load("res://policies/%s.gd" % npc.policy_name)
	var connection := PlaycallConnection.new()
	# A busy machine must not make a decision late.
	connection.max_wait = settings.get("max_wait", 60_000)
	root.add_child(connection)
	root.add_child(npc)
