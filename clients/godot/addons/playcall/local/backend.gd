extends "../core/backend.gd"
## Answers a group from a compiled policy, inside each poll.

const Runner := preload("runner.gd")

const _FORMAT_VERSIONS: Array[int] = [1, 2]

var _agents: Array[Runner.LocalAgent] = []
var _runner: Runner
# If this is set, there is no runner, and every step fails.
var _error: PlaycallError


func _init(scripts: Dictionary, policy: String, client_error: PlaycallError) -> void:
	_error = client_error if client_error else _load(scripts, policy.trim_suffix("@1"))


func spawn() -> Agent:
	_agents.append(Runner.LocalAgent.new())
	return _agents[-1]


func run(_timeout: float) -> void:
	var living: Array[Runner.LocalAgent] = []
	for agent in _agents:
		if agent.ending != Agent.Ending.NONE:
			if _runner:
				_runner.check_ending(agent)
			agent.is_closed = true
			continue
		living.append(agent)
		if agent.queued and _runner:
			_runner.step(agent)
		elif agent.queued:
			agent.queued = null
			agent.errors.append(_error)
	_agents = living


func wait_until_ready() -> PlaycallError:
	return _error


func describe() -> PlaycallPolicy:
	return _runner.policy if _runner else PlaycallPolicy.failed(_error)


func snapshot(agent: Agent) -> PlaycallSnapshot:
	if _error:
		return PlaycallSnapshot.failed(_error)
	var saved := PlaycallSnapshot.new()
	saved.session = _runner.session_of(agent as Runner.LocalAgent)
	return saved


func close() -> bool:
	run(0.0)
	return true


func _load(scripts: Dictionary, name: String) -> PlaycallError:
	if name not in scripts:
		var cause := 'there is no local policy "%s"; the client has %s' % [name, scripts.keys()]
		return PlaycallError.new(PlaycallError.Reason.UNKNOWN_POLICY, cause)
	var script: GDScript = scripts[name] if scripts[name] is GDScript else GDScript.new()
	var constants := script.get_script_constant_map()
	if not constants.has_all(["SPEC_MESSAGE", "DIGEST"]):
		return PlaycallError.bad_input('policy "%s" needs a script from `trainer compile --to gdscript`' % name)
	var policy := PlaycallPolicy.new(name, 1, Marshalls.base64_to_raw(str(constants["SPEC_MESSAGE"])))
	if policy.format_version not in _FORMAT_VERSIONS:
		var facts := [name, policy.format_version, _FORMAT_VERSIONS]
		return PlaycallError.bad_input('policy "%s" has format version %d, but this Playcall reads %s' % facts)
	var compiled: Object = script.new()
	_runner = Runner.new(policy, compiled, str(constants["DIGEST"]))
	return null
