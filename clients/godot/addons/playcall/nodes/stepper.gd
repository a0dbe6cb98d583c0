## Plays one PlaycallAgent's episodes in its group. This is kept out of the node, where a game's own methods could
## override it by accident.

## The group of nodes that connections join.
const CONNECTIONS := &"playcall_connections"

var group: PlaycallGroup

var _agent: PlaycallAgent
var _key: int
var _steps := 0
# A saved game that the next step is to resume.
var _saved: PlaycallSnapshot
var _is_resuming := false
var _is_demonstrating := false


func _init(agent: PlaycallAgent) -> void:
	_agent = agent
	_key = agent.get_instance_id()


func expect_connection() -> void:
	if (
		is_instance_valid(_agent)
		and _agent.is_inside_tree()
		and not _agent.get_tree().get_first_node_in_group(CONNECTIONS)
	):
		push_warning("Playcall: %s will not act until the tree has a PlaycallConnection" % _agent.get_path())


func has_joined() -> bool:
	return group != null and not group.is_closed


func join(new_group: PlaycallGroup) -> void:
	group = new_group
	if not _saved:
		_restart()


func leave() -> void:
	if group:
		group.remove(_key)
	group = null


## Queues a step. Returns the player's action, or null.
func think(asks_player: bool) -> Variant:
	if _agent.max_steps and _steps >= _agent.max_steps:
		# The next step waits for its turn, so that physics has caught up with the new episode by then.
		_agent.truncate_episode()
		return null
	var shown: Variant = _agent._demonstrate() if asks_player else null
	group.submit(_key, _agent._observe(), _agent.reward, shown, _agent.outputs, _saved)
	_saved = null
	_steps += 1
	_agent.reward = 0.0
	_is_demonstrating = shown != null
	return shown


func decide(decision: PlaycallDecision) -> void:
	if not _has_stepped():
		return
	_is_resuming = false
	_agent.decision = decision
	# The player's own actions do not wait for a reply.
	if not _is_demonstrating:
		_agent._act(decision.action)


func carry_out(shown: Variant) -> void:
	if _has_stepped():
		_agent._act(shown)


func fail(error: PlaycallError) -> void:
	var is_refused := _is_resuming and error.reason == PlaycallError.Reason.BAD_INPUT and "snapshot" in error.message
	if group and (is_refused or error.reason == PlaycallError.Reason.VERSION_GONE):
		# Its memory can never be used again. An NPC that has forgotten is better than one that stands still.
		group.remove(_key)
	_agent.failed.emit(error)


func finish(final_observation: Variant) -> void:
	if has_joined():
		group.finish(_key, _agent.reward, final_observation, _agent.stats)
	_restart()


func snapshot() -> PlaycallSnapshot:
	if _saved:
		return _saved
	if has_joined() and _steps:
		return await group.snapshot(_key)
	var blank := PlaycallSnapshot.new()
	blank.policy = _agent.policy_name.get_slice("@", 0)
	blank.session.random_seed = RandomNumberGenerator.new().randi()
	return blank


func resume(saved: PlaycallSnapshot) -> void:
	if saved.error:
		push_error("Playcall: %s" % saved.error)
		_agent.failed.emit(saved.error)
		return
	if group:
		group.remove(_key)
	_saved = saved
	_is_resuming = true
	_steps = saved.session.step_number
	_agent.reward = 0.0


# Another agent's action may just have ended this one's episode.
func _has_stepped() -> bool:
	return group != null and _steps > 0 and _saved == null


func _restart() -> void:
	_steps = 0
	_saved = null
	_is_resuming = false
	_agent.reward = 0.0
	_agent.stats = {}
	_agent.decision = null
	_agent._begin_episode()
