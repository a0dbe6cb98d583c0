"""Names that users chose reach the terminal, pictures and file names uninterpreted."""

from functools import partial

import imageio.v2 as imageio
import numpy as np
import pytest

from playcall.formats.spec import GameSpec
from playcall.games.canvas import Canvas
from tests.client.policies import write_balancer
from tests.games.playing import make
from tests.support.processes import python

ODD, SHOWN = "=[b]$x$\n\x1b[2J", r"=[b]$x$\n\x1b[2J"
PRICES = "Date,Close\n" + "".join(f"2024-01-{day:02},{day}\n" for day in range(1, 29))


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    write_balancer(folder / "odd.onnx", GameSpec(ODD), **{ODD: ODD})
    return serve(folder)


def test_what_a_policy_says_of_itself_stays_in_its_row(command):
    assert command("list").splitlines()[1].split()[:3] == ["odd", "1", SHOWN]
    assert command("describe", "odd").splitlines()[-1].split() == [SHOWN, SHOWN]
    assert command("describe", "odd", "--json")["spec"]["about"] == {ODD: ODD}


@pytest.mark.parametrize("name", ["-=[b]$x$ %03d\n.mp4", "a.zip/concat:b.mp4", "<bytes>[0].gif"])
def test_a_video_is_written_under_any_name(command, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    game = "--game=CartPole-v1", "--game-option=max_episode_steps=2"
    printed = command("play", "odd", *game, "--episodes=1", f"--video={name}")
    assert printed.splitlines()[-1] == "video: " + name.replace("\n", r"\n")
    plain = (tmp_path / name).rename(tmp_path / f"plain{name[-4:]}")
    assert imageio.mimread(plain)[0].shape[:2] == (400, 600)


def test_an_assets_name_is_one_line_in_results_and_errors_whatever_the_terminals_encoding(tmp_path):
    prices = partial(python, "-m", "playcall", "prices", tmp_path, env={"PYTHONIOENCODING": "ascii"})
    (tmp_path / f"{ODD}€.csv").write_text(PRICES)
    assert prices().stdout == rf"{SHOWN}\u20ac: 28 rows from 2024-01-01 to 2024-01-28, last close 28" + "\n"
    (tmp_path / f"{ODD}€.csv").write_text("")
    assert prices(status=1).stderr == rf"error: {tmp_path}/{SHOWN}\u20ac.csv: the file is empty" + "\n"


def test_pictures_draw_a_name_as_it_is_spelled(tmp_path):
    def drawn(words):
        canvas = Canvas(200, 30)
        canvas.text((0, 15), words)
        return canvas.pixels()

    np.testing.assert_array_equal(drawn(ODD), drawn(SHOWN))
    (tmp_path / "$\n\udcff.csv").write_text(PRICES)
    game = make("Trading", prices=str(tmp_path), window=4, render=True)
    game.reset(seed=0)
    assert game.render().shape == (500, 800, 3)
