"""Keeps a run on a game of recorded data to the periods that it began with."""

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games.periods import LEARNT_ON, Periods, find_periods, learnt_on
from playcall_trainer.recipe.files import stored_recipe
from playcall_trainer.recipe.schema import Document, Recipe, with_member_options
from playcall_trainer.runs.storage.checkpoints import Checkpoint
from playcall_trainer.runs.storage.folder import RunFolder


def fix_periods(recipe: Recipe, folder: RunFolder | None = None) -> tuple[Recipe, Periods | None]:
    """The recipe, with the options that say where its periods start. A run that is in `folder` keeps its own."""
    if not (recipe.game and (periods := find_periods(recipe.game.spec_as_given))):
        return recipe, None
    if recipe.game.spec.factory:
        return recipe, periods  # A callable need not take any option.
    begun = stored_recipe(folder.config).game if folder and folder.config.exists() else None
    options = _with_periods(recipe.game.spec_as_given, begun.options if begun else None)
    game = recipe.game.model_copy(update={"options": options})
    return recipe.model_copy(update={"game": game}), find_periods(game.spec)


def _with_periods(game: GameSpec, begun: Document | None) -> Document:
    """The options of the game, and of a composite's members. `begun` holds those that a stored run began with."""

    def of_member(name: str, member: str, options: Document) -> Document:
        stored = None if begun is None else begun.get("games", {}).get(name)
        return _with_periods(GameSpec(member, options), stored.get("options") if isinstance(stored, dict) else None)

    periods = find_periods(game)
    fixed = periods.options if periods else {}
    if begun is not None:
        fixed = {key: begun[key] for key in fixed if key in begun}
    unstated = {key: value for key, value in fixed.items() if game.options.get(key) is None}
    return with_member_options(game.id, dict(game.options) | unstated, of_member)


def ranges_learnt_on(recipe: Recipe, periods: Periods, earlier: Checkpoint | None) -> str:
    """This run's period, and those of the checkpoint that it resumes or starts from."""
    assert recipe.game and periods.current, "a run that plays has a game, and bars to play"
    before = learnt_on(earlier.spec, recipe.game.spec) if earlier else ""
    return " ".join(dict.fromkeys([*before.split(), periods.current.dates]))


def require_same_training_bars(periods: Periods, last: Checkpoint | None) -> None:
    """The trainer cannot set the options of a game that a callable or a user's own game builds."""
    shortened = periods.current == periods.named.get("train") and "validation" in periods.named
    if shortened and last and LEARNT_ON not in last.spec.about:
        raise BadInput(
            "this run was begun before its game had a validation period, which would take away some of its training "
            'bars; to resume it, build the trading game with the option "validation_split" as false'
        )
