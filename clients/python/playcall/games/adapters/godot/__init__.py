"""Games that were made with the Godot RL Agents add-on, which Playcall plays unchanged as `godot:PATH`."""
