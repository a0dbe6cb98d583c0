## All that is needed to continue one agent: the protocol's Snapshot. Its integers are unsigned, and may wrap.

const Fields := preload("../wire/fields.gd")
const Message := preload("../wire/message.gd")
const Session := preload("session.gd")
const Writer := preload("../wire/writer.gd")

var version := 0
var random_seed := 0
## The number of the last step that was taken.
var step_number := 0
var episode_return := 0.0
## Empty at the start of an episode.
var state := PackedByteArray()


static func from_message(message: Message) -> Session:
	var session := Session.new()
	session.version = message.integer(Fields.Snapshot.VERSION)
	session.random_seed = message.integer(Fields.Snapshot.SEED)
	session.step_number = message.integer(Fields.Snapshot.STEP_NUMBER)
	session.episode_return = message.double(Fields.Snapshot.EPISODE_RETURN)
	session.state = message.bytes(Fields.Snapshot.STATE)
	return session


## An unsigned 64-bit decimal as the int with the same bits, or null if the text is not one.
static func parse_unsigned(text: String) -> Variant:
	var number := 0
	for digit in text:
		number = number * 10 + digit.to_int()
	# Anything but digits, and any number that wrapped, prints differently.
	if text and String.num_uint64(number).lpad(text.length(), "0") == text:
		return number
	return null


func to_message() -> PackedByteArray:
	var writer := Writer.new()
	writer.integer(Fields.Snapshot.VERSION, version)
	writer.integer(Fields.Snapshot.SEED, random_seed)
	writer.integer(Fields.Snapshot.STEP_NUMBER, step_number)
	writer.double(Fields.Snapshot.EPISODE_RETURN, episode_return)
	writer.bytes(Fields.Snapshot.STATE, state)
	return writer.data


func copy() -> Session:
	return from_message(Message.new(to_message()))
