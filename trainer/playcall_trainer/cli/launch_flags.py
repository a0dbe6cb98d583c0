"""The flags that start a remote game, for `trainer train`, `trainer eval` and `trainer sweep`."""

from typing import Annotated

from typer import Option

from playcall_trainer.experience.actors.launcher import TIMEOUT_SECONDS

Launch = Annotated[
    str | None,
    Option(metavar="COMMAND", help="Start the game with this command, and restart it if it crashes or hangs."),
]
Copies = Annotated[int | None, Option(metavar="N", help="How many copies of the game to launch.", show_default="1")]
LaunchTimeout = Annotated[
    float | None,
    Option(
        metavar="SECONDS",
        help="Restart a copy that takes no step for this long. Its first step may take twice as long.",
        show_default=f"{TIMEOUT_SECONDS:g}",
    ),
]
