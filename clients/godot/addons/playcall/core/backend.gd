## What answers a group's agents: servers, or a compiled policy. Subclasses implement every method.

const Agent := preload("agent.gd")

var parameters: Dictionary[String, float] = {}


## Returns a new agent, which the backend then looks after until it is closed.
func spawn() -> Agent:
	return null


## Starts on all that is queued, and returns once that is done or the timeout has passed.
func run(_timeout: float) -> void:
	pass


func wait_until_ready() -> PlaycallError:
	return null


## A coroutine.
func describe() -> PlaycallPolicy:
	return null


## A coroutine. It fills in only the snapshot's session, or its error.
func snapshot(_agent: Agent) -> PlaycallSnapshot:
	return null


## Every agent has an ending by now. Returns whether all of them could be closed.
func close() -> bool:
	return true
