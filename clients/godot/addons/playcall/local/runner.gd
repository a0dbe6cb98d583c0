## Steps one agent at a time on a compiled policy, as a server would.

const Agent := preload("../core/agent.gd")
const Arrays := preload("../core/arrays.gd")
const Checks := preload("checks.gd")
const LastAction := preload("last_action.gd")
const Row := preload("../core/row.gd")
const SamplingNoise := preload("noise.gd")
const SavedState := preload("saved_state.gd")
const Session := preload("../core/session.gd")
const Step := preload("../core/step.gd")


class LocalAgent:
	extends Agent

	## The packed arrays of the policy's state. It is null until the agent's first step.
	var state: Variant


var policy: PlaycallPolicy

var _compiled: Object
var _saved_state: SavedState
var _last_action: LastAction


func _init(described: PlaycallPolicy, compiled: Object, digest: String) -> void:
	policy = described
	_compiled = compiled
	_saved_state = SavedState.new(policy, digest)
	_last_action = LastAction.new(policy)


## Takes the agent's queued step, and gives it a decision or an error.
func step(agent: LocalAgent) -> void:
	var taken := agent.take_step(policy)
	if taken:
		var error := _check_agent(agent)
		error = error if error else _advance(agent, taken)
		if error:
			agent.fail_step(taken, error)


func check_ending(agent: LocalAgent) -> void:
	agent.check_ending(policy)
	if agent.final_step:
		var fault := Checks.observation(policy, _decode(policy.observations, agent.final_step.observation))
		if fault:
			agent.refuse("at the finish, " + fault)


func session_of(agent: LocalAgent) -> Session:
	var session := agent.session.copy()
	if agent.state != null:
		var arrays: Array = agent.state
		session.state = _saved_state.pack(arrays)
		session.version = policy.version
	return session


static func _tensor(prefix: String, space: PlaycallSpace) -> String:
	return prefix + "." + space.name if space.name else prefix


static func _decode(spaces: Array[PlaycallSpace], row: Row) -> Dictionary[String, Variant]:
	var arrays: Dictionary[String, Variant] = {}
	for space in spaces:
		arrays[space.name] = Arrays.decode(space.dtype, row.members[space.name])
	return arrays


func _check_agent(agent: LocalAgent) -> PlaycallError:
	if agent.sample and not policy.noise_size:
		return PlaycallError.bad_input('policy "%s" was exported without sampling; leave `sample` unset' % policy.name)
	return _saved_state.check(agent.session.state) if agent.state == null and agent.session.state else null


func _advance(agent: LocalAgent, taken: Step) -> PlaycallError:
	var observed := _decode(policy.observations, taken.observation)
	var shown: Dictionary[String, Variant] = {}
	var fault := Checks.observation(policy, observed)
	if taken.action and not fault:
		shown = _decode(policy.actions, taken.action)
		fault = Checks.demonstration(policy, shown, observed)
	fault = fault if fault else _unknown_output(taken.outputs)
	if fault:
		return PlaycallError.bad_input(fault)

	var is_first := agent.state == null and not agent.session.state
	var reward := PackedFloat32Array([0.0 if is_first else taken.reward])
	var results: Dictionary = _compiled.call(&"step", _inputs(agent, observed, reward))
	fault = _result_fault(results)
	if fault:
		return PlaycallError.new(PlaycallError.Reason.POLICY_FAILED, 'policy "%s" gave %s' % [policy.name, fault])

	var state := []
	for space in policy.state:
		state.append(results[_tensor("next_state", space)])
	if shown and _last_action.index >= 0:
		state[_last_action.index] = _last_action.encode(shown)
	agent.state = state
	agent.session.step_number += 1
	agent.session.episode_return = 0.0 if is_first else agent.session.episode_return + reward[0]
	agent.decision = _decision(results, shown, taken.outputs)
	return null


func _unknown_output(wanted: PackedStringArray) -> String:
	for name in wanted:
		var known := policy.outputs.map(func(space: PlaycallSpace) -> String: return space.name)
		if name not in known:
			return 'policy "%s" has no output "%s"; it has %s' % [policy.name, name, known]
	return ""


func _inputs(agent: LocalAgent, observed: Dictionary[String, Variant], reward: PackedFloat32Array) -> Dictionary:
	var inputs := {"reward": reward}
	for space in policy.observations:
		inputs[_tensor("observation", space)] = observed[space.name]
	var state: Array = _saved_state.unpack(agent.session.state) if agent.state == null else agent.state
	for index in state.size():
		inputs[_tensor("state", policy.state[index])] = state[index]
	var samples: bool = policy.about.get("sample") == "true" if agent.sample == null else agent.sample
	inputs["sample"] = PackedByteArray([int(samples)])
	inputs["noise"] = SamplingNoise.uniform(agent.session.random_seed, agent.session.step_number + 1, policy.noise_size)
	return inputs


func _result_fault(results: Dictionary) -> String:
	if not results:
		return "no result"
	for name: String in results:
		# A forbidden choice's logit may be minus infinity.
		if Checks.has_nan(results[name]) if name.begins_with("output") else not Checks.is_all_finite(results[name]):
			return 'NaN or infinity in "%s"' % name
	return ""


func _decision(results: Dictionary, shown: Dictionary[String, Variant], wanted: PackedStringArray) -> PlaycallDecision:
	var decision := PlaycallDecision.new()
	var action: Dictionary[String, Variant] = {}
	for space in policy.actions:
		# A policy may give one array as both an action and its state, which the game must not be able to change.
		var array: Variant = shown[space.name] if shown else Row.copy(results[_tensor("action", space)])
		action[space.name] = Arrays.for_game(array, not space.shape)
	decision.action = Arrays.unwrap(action)
	for space in policy.outputs:
		if space.name in wanted:
			decision.outputs[space.name] = Arrays.for_game(Row.copy(results[_tensor("output", space)]), not space.shape)
	return decision
