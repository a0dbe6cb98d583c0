"""What the compiler refuses."""

from playcall.errors import BadInput

MAX_WEIGHTS = 2**20
MAX_WORKING_NUMBERS = 2**23


class Unsupported(BadInput):
    """The policy is valid, and a server can run it."""

    def __init__(self, reason: str, advice: str = "serve it with playcall-server instead") -> None:
        super().__init__(f"{reason}; {advice}")


def check_weights(count: int) -> None:
    if count > MAX_WEIGHTS:
        raise Unsupported(f"it has {count:,} weights, but the limit is {MAX_WEIGHTS:,}")


def check_working_numbers(count: int) -> None:
    if count > MAX_WORKING_NUMBERS:
        raise Unsupported(f"a step works on more numbers than the limit of {MAX_WORKING_NUMBERS:,}")
