class_name PlaycallGroup
extends RefCounted
## Runs one policy for a changing set of agents, each under a key of your choice. Use it on the main thread.
##
## Get one from [method PlaycallClient.group]. Each frame:
## [codeblock]
## group.submit(key, observation, reward)   # queue a step; a new key starts an episode
## group.finish(key, reward)                # queue the end of an episode
## var decisions := group.poll(timeout)     # send the queue, and collect the replies
## var failures := group.errors             # the steps that failed, by key
## [/codeblock]

const Agent := preload("core/agent.gd")
const Backend := preload("core/backend.gd")
const Session := preload("core/session.gd")
const Step := preload("core/step.gd")

const _MAX_STATISTICS := 64
const _MAX_STATISTIC_NAME_BYTES := 128

## The last poll's [PlaycallError] for each key. An agent that has one lives on as it was.
var errors := {}
## How many observations were replaced by a newer one before they could be sent.
var skipped := 0
## The settings that a trainer's curriculum asks for. It is empty for a served or local policy.
var parameters: Dictionary[String, float]:
	get:
		return _backend.parameters
var is_closed := false

var _backend: Backend
var _policy_name: String
var _sample: Variant
var _next_seed: int
var _agents: Dictionary[Variant, Agent] = {}
# The finished agents that may still report an error, and the last of them under each key.
var _leaving: Array[Agent] = []
var _last_to_leave: Dictionary[Variant, Agent] = {}


func _init(backend: Backend, policy: String, sample: Variant, first_seed: int) -> void:
	_backend = backend
	_policy_name = policy.get_slice("@", 0)
	_sample = sample
	_next_seed = first_seed


## Copies the observation, and queues it as the agent's next step. A new key spawns an agent.
## [param reward] is what the agent has earned since its last step. With [param action], the step is a demonstration.
## [param outputs] names extra outputs, such as "value". [param saved] is a saved game for a new agent to resume.
func submit(
	key: Variant,
	observation: Variant,
	reward := 0.0,
	action: Variant = null,
	outputs := PackedStringArray(),
	saved: PlaycallSnapshot = null
) -> void:
	if not _check_open():
		return
	if saved and not _can_resume(key, saved):
		return
	var agent: Agent = _agents[key] if key in _agents else _spawn(key, saved)
	if agent.add_reward(reward):
		skipped += int(agent.queued != null)
		agent.queued = Step.new(observation, action, outputs)


## Queues the end of an agent's episode, and frees its key. An unknown key is ignored.
## Pass [param final_observation] if a time limit cut the episode short.
## [param stats] maps names to numbers for a trainer to log, such as [code]{"won": 1}[/code].
func finish(key: Variant, reward := 0.0, final_observation: Variant = null, stats := {}) -> void:
	if not _check_open() or key not in _agents:
		return
	var agent := _end(key, Agent.Ending.FINISHED)
	agent.add_reward(reward)
	if final_observation != null:
		agent.final_step = Step.new(final_observation, null, [])
	var fault := _statistics_fault(stats)
	if fault:
		agent.refuse(fault)
		return
	for name: Variant in stats:
		agent.statistics[str(name)] = type_convert(stats[name], TYPE_FLOAT)


## Closes an agent without ending its episode, as when its level is unloaded. An unknown key is ignored.
func remove(key: Variant) -> void:
	if key in _agents:
		_end(key, Agent.Ending.ABANDONED)


## Sends the queue, and waits until all of it is answered or [param timeout] seconds have passed.
## Returns each [PlaycallDecision] that has arrived since the last poll, by key. A later poll returns the rest.
func poll(timeout := 0.0) -> Dictionary:
	var decisions := {}
	errors = {}
	if not _check_open():
		return decisions
	_backend.run(timeout)
	_collect_from_leaving()
	for agent: Agent in _agents.values():
		if agent.decision:
			decisions[agent.key] = agent.decision
			agent.decision = null
		if agent.errors:
			_collect_errors(agent)
	return decisions


## Blocks until a server has described the policy, so that [member parameters] are known. Returns null, or why not.
func wait_until_ready() -> PlaycallError:
	return _backend.wait_until_ready()


## Describes the policy's current version. Await it, and check its [member PlaycallPolicy.error].
func describe() -> PlaycallPolicy:
	if is_closed:
		return PlaycallPolicy.failed(PlaycallError.bad_input("the group is closed"))
	@warning_ignore("redundant_await")
	return await _backend.describe()


## Saves an agent as it is after the steps that polls have sent.
## Await it, and check its [member PlaycallSnapshot.error].
func snapshot(key: Variant) -> PlaycallSnapshot:
	if key not in _agents:
		return PlaycallSnapshot.failed(PlaycallError.bad_input('agent "%s": the group has no such agent' % [key]))
	var agent := _agents[key]
	@warning_ignore("redundant_await")
	var saved := await _backend.snapshot(agent)
	saved.policy = _policy_name
	saved.sample = agent.sample
	return PlaycallSnapshot.failed(_labelled(agent, saved.error)) if saved.error else saved


## Sends the queued finishes, and closes the other agents without ending their episodes.
## Failures are printed, because no poll follows.
func close() -> void:
	if is_closed:
		return
	is_closed = true
	for key: Variant in _agents.keys():
		remove(key)
	var was_heard := _backend.close()
	for agent in _leaving:
		for error in agent.errors:
			printerr("playcall: ", _labelled(agent, error))
	if not was_heard:
		printerr("playcall: the group closed before a server had heard the last of its agents")


static func _labelled(agent: Agent, error: PlaycallError) -> PlaycallError:
	return PlaycallError.new(error.reason, 'agent "%s": %s' % [agent.name, error.message])


static func _statistics_fault(stats: Dictionary) -> String:
	if stats.size() > _MAX_STATISTICS:
		return "the episode has %d statistics, but the limit is %d" % [stats.size(), _MAX_STATISTICS]
	for name: Variant in stats:
		var bytes := str(name).to_utf8_buffer() if name is String or name is StringName else PackedByteArray()
		var has_control := Array(bytes).any(func(byte: int) -> bool: return byte < 0x20 or byte == 0x7F)
		if not bytes or bytes.size() > _MAX_STATISTIC_NAME_BYTES or has_control:
			var rule := "text of 1 to %d bytes, with no control character" % _MAX_STATISTIC_NAME_BYTES
			return 'the name of statistic "%s" must be %s' % [str(name).strip_escapes(), rule]
		var is_number := typeof(stats[name]) in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT]
		var value: float = type_convert(stats[name], TYPE_FLOAT) if is_number else NAN
		if not is_finite(value):
			return 'statistic "%s" is %s, but it must be a finite number' % [name, stats[name]]
	return ""


func _check_open() -> bool:
	if is_closed:
		push_error('the Playcall group of "%s" is closed' % _policy_name)
	return not is_closed


func _can_resume(key: Variant, saved: PlaycallSnapshot) -> bool:
	var error := saved.error
	if key in _agents:
		_agents[key].refuse("only a new agent can resume a snapshot; finish this one first")
		return false
	if not error and saved.policy != _policy_name:
		var names := [saved.policy, _policy_name]
		error = PlaycallError.bad_input('the snapshot is of policy "%s", but the group plays "%s"' % names)
	if error:
		# No agent spawns, so a closed one carries the error to the next poll.
		var refused := Agent.new()
		_give_key(refused, key)
		refused.errors.append(error)
		refused.is_closed = true
		_leave(refused)
	return error == null


func _spawn(key: Variant, saved: PlaycallSnapshot) -> Agent:
	var agent := _backend.spawn()
	_give_key(agent, key)
	agent.sample = saved.sample if saved and _sample == null else _sample
	agent.session = saved.session.copy() if saved else Session.new()
	if not saved:
		agent.session.random_seed = _next_seed
	_next_seed += 1
	_agents[key] = agent
	return agent


func _give_key(agent: Agent, key: Variant) -> void:
	agent.key = key
	agent.name = str(key)
	if key in _last_to_leave:
		_last_to_leave[key].is_replaced = true


func _end(key: Variant, ending: Agent.Ending) -> Agent:
	var agent := _agents[key]
	_agents.erase(key)
	agent.ending = ending
	agent.dropped = agent.queued
	agent.queued = null
	_leave(agent)
	return agent


func _leave(agent: Agent) -> void:
	_leaving.append(agent)
	_last_to_leave[agent.key] = agent


func _collect_from_leaving() -> void:
	var left := _leaving
	_leaving = []
	_last_to_leave.clear()
	for agent in left:
		_collect_errors(agent)
		if not agent.is_closed:
			_leave(agent)


func _collect_errors(agent: Agent) -> void:
	for error in agent.errors:
		if agent.is_replaced:
			printerr("playcall: an earlier ", _labelled(agent, error))
		else:
			errors[agent.key] = _labelled(agent, error)
	agent.errors.clear()
