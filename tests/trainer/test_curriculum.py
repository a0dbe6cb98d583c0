"""A curriculum, and the statistics that games report."""

from contextlib import closing
from itertools import groupby

import gymnasium
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import playcall_trainer
from playcall.errors import BadInput
from playcall.formats.spec import CALLABLE_GAME
from playcall_trainer.experience.outcomes import Outcome
from playcall_trainer.recipe.files import resolve_recipe
from playcall_trainer.recipe.schema import CurriculumLevel, game_factory
from playcall_trainer.runs.curriculum import Curriculum
from playcall_trainer.runs.statistics import GameStatistics
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics
from playcall_trainer.runs.writer import RunWriter
from tests.trainer.teaching import assert_resumes_exactly, column, learner, learnt
from tests.trainer.teaching_games import STAIRS, STAIRS_FOR_TWO, Stairs

QUICK = {"agent": {"rollout": 10, "epochs": 1, "minibatches": 1}, "network": {"units": [4]}}
LEVELS = [
    {"parameters": {"length": 2}, "until": {"return": 2}, "episodes": 20},
    {"parameters": {"length": 3}, "until": {"won": 1, "length": 3}, "episodes": 20},
    {"parameters": {"length": 7}},
]


def stairs_vector(mode):
    return lambda num_envs: SyncVectorEnv([Stairs] * num_envs, autoreset_mode=mode)


def assert_climbed_every_level(folder):
    assert [level for level, _ in groupby(column(folder, "level"))] == [1, 2, 3]
    lengths = column(folder, "stats/length")
    assert (lengths[0], 3 in lengths, lengths[-1]) == (2, True, 7)
    assert lengths == column(folder, "return")


@pytest.mark.parametrize(
    "game",
    [
        {"id": STAIRS},
        {"id": STAIRS, "processes": 2},
        {"id": STAIRS, "options": {"vectorization_mode": "sync"}},
        {"id": STAIRS_FOR_TWO},
    ],
    ids=["copies", "processes", "vector", "multi-agent"],
)
def test_a_game_gets_each_levels_parameters_as_the_options_of_its_reset(tmp_path, game):
    assert_climbed_every_level(learnt(tmp_path, game=game | {"copies": 2}, curriculum=LEVELS, steps=400, **QUICK))


def test_several_policies_in_one_game_are_always_on_the_same_level(tmp_path):
    game = {"id": STAIRS_FOR_TWO, "options": {"roles": True}, "copies": 2}
    result = playcall_trainer.train(QUICK | {"game": game, "curriculum": LEVELS}, steps=600, out=tmp_path)
    for each in result.policies.values():
        assert_climbed_every_level(RunFolder(each.folder))


def test_a_vector_that_resets_its_own_copies_is_restarted_with_the_new_options(tmp_path):
    near = {"parameters": {"low": 0.0, "high": 0.0}, "until": {"return": 0}, "episodes": 4}
    game = {"id": "CartPole-v1", "options": {"vectorization_mode": "vector_entry_point"}, "copies": 2}
    run = learnt(tmp_path, game=game, curriculum=[near, {"parameters": {"low": 1, "high": 1}}], steps=400, **QUICK)
    assert column(run, "return")[0] > 7
    assert column(run, "return")[-1] == 1


def test_evaluation_and_the_policy_files_game_are_on_the_last_level_from_the_start(tmp_path, capsys):
    levels = [{"parameters": {"length": 2}, "until": {"return": 99}}, LEVELS[-1]]
    run = learnt(tmp_path, game=STAIRS, curriculum=levels, steps=400, evaluation={"episodes": 2}, **QUICK)
    assert (set(column(run, "return")), set(column(run, "evaluation_return"))) == ({2}, {7})
    assert run.load_best().spec.game.options == {"reset_options": {"length": 7}}
    assert 'the run ended on level 1 of the 2 in its "curriculum"' in capsys.readouterr().err


def test_a_run_gives_up_only_on_its_last_level_or_at_its_end(tmp_path):
    levels = [{"parameters": {"length": 2}, "until": {"return": 99}}, LEVELS[-1]]
    evaluation = {"episodes": 1, "every": 80, "stop_below": 50}
    run = learnt(tmp_path, game=STAIRS, curriculum=levels, steps=240, evaluation=evaluation, **QUICK)
    assert (column(run, "evaluation_return"), run.load_last().ranks[0]["run"]["gave_up"]) == ([7, 7, 7], True)


def test_on_a_later_level_a_lower_score_is_the_best_also_after_resuming(tmp_path):
    recipe, folder = resolve_recipe({"game": STAIRS}, "test"), RunFolder(tmp_path)
    best = []
    for level, length in ((1, 9), (1, 8), (2, 3), (2, 2)):
        with learner(game={"id": STAIRS, "options": {"reset_options": {"length": length}}}) as own:
            with closing(RunWriter(folder, recipe, own, None, None)) as writer:
                writer.evaluate(level)
            best.append(folder.load_best().spec.about["evaluation_return"])
    assert best == ["9", "9", "3", "3"]


@pytest.mark.parametrize("steps", [120, 240])
def test_a_run_resumes_exactly_with_episodes_of_two_levels_in_progress(tmp_path, steps):
    keys = QUICK | {"agent": QUICK["agent"] | {"rollout": 5}}
    assert_resumes_exactly(tmp_path, game={"id": STAIRS, "copies": 4}, curriculum=LEVELS, steps=steps, **keys)


def test_a_level_is_judged_only_by_enough_of_its_own_episodes(capsys):
    until = {"until": {"won": 0.5}, "episodes": 4}
    curriculum = Curriculum([CurriculumLevel(parameters={"size": size}, **until) for size in (1, 2, 3)])

    def level_after(count, size, in_progress=1, **stats):
        curriculum.judge([Outcome(0.0, stats, {"size": size})] * count, in_progress, steps=0)
        return curriculum.level

    assert level_after(4, size=1, wins=1) == 1
    assert '"curriculum.0.until" waits for "won"' in capsys.readouterr().err
    assert [level_after(3, size=1, won=0), level_after(1, size=1, won=1), level_after(1, size=1, won=1)] == [1, 1, 2]
    assert level_after(50, size=1, won=1) == 2
    assert [level_after(19, size=2, in_progress=10, won=1), level_after(1, size=2, in_progress=10, won=1)] == [2, 3]


@pytest.mark.parametrize("mode", [None, *AutoresetMode])
def test_the_numbers_in_an_episodes_last_info_are_logged(tmp_path, mode):
    with game_factory(stairs_vector(mode) if mode else Stairs):
        run = learnt(tmp_path, game={"id": CALLABLE_GAME, "copies": 2}, steps=60, **QUICK)
    logged = {name: value for name, value in read_metrics(run.metrics)[-1].items() if name.startswith("stats/")}
    assert logged == {"stats/length": 9, "stats/won": 1}


def test_a_game_cannot_add_columns_without_end_or_break_a_line(capsys):
    statistics = GameStatistics()
    statistics.add([Outcome(0, {"a\nb": 1}, {}), Outcome(0, {"a\nb": 2} | {str(name): 0 for name in range(999)}, {})])
    row = statistics.take_row()
    assert (len(row), row[r"stats/a\nb"], statistics.take_row()) == (256, 1.5, {})
    assert capsys.readouterr().err.count("is not logged") == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"curriculum": [LEVELS[2], LEVELS[2]]}, '"curriculum.0.until" is missing'),
        ({"curriculum": LEVELS[:2]}, '"curriculum.1.until" has no level to lead to'),
        ({"curriculum": [{"parameters": {"size": "big"}}]}, "\"curriculum.0.parameters.size\" is 'big', but .*number"),
        ({"curriculum": [{"until": {"return": 1}}, LEVELS[2]]}, '"curriculum.0.parameters" is missing'),
        ({"curriculum": LEVELS[2]}, '"curriculum" is .* should be a list'),
        ({"curriculum": LEVELS, "agent": "a3c"}, 'takes no "curriculum"'),
        ({"curriculum": LEVELS, "game": "ALE/Pong-v5"}, 'cannot follow a "curriculum"'),
        ({"curriculum": LEVELS, "game": CALLABLE_GAME}, 'cannot follow a "curriculum"; give it the autoreset mode'),
    ],
)
def test_a_mistake_is_refused_before_training_by_its_key(tmp_path, keys, message):
    with game_factory(stairs_vector(AutoresetMode.SAME_STEP)), pytest.raises(BadInput, match=message):
        learnt(tmp_path / "run", **{"game": STAIRS} | keys)
    assert not RunFolder(tmp_path / "run").config.exists()


class Doubled(gymnasium.RewardWrapper):
    def reward(self, reward):
        return 2 * reward


def test_a_wrapper_for_training_only_shapes_no_score(tmp_path):
    game = {"id": STAIRS, "wrappers": [{"id": f"{__name__}:Doubled", "training_only": True}]}
    run = learnt(tmp_path, game=game, steps=200, evaluation={"episodes": 2}, **QUICK)
    assert (set(column(run, "return")), set(column(run, "evaluation_return"))) == ({18}, {9})
    assert not run.load_best().spec.game.wrappers
    stacked = {"id": "gymnasium.wrappers:FrameStackObservation", "options": {"stack_size": 2}, "training_only": True}
    with pytest.raises(BadInput, match='"training_only" changes the spaces'):
        learner(game={"id": STAIRS, "wrappers": [stacked]})
