"""Where the trainer talks to its user. Standard output is left for results."""

from rich.console import Console

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
