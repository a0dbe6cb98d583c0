class_name PlaycallConnection
extends Node
## Steps every [PlaycallAgent] in the tree, at the start of each physics frame. A game has one.

enum Mode {
	## A trainer decides and learns. The game waits for each decision, and otherwise runs as fast as it can.
	TRAINER,
	## A server decides. The game runs in real time, and goes on if a decision is late.
	SERVER,
	## Each agent's compiled policy decides, inside the game.
	LOCAL,
	## The player decides, and the trainer or the server records the steps as demonstrations.
	HUMAN,
}

const FullSpeed := preload("full_speed.gd")
const Session := preload("../core/session.gd")
const Stepper := preload("stepper.gd")

const _MODE_ARGUMENT := "--playcall-mode="
# A player should hear soon that nothing is being recorded.
const _HUMAN_FAILOVER_SECONDS := 3.0
const _REPEAT_ERROR_MSEC := 10_000

# A reloaded scene must not play the same episodes again.
static var _has_seeded := false

## Who decides. A game that `trainer train --launch` starts is trained, whatever this says, and
## [code]-- --playcall-mode=local[/code] on the command line overrides both. Changing it starts new episodes.
@export var mode := Mode.TRAINER:
	set(value):
		_is_outdated = _is_outdated or value != mode
		mode = value
## The WebSocket address, or several with commas. By default PLAYCALL_WEBSOCKET, or else ws://localhost:50052.
@export_placeholder("ws://localhost:50052") var address := ""
## The token, TLS settings and timeouts.
@export var options: PlaycallOptions
## How long a physics frame may wait for a server. A decision that takes longer comes in a later frame.
@export_range(0, 16, 0.5, "or_greater", "suffix:ms") var max_wait := 2.0

var _clients: Array[PlaycallClient] = []
# By the policy's name and, in the local mode, its script.
var _groups: Dictionary[Array, PlaycallGroup] = {}
var _full_speed: FullSpeed
var _is_outdated := true
var _frame := 0
var _last_reported_msec: Dictionary[PlaycallError.Reason, int] = {}


func _init() -> void:
	# Agents act before the rest of the frame, so that an action counts from the frame that it was chosen for.
	process_physics_priority = -1000
	var first_seed: Variant = Session.parse_unsigned(OS.get_environment("PLAYCALL_SEED"))
	if first_seed is int and not _has_seeded:
		_has_seeded = true
		var number: int = first_seed
		seed(number)


func _enter_tree() -> void:
	add_to_group(Stepper.CONNECTIONS)
	if OS.get_environment("PLAYCALL_WEBSOCKET") and OS.get_environment("PLAYCALL_SEED"):
		mode = Mode.TRAINER
		address = ""
		options = null
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with(_MODE_ARGUMENT):
			var asked := argument.trim_prefix(_MODE_ARGUMENT)
			if asked.to_upper() in Mode:
				mode = Mode[asked.to_upper()]
			else:
				_quit_with('%s takes trainer, server, local or human, not "%s"' % [_MODE_ARGUMENT.rstrip("="), asked])


func _exit_tree() -> void:
	_close()


func _physics_process(_delta: float) -> void:
	# While one scene gives way to the next, there may be two connections.
	if get_tree().get_first_node_in_group(Stepper.CONNECTIONS) != self:
		return
	if _is_outdated:
		_close()
		_is_outdated = false
		_full_speed = FullSpeed.new() if mode == Mode.TRAINER else null
	_frame += 1
	var shown: Dictionary[Stepper, Variant] = {}
	for agent: PlaycallAgent in get_tree().get_nodes_in_group(PlaycallAgent.GROUP):
		# Agents that think together share a message. Local ones take turns instead, which evens out the frames.
		var turn := _frame + (hash(agent.get_instance_id()) if mode == Mode.LOCAL else 0)
		if not agent.stepper.has_joined():
			_join(agent)
		elif turn % agent.decision_period == 0 and agent.can_process():
			var action: Variant = agent.stepper.think(mode == Mode.HUMAN)
			if action != null:
				shown[agent.stepper] = action
		if not is_physics_processing():
			return
	_poll()
	# Only now, since an action that ends the episode would drop a step that was still queued.
	for stepper in shown:
		stepper.carry_out(shown[stepper])


func _join(agent: PlaycallAgent) -> void:
	var policy := [agent.policy_name, agent.local_policy if mode == Mode.LOCAL else null]
	if policy not in _groups:
		_groups[policy] = _client_for(agent).group(agent.policy_name)
		# A curriculum's parameters must be known before the first episode is set up.
		var error := _groups[policy].wait_until_ready() if mode == Mode.TRAINER else null
		if error:
			_leave_trainer(error)
			return
	agent.stepper.join(_groups[policy])


func _client_for(agent: PlaycallAgent) -> PlaycallClient:
	if mode == Mode.LOCAL:
		_clients.append(PlaycallClient.local({agent.policy_name: agent.local_policy}))
	elif not _clients:
		var chosen: PlaycallOptions = options.duplicate() if options else PlaycallOptions.new()
		chosen.token = options.token if options else ""
		if mode == Mode.HUMAN:
			chosen.failover_timeout = minf(chosen.failover_timeout, _HUMAN_FAILOVER_SECONDS)
		_clients.append(PlaycallClient.remote(address, chosen))
	return _clients[-1]


func _poll() -> void:
	var deadline := INF if mode == Mode.TRAINER else Time.get_ticks_usec() + max_wait * 1000
	for group: PlaycallGroup in _groups.values():
		var decisions := group.poll((deadline - Time.get_ticks_usec()) / 1e6)
		var errors := group.errors
		for id: int in decisions:
			var decision: PlaycallDecision = decisions[id]
			if is_instance_id_valid(id):
				(instance_from_id(id) as PlaycallAgent).stepper.decide(decision)
		for id: int in errors:
			var error: PlaycallError = errors[id]
			if mode == Mode.TRAINER and not decisions:
				_leave_trainer(error)
				return
			_report(instance_from_id(id) as PlaycallAgent, error)


func _report(agent: PlaycallAgent, error: PlaycallError) -> void:
	if agent:
		agent.stepper.fail(error)
	# Hundreds of agents may fail alike in every frame.
	var now := Time.get_ticks_msec()
	if now >= _last_reported_msec.get(error.reason, -_REPEAT_ERROR_MSEC) + _REPEAT_ERROR_MSEC:
		_last_reported_msec[error.reason] = now
		var who := str(agent.get_path()) if agent and agent.is_inside_tree() else "An agent that has left"
		push_error("Playcall: %s %s: %s" % [who, "was not recorded" if mode == Mode.HUMAN else "failed", _cause(error)])


# A node's key is its instance id, which would tell the reader nothing.
static func _cause(error: PlaycallError) -> String:
	return error.message.split(": ", true, 1)[-1] if error.message.begins_with('agent "') else error.message


# A game that no trainer answers would otherwise spin at full speed for ever.
func _leave_trainer(error: PlaycallError) -> void:
	if "training has finished" in error.message:
		print("Playcall: training has finished")
		set_physics_process(false)
		get_tree().quit()
	else:
		_quit_with(_cause(error))


func _quit_with(cause: String) -> void:
	push_error("Playcall: " + cause)
	set_physics_process(false)
	get_tree().quit(1)


func _close() -> void:
	for client in _clients:
		client.close()
	_clients.clear()
	_groups.clear()
	_full_speed = null
	_is_outdated = true
