extends SceneTree
## Compiles the scripts that are named after "--" with Godot's warnings as errors. Any failure makes the status 1.

# The first forbids `:=`, and the second nearly every call of `append`.
const _ALLOWED: Array[String] = ["inferred_declaration", "return_value_discarded"]


func _initialize() -> void:
	for setting in ProjectSettings.get_property_list():
		var name: String = setting["name"]
		var is_warning: bool = name.begins_with("debug/gdscript/warnings/") and setting["type"] == TYPE_INT
		if is_warning and name.get_file() not in _ALLOWED:
			ProjectSettings.set_setting(name, 2)
	# By default, add-ons are exempt.
	ProjectSettings.set_setting("debug/gdscript/warnings/directory_rules", {})
	await ProjectSettings.settings_changed
	var status := 0
	for path in OS.get_cmdline_user_args():
		var script: GDScript = load(path)
		if script == null or not script.can_instantiate():
			status = 1
	quit(status)
