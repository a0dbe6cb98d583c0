extends SceneTree
## Prints what ray sensors read in a small scene: a wall ahead, an enemy to the right, and an area to the left.


func _initialize() -> void:
	var flat := PlaycallRaySensor2D.new()
	var carrier_2d := _add_2d(StaticBody2D.new(), Vector2(500, 500))
	carrier_2d.rotation = PI / 2
	carrier_2d.add_child(flat)
	# The sensor starts behind its carrier, so that the middle ray passes through it.
	flat.position.x = -20
	_add_2d(StaticBody2D.new(), Vector2(500, 565))
	_add_2d(StaticBody2D.new(), Vector2(440, 480)).add_to_group("enemies")
	_add_2d(Area2D.new(), Vector2(535, 480))

	var solid := PlaycallRaySensor3D.new()
	var carrier_3d := _add_3d(StaticBody3D.new(), Vector3(500, 0, 0))
	carrier_3d.rotation.y = PI / 2
	carrier_3d.add_child(solid)
	solid.position.z = 20
	_add_3d(StaticBody3D.new(), Vector3(435, 0, 0))
	_add_3d(StaticBody3D.new(), Vector3(520, 0, -60)).add_to_group("enemies")
	_add_3d(Area3D.new(), Vector3(520, 0, 35))
	_add_3d(StaticBody3D.new(), Vector3(520, 20, 0))

	await physics_frame
	await physics_frame
	var readings := {}
	for sensor: Node in [flat, solid]:
		var settings := {ray_count = 3, spread = 180, length = 100, detected_groups = PackedStringArray(["enemies"])}
		var with_areas := _sense(sensor, settings.merged({collide_with_areas = true}))
		var bodies := _sense(sensor, {collide_with_areas = false})
		var circle := _sense(sensor, {ray_count = 2, spread = 360, detected_groups = PackedStringArray()})
		readings["2d" if sensor == flat else "3d"] = {with_areas = with_areas, bodies = bodies, circle = circle}
	readings["rows"] = _sense(solid, {ray_count = 1, row_count = 3, vertical_spread = 180})
	print(JSON.stringify(readings))
	quit()


func _sense(sensor: Node, settings: Dictionary) -> PackedFloat32Array:
	for name: StringName in settings:
		sensor.set(name, settings[name])
	return sensor.call(&"sense")


# Each shape has Godot's default radius for 2D, which is 10.
func _add_2d(body: Node2D, place: Vector2) -> Node2D:
	var collision := CollisionShape2D.new()
	collision.shape = CircleShape2D.new()
	body.add_child(collision)
	body.position = place
	root.add_child(body)
	return body


func _add_3d(body: Node3D, place: Vector3) -> Node3D:
	var sphere := SphereShape3D.new()
	sphere.radius = 10
	var collision := CollisionShape3D.new()
	collision.shape = sphere
	body.add_child(collision)
	body.position = place
	root.add_child(body)
	return body
