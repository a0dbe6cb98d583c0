## One agent of a group: what the game has queued for it, and the results that the next poll will return.

enum Ending {
	NONE,
	## The game finished the agent's episode.
	FINISHED,
	## The agent is closed without ending its episode.
	ABANDONED,
}

const Row := preload("row.gd")
const Session := preload("session.gd")
const Step := preload("step.gd")

const _LARGEST_FLOAT32 := 3.4028234e38

var key: Variant
## The key as text. It is made at once, since a key may be an object that is freed before the agent closes.
var name := ""
## A bool, or null to play as the policy was scored.
var sample: Variant
var session: Session

var queued: Step
## The sum of the rewards that no step holds yet.
var reward := 0.0
var ending := Ending.NONE
## The step that was still queued at the ending. It is never taken, but a fault in it is reported.
var dropped: Step
## Set if a time limit ended the episode.
var final_step: Step
var statistics: Dictionary[String, float] = {}

var decision: PlaycallDecision
var errors: Array[PlaycallError] = []
## Whether a later agent has taken the key, and so would be blamed for this one's errors.
var is_replaced := false
var is_closed := false


## Returns false, with an error and nothing added, if the sum would not be a finite 32-bit float.
func add_reward(earned: float) -> bool:
	if absf(reward + earned) <= _LARGEST_FLOAT32:
		reward += earned
		return true
	refuse("the reward is %s, but it must be a finite 32-bit float" % earned)
	return false


## Takes the queued step, with the rewards so far. Returns null, with an error, if it does not fit the policy.
func take_step(policy: PlaycallPolicy) -> Step:
	var step := queued
	queued = null
	var fault := step.encode(policy)
	if fault:
		refuse(fault)
		return null
	step.reward = reward
	reward = 0.0
	return step


## A step that failed was not taken, so its reward goes with the next.
func fail_step(step: Step, error: PlaycallError) -> void:
	add_reward(step.reward)
	errors.append(error)


## An end without its final observation would record a time limit as a death, so there is then no end.
func abandon(error: PlaycallError) -> void:
	ending = Ending.ABANDONED
	final_step = null
	statistics = {}
	errors.append(error)


func check_ending(policy: PlaycallPolicy) -> void:
	if dropped and dropped.encode(policy):
		refuse(dropped.encode(policy))
	dropped = null
	if final_step and final_step.encode(policy):
		abandon(PlaycallError.bad_input("at the finish, " + final_step.observation.fault))


func refuse(cause: String) -> void:
	errors.append(PlaycallError.bad_input(cause))
