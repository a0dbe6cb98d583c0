"""The training loop, with its recipes, checkpoints, evaluation and logs."""
