class_name PlaycallError
extends RefCounted
## Why a call failed. GDScript has no exceptions, so errors are values.

## The first nine are the protocol's reasons, with its numbers.
enum Reason {
	UNSPECIFIED,
	BAD_INPUT,
	UNKNOWN_POLICY,
	UNKNOWN_HANDLE,
	OUT_OF_STEP,
	VERSION_GONE,
	OVER_LIMIT,
	DRAINING,
	POLICY_FAILED,
	UNAVAILABLE = 100,
	UNAUTHENTICATED,
}

var reason: Reason
var message: String


func _init(cause: Reason, text: String) -> void:
	reason = cause
	message = text


static func bad_input(text: String) -> PlaycallError:
	return PlaycallError.new(Reason.BAD_INPUT, text)


func _to_string() -> String:
	return message
