## Makes the engine run as fast as it can, until this object is freed. Each physics frame keeps its usual delta.

# More frames in a second than any machine can run. A power of two leaves the delta exactly as it was.
const _SPEED_UP := 1024
# Drawing is slow, so a window shows only some frames. With none, each gets its _process, as in normal play.
const _PHYSICS_FRAMES_PER_DRAWN_FRAME := 16

var _max_physics_steps := Engine.max_physics_steps_per_frame
var _max_fps := Engine.max_fps
var _sleep_usec := OS.low_processor_usage_mode_sleep_usec
var _vsync := DisplayServer.window_get_vsync_mode()


func _init() -> void:
	var is_headless := DisplayServer.get_name() == "headless"
	Engine.physics_ticks_per_second *= _SPEED_UP
	Engine.time_scale *= _SPEED_UP
	Engine.max_physics_steps_per_frame = 1 if is_headless else _PHYSICS_FRAMES_PER_DRAWN_FRAME
	Engine.max_fps = 0
	# Godot sleeps for this long in each frame that it does not draw.
	OS.low_processor_usage_mode_sleep_usec = 0
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		@warning_ignore("integer_division")
		Engine.physics_ticks_per_second /= _SPEED_UP
		Engine.time_scale /= _SPEED_UP
		Engine.max_physics_steps_per_frame = _max_physics_steps
		Engine.max_fps = _max_fps
		OS.low_processor_usage_mode_sleep_usec = _sleep_usec
		DisplayServer.window_set_vsync_mode(_vsync)
