class_name PlaycallClient
extends RefCounted
## Makes groups of agents, which are answered by servers, by a trainer, or by compiled policies inside the game.
##
## [codeblock]
## var client := PlaycallClient.remote("ws://localhost:50052")      # served or trained
## var client := PlaycallClient.local({"npc": preload("npc.gd")})   # shipped
## var group := client.group("npc")
## [/codeblock]

const Backend := preload("core/backend.gd")
const LocalBackend := preload("local/backend.gd")
const Pool := preload("remote/pool.gd")
const Scheduler := preload("remote/scheduler.gd")
const Session := preload("core/session.gd")

const DEFAULT_ADDRESS := "ws://localhost:50052"

# Each agent adds one to its group's seed, so the seeds of groups lie this far apart.
const _GROUP_SEED_SPACING := 1 << 32

## Set if the client was given something that cannot work. Every agent then reports it too.
var error: PlaycallError

var _pool: Pool
var _scripts: Dictionary
var _groups: Array[PlaycallGroup] = []
var _next_seed: Variant


func _init() -> void:
	var text := OS.get_environment("PLAYCALL_SEED")
	_next_seed = Session.parse_unsigned(text)
	if text and _next_seed == null:
		error = PlaycallError.bad_input('PLAYCALL_SEED is "%s", but it must be an unsigned 64-bit number' % text)


## Connects in the background. Separate the addresses of several replicas with commas.
## With none, the client uses PLAYCALL_WEBSOCKET, or else [constant DEFAULT_ADDRESS].
static func remote(addresses := "", options: PlaycallOptions = null) -> PlaycallClient:
	var client := PlaycallClient.new()
	addresses = addresses if addresses else OS.get_environment("PLAYCALL_WEBSOCKET")
	client._pool = Pool.new(addresses if addresses else DEFAULT_ADDRESS, options if options else PlaycallOptions.new())
	client.error = client.error if client.error else client._pool.error
	return client


## Runs policies in the game. [param scripts] maps their names to the scripts from `trainer compile --to gdscript`.
static func local(scripts: Dictionary) -> PlaycallClient:
	var client := PlaycallClient.new()
	client._scripts = scripts.duplicate()
	return client


## [param policy] is a name such as "npc", or "npc@3" for one version.
## [param sample] is true to sample actions, false to take the best, or null to play as the policy was scored.
## Agent n samples with [param first_seed] + n. By default that comes from PLAYCALL_SEED, or is random.
func group(policy: String, sample: Variant = null, first_seed: Variant = null) -> PlaycallGroup:
	var backend: Backend
	if _pool and not error:
		backend = Scheduler.new(_pool, policy)
	else:
		backend = LocalBackend.new(_scripts, policy, error)
	var chosen: int = _new_seed() if first_seed == null else first_seed
	_groups = _groups.filter(func(each: PlaycallGroup) -> bool: return not each.is_closed)
	_groups.append(PlaycallGroup.new(backend, policy, sample, chosen))
	return _groups[-1]


## Closes every group, and then the connections.
func close() -> void:
	for each in _groups:
		each.close()
	if _pool:
		_pool.close()
	error = PlaycallError.bad_input("the client is closed")


func _new_seed() -> int:
	if _next_seed == null:
		return Crypto.new().generate_random_bytes(8).decode_s64(0)
	var chosen: int = _next_seed
	_next_seed = chosen + _GROUP_SEED_SPACING
	return chosen
