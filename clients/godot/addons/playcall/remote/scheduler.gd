extends "../core/backend.gd"
## Answers a group from servers. Each agent's next call follows from its state alone, so failover needs no path of its
## own: an agent with no host is opened, and one whose host is behind its log is replayed.

const Balancer := preload("balancer.gd")
const CloseBatch := preload("batches/close.gd")
const Description := preload("description.gd")
const NewStepsBatch := preload("batches/new_steps.gd")
const OpenBatch := preload("batches/open.gd")
const Outbox := preload("outbox.gd")
const Pool := preload("pool.gd")
const RemoteAgent := preload("agent.gd")
const ReplayBatch := preload("batches/replay.gd")
const Search := preload("search.gd")
const ServedPolicy := preload("served_policy.gd")
const SnapshotsBatch := preload("batches/snapshots.gd")

var _pool: Pool
var _served: ServedPolicy
var _outbox: Outbox
var _balancer := Balancer.new()
var _agents: Array[RemoteAgent] = []
var _first_description := Description.new()
var _descriptions: Array[Description] = [_first_description]
# Whether any step or finish was unanswered after the last advance.
var _is_outstanding := false


func _init(pool: Pool, policy: String) -> void:
	_pool = pool
	_served = ServedPolicy.new(policy)
	_outbox = Outbox.new(_served)
	pool.changed.connect(_advance)
	pool.ticked.connect(_balance)


func spawn() -> Agent:
	_agents.append(RemoteAgent.new())
	return _agents[-1]


func run(timeout: float) -> void:
	_send_queued()
	_pool.wait_while(func() -> bool: return _is_outstanding, timeout)


func wait_until_ready() -> PlaycallError:
	_advance()
	_pool.wait_while(func() -> bool: return _first_description.policy == null, INF)
	return _first_description.policy.error if _first_description.policy else null


func describe() -> PlaycallPolicy:
	var description := Description.new()
	_descriptions.append(description)
	_advance()
	return await description.answered


func snapshot(agent: Agent) -> PlaycallSnapshot:
	var remote := agent as RemoteAgent
	var request := remote.snapshot_request if remote.snapshot_request else RemoteAgent.SnapshotRequest.new()
	request.includes_queued = remote.is_due
	remote.snapshot_request = request
	_advance()
	return await request.answered


func close() -> bool:
	_send_queued()
	_pool.wait_while(func() -> bool: return _is_outstanding and _pool.is_any_connected(), _pool.options.hang_timeout)
	_pool.changed.disconnect(_advance)
	_pool.ticked.disconnect(_balance)
	for agent in _agents:
		agent.leave_host()
		agent.close()
	for description in _descriptions:
		description.finish(PlaycallPolicy.failed(PlaycallError.bad_input("the group is closed")))
	return not _is_outstanding


func _send_queued() -> void:
	for agent in _agents:
		agent.is_due = agent.queued != null or agent.ending != Agent.Ending.NONE
	_advance()


func _balance() -> void:
	_balancer.tick(_pool, _served, _agents)


func _advance() -> void:
	_outbox.settle()
	if _descriptions:
		for description in _descriptions:
			description.advance(_pool, _served)
		_descriptions = _descriptions.filter(func(each: Description) -> bool: return each.policy == null)
	parameters = _served.parameters
	_is_outstanding = false
	var open: Array[RemoteAgent] = []
	for agent in _agents:
		if not (agent.is_in_flight or agent.is_closed):
			_schedule(agent)
		if not agent.is_closed:
			open.append(agent)
			_is_outstanding = _is_outstanding or agent.is_outstanding()
	_agents = open
	_outbox.send()
	if _outbox.was_full:
		# Those that had to wait go first next time, so that a busy connection starves none.
		_agents = open.filter(func(each: RemoteAgent) -> bool: return not each.is_in_flight)
		_agents.append_array(open.filter(func(each: RemoteAgent) -> bool: return each.is_in_flight))


func _schedule(agent: RemoteAgent) -> void:
	if agent.host and not agent.host.is_usable and _should_leave(agent):
		agent.place(null, agent.target)
	if agent.target and not agent.target.is_usable:
		agent.place(agent.host, null)
	if agent.snapshot_request and agent.wants_snapshot() and not agent.steps:
		agent.answer_snapshot()
	if not agent.host:
		_schedule_open(agent)
	elif agent.steps_on_host < agent.steps.size():
		_outbox.add(ReplayBatch, agent, agent.host)
	elif agent.is_due or agent.pending or agent.target or agent.snapshot_request or agent.host.is_draining:
		_schedule_on_host(agent)


# A draining host is not worth a replay, and is left as soon as it has given a snapshot.
func _should_leave(agent: RemoteAgent) -> bool:
	var is_saved := not (agent.steps or agent.pending or _is_close_due(agent))
	return agent.host.has_ended or agent.steps_on_host < agent.steps.size() or is_saved


func _is_close_due(agent: RemoteAgent) -> bool:
	return agent.is_due and agent.ending != Agent.Ending.NONE


func _schedule_on_host(agent: RemoteAgent) -> void:
	var is_closing := _is_close_due(agent)
	var is_moving := not is_closing and (agent.target != null or agent.host.is_draining)
	if agent.pending:
		_outbox.add(NewStepsBatch, agent, agent.host)
		return
	agent.search = null
	if agent.steps and (is_moving or agent.wants_snapshot()):
		_outbox.add(SnapshotsBatch, agent, agent.host)
	elif is_closing:
		agent.check_ending(_served.policy)
		_outbox.add(CloseBatch, agent, agent.host)
	elif agent.target:
		_outbox.add(OpenBatch, agent, agent.target)
	elif agent.is_due and (agent.queued.encode(_served.policy) or _outbox.add(NewStepsBatch, agent, agent.host)):
		# A step that does not fit the policy joins no call, and taking it reports the fault.
		agent.pending = agent.take_step(_served.policy)
		agent.is_due = false
		if agent.snapshot_request:
			agent.snapshot_request.includes_queued = false


func _schedule_open(agent: RemoteAgent) -> void:
	var is_awaited := agent.is_outstanding() or agent.snapshot_request != null
	# Only the end of an episode that has begun is worth rebuilding a session for.
	var ends_episode := agent.ending == Agent.Ending.FINISHED and (agent.was_opened or agent.pending != null)
	if _is_close_due(agent) and not ends_episode and not agent.snapshot_request:
		if _served.policy:
			agent.check_ending(_served.policy)
		agent.close()
	elif is_awaited or agent.keeps_open:
		agent.search = agent.search if agent.search else Search.new()
		agent.place(null, agent.target if agent.target else agent.search.next(_pool))
		if agent.target:
			_outbox.add(OpenBatch, agent, agent.target)
		elif is_awaited:
			# An agent in mid-episode waits for room. A new one is better told at once.
			var error := agent.search.give_up(_pool, agent.was_opened)
			if error:
				_give_up(agent, error)


# Fails what the game is waiting for. The agent stays as it was, and its next step tries again.
func _give_up(agent: RemoteAgent, error: PlaycallError) -> void:
	agent.keeps_open = false
	agent.search = null
	agent.answer_snapshot(error)
	# Finishing is the way on for an agent whose version is gone, so that is no error.
	var is_expected := agent.ending != Agent.Ending.NONE and error.reason == PlaycallError.Reason.VERSION_GONE
	if agent.is_outstanding() and not is_expected:
		agent.errors.append(error)
	if agent.pending:
		agent.add_reward(agent.pending.reward)
		agent.pending = null
	if _is_close_due(agent):
		agent.close()
	elif agent.is_due:
		agent.queued = null
		agent.is_due = false
