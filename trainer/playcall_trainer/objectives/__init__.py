"""Returns and losses, as pure functions of tensors. Time is the first axis, and games the second."""
