"""A recipe or a file names code, and gives its arguments. Only games and their wrappers are called."""

from functools import partial
from os import mkdir  # noqa: F401
from pathlib import Path

import pettingzoo
import pytest
from pettingzoo.utils.conversions import aec_wrapper_fn

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec, WrapperSpec
from playcall.games import game_to_play, make_one
from playcall.games.adapters.multi_agent import make_multi_agent
from tests.games import teams
from tests.games.teams import HUNT, Hunt

HERE = f"pettingzoo:{__name__}"


def plain(**options):
    return Hunt(**options)


def indirect(**options):
    return teams.parallel_env(**options)


def annotated(**options) -> "pettingzoo.ParallelEnv":
    from tests.games.teams import Hunt as Late

    return Late(**options)


def save(path):
    Path(path).mkdir()


def save_a_game(path) -> None:
    Path(path).write_text(str(Hunt()))


bound, turn_based = partial(Hunt, render_mode=None), aec_wrapper_fn(plain)


@pytest.mark.parametrize("maker", ["Hunt", "plain", "indirect", "annotated", "bound", "turn_based"])
def test_any_function_that_makes_a_game_can_be_named(maker):
    game = make_multi_agent(GameSpec(f"{HERE}:{maker}", {"sheep_choices": 5}))
    assert game.env.action_space("sheep_3").n == 5


@pytest.mark.parametrize(
    ("game_id", "argument"),
    [
        ("pettingzoo:os:mkdir", "path"),
        ("pettingzoo:os:makedirs", "name"),
        ("pettingzoo:logging:FileHandler", "filename"),
        (f"{HERE}:mkdir", "path"),
        (f"{HERE}:save", "path"),
        (f"{HERE}:save_a_game", "path"),
    ],
)
def test_no_other_function_is_called(game_id, argument, tmp_path):
    with pytest.raises(BadInput, match="not known to make a PettingZoo game, so it was not called"):
        make_multi_agent(GameSpec(game_id, {argument: str(tmp_path / "made")}))
    assert not list(tmp_path.iterdir())


class Saver:
    def __init__(self, env, path):
        save(path)


def test_only_a_pettingzoo_class_wraps_a_pettingzoo_game(tmp_path):
    with pytest.raises(BadInput, match="not a subclass of AECEnv or ParallelEnv"):
        make_multi_agent(GameSpec(HUNT, {}, (WrapperSpec(f"{__name__}:Saver", {"path": str(tmp_path / "made")}),)))
    assert not list(tmp_path.iterdir())
    wrapped = make_multi_agent(GameSpec(HUNT, {}, (WrapperSpec("pettingzoo.utils:BaseParallelWrapper"),)))
    assert isinstance(wrapped.env.env, Hunt)


def test_a_packages_program_is_not_run(tmp_path, monkeypatch):
    (tmp_path / "tool").mkdir()
    (tmp_path / "tool" / "__main__.py").write_text("raise SystemExit('it ran')")
    monkeypatch.syspath_prepend(tmp_path)
    for make, game in [
        (make_one, GameSpec("tool.__main__:CartPole-v1")),
        (make_one, GameSpec("CartPole-v1", {}, (WrapperSpec("tool.__main__:Fog"),))),
        (make_multi_agent, GameSpec("pettingzoo:tool.__main__")),
    ]:
        with pytest.raises(BadInput, match="is a program"):
            make(game)


def test_an_id_among_a_policys_options_imports_only_what_the_user_allows():
    with pytest.raises(BadInput, match='--allow-import "mazes"'):
        game_to_play(GameSpec("GymV26Environment-v0", {"env_id": "mazes:Maze-v0"}), None, [], "it")
