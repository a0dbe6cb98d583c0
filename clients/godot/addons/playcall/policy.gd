class_name PlaycallPolicy
extends RefCounted
## What one version of a policy takes and gives.

const Fields := preload("wire/fields.gd")
const Message := preload("wire/message.gd")

## Set if the policy could not be described. The rest is then empty.
var error: PlaycallError
var name: String
var version: int
var format_version: int
var observations: Array[PlaycallSpace]
var actions: Array[PlaycallSpace]
var state: Array[PlaycallSpace]
var outputs: Array[PlaycallSpace]
## The observations that only the critic read in training. They are ignored.
var critic_only: Array[PlaycallSpace]
## How many random numbers a step uses. It is 0 if the policy cannot sample.
var noise_size: int
## Details such as the algorithm and the score.
var about: Dictionary[String, String] = {}


func _init(policy_name := "", number := 0, spec_message := PackedByteArray()) -> void:
	name = policy_name
	version = number
	var spec := Message.new(spec_message)
	format_version = spec.integer(Fields.PolicySpec.FORMAT_VERSION)
	observations = _spaces(spec, Fields.PolicySpec.OBSERVATIONS)
	actions = _spaces(spec, Fields.PolicySpec.ACTIONS)
	state = _spaces(spec, Fields.PolicySpec.STATE)
	outputs = _spaces(spec, Fields.PolicySpec.OUTPUTS)
	critic_only = _spaces(spec, Fields.PolicySpec.CRITIC_ONLY)
	noise_size = spec.integer(Fields.PolicySpec.NOISE_SIZE)
	for entry in spec.messages(Fields.PolicySpec.ABOUT):
		about[entry.text(Fields.MapEntry.KEY)] = entry.text(Fields.MapEntry.VALUE)


static func from_message(message: Message) -> PlaycallPolicy:
	var number := message.integer(Fields.Policy.VERSION)
	return PlaycallPolicy.new(message.text(Fields.Policy.NAME), number, message.bytes(Fields.Policy.SPEC))


static func failed(cause: PlaycallError) -> PlaycallPolicy:
	var policy := PlaycallPolicy.new()
	policy.error = cause
	return policy


static func _spaces(spec: Message, field: int) -> Array[PlaycallSpace]:
	var spaces: Array[PlaycallSpace] = []
	for message in spec.messages(field):
		spaces.append(PlaycallSpace.new(message))
	return spaces
