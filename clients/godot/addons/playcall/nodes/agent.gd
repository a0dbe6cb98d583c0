class_name PlaycallAgent
extends Node
## An NPC's brain. Extend it, and add it to a scene whose tree has a [PlaycallConnection].
##
## [codeblock]
## func _observe() -> Variant: return {"rays": $Rays.sense(), "health": health}
## func _act(action: Variant) -> void: steering = action - 1
## [/codeblock]
## Add what it earns to [member reward], and call [method end_episode] when it dies or wins.

## A step failed. The agent goes on with its last action.
@warning_ignore("unused_signal")
signal failed(error: PlaycallError)

const Stepper := preload("stepper.gd")

## The group of nodes in which the connection finds its agents.
const GROUP := &"playcall_agents"

## The name that the trainer or the server knows the policy by.
@export var policy_name := "npc"
## The script from `trainer compile --to gdscript`, which plays in the local mode.
@export var local_policy: Script
## The physics frames between two decisions.
@export_range(1, 60, 1, "or_greater") var decision_period := 4
## The decisions after which an episode is cut short, or 0 for no limit.
@export_range(0, 1000, 1, "or_greater") var max_steps := 0
## Extra outputs for each [member decision] to carry, such as "value".
@export var outputs: PackedStringArray

## What the agent has earned since its last step. Add to it.
var reward := 0.0
## Numbers for the trainer to log when the episode ends, such as [code]stats["won"] = 1[/code].
var stats := {}
## The latest decision of this episode, or null.
var decision: PlaycallDecision
## The settings that a trainer's curriculum asks for. It is empty for a served or local policy.
var parameters: Dictionary[String, float]:
	get:
		return stepper.group.parameters if stepper.group else ({} as Dictionary[String, float])
## For the connection's use.
var stepper := Stepper.new(self)


# A subclass's _enter_tree would replace this class's, whereas every class hears a notification.
func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		add_to_group(GROUP)
		stepper.expect_connection.call_deferred()
	elif what == NOTIFICATION_EXIT_TREE:
		stepper.leave()


## Ends the episode, because the agent has died, won or lost, and begins the next.
func end_episode() -> void:
	stepper.finish(null)


## Ends the episode because its time is up, and begins the next. Unlike a death, this is no part of the task.
func truncate_episode() -> void:
	stepper.finish(_observe())


## Saves the agent's memory. Await it, and check its [member PlaycallSnapshot.error].
func snapshot() -> PlaycallSnapshot:
	return await stepper.snapshot()


## Goes on from a [method snapshot] at the next step, in place of the current episode.
func resume(saved: PlaycallSnapshot) -> void:
	stepper.resume(saved)


## Override it to return what the agent sees: numbers, vectors and arrays of them, or a Dictionary of those.
func _observe() -> Variant:
	return null


## Override it to carry out an action, in the form of [member PlaycallDecision.action].
func _act(_action: Variant) -> void:
	pass


## Override it to set up an episode, such as by moving the agent to its start. It is not called for a resumed one.
func _begin_episode() -> void:
	pass


## Override it to return the player's action, for the human mode. With null, the policy decides.
func _demonstrate() -> Variant:
	return null
