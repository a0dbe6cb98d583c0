extends Node
## Speaks the protocol of Godot RL Agents. The words in $CORRIDORS choose a variant, or a way to fail.

var _variant := OS.get_environment("CORRIDORS").split(" ")
var _stream := StreamPeerTCP.new()
var _walkers: Array[Walker] = []
var _steps := 0


func _ready() -> void:
	var flags := {"--port": "11008", "--env_seed": "1"}
	for argument in OS.get_cmdline_args():
		flags[argument.get_slice("=", 0)] = argument.get_slice("=", 1)
	seed(flags["--env_seed"].to_int())
	print("the corridors are open")
	for number in 4:
		var policy := "glider" if "roles" in _variant and number % 2 == 1 else "walker"
		var length := 1 if "floorless" in _variant else 3 + number
		_walkers.append(Walker.new(policy, length, "camera" in _variant))
		if "alpha" in _variant:
			_walkers[-1].format = Image.FORMAT_RGBA8
	set_physics_process(false)
	if "quits" in _variant:
		get_tree().quit(3)
	elif "absent" not in _variant:
		_stream.connect_to_host("127.0.0.1", flags["--port"].to_int())
		while _stream.get_status() == StreamPeerTCP.STATUS_CONNECTING:
			_stream.poll()
		_stream.set_no_delay(true)
		set_physics_process(true)


func _physics_process(_delta: float) -> void:
	var text := _stream.get_utf8_string()
	var message: Dictionary = JSON.parse_string(text) if text else {"type": "close"}
	match message.type:
		"env_info":
			_send(_describe())
		"reset":
			for walker in _walkers:
				walker.reset()
				walker.just_lost = "sore" in _variant
			_send({"type": "reset", "obs": _observe()})
		"action":
			_step(message.action)
		"close":
			get_tree().quit()


func _describe() -> Dictionary:
	var seen := _walkers.map(func(walker: Walker) -> Dictionary: return walker.observation_space())
	var chosen := _walkers.map(func(walker: Walker) -> Dictionary: return walker.action_space())
	var info := {"type": "env_info", "n_agents": _walkers.size()}
	if "old" in _variant:
		return info.merged({"observation_space": seen[0], "action_space": chosen[0]})
	var names := _walkers.map(func(walker: Walker) -> String: return walker.policy)
	return info.merged({"observation_space": seen, "action_space": chosen, "agent_policy_names": names})


func _step(actions: Array) -> void:
	_steps += 1
	if _steps == 200:
		print("the roof is falling")
		if "crashes" in _variant:
			OS.kill(OS.get_process_id())
		if "hangs" in _variant:
			OS.delay_msec(600_000)
	var reply := {"type": "step", "reward": [], "done": [], "info": []}
	for number in _walkers.size():
		_walkers[number].act(actions[number])
		var result := _walkers[number].finish_step()
		reply.reward.append(result[0])
		reply.done.append(result[1])
		reply.info.append(result[2])
	reply["obs"] = _observe()
	if "short" in _variant:
		reply.obs[1].way.pop_back()
	if "nan" in _variant:
		reply.obs[1].way[0] = NAN
	if "old" in _variant:
		reply.erase("info")
	_send(reply)


func _observe() -> Array:
	return _walkers.map(func(walker: Walker) -> Dictionary: return walker.observe())


func _send(message: Dictionary) -> void:
	_stream.put_utf8_string(JSON.stringify(message, "", false))
