import numpy as np
import pytest
import torch
from torch.testing import assert_close

from playcall.errors import BadInput
from playcall.formats.noise import noise
from playcall.formats.spec import Space
from playcall_trainer.networks.actions import ActionCodec
from playcall_trainer.networks.dirichlet import Dirichlet
from playcall_trainer.networks.distributions import Categorical, Gaussian, Squashed
from playcall_trainer.networks.encoders import default_encoder
from playcall_trainer.networks.normaliser import Normaliser
from playcall_trainer.networks.preprocessing import FLOAT, Preprocessor
from playcall_trainer.networks.settings import NetworkSettings
from tests.trainer.learners import learner, strict

CHOICE = Space("", np.dtype(np.int64), (), (0,), (1,), discrete=True)


def draws(count, size):
    return torch.from_numpy(noise(np.arange(count), np.ones(count), size))


def test_the_normaliser_in_pieces_equals_the_statistics_of_the_whole():
    data = torch.randn(100, 3) * 5 + 7
    normaliser = Normaliser((3,), damping=2.0)
    for piece in data.split([1, 60, 39]):
        normaliser.update(piece)
    assert_close(normaliser(data), (data - data.mean(0)) / (data.std(0, correction=0) + 2))


def test_an_element_that_never_varied_is_ignored():
    normaliser = Normaliser((2,), damping=0.0)
    normaliser.update(torch.tensor([[0.1, 1.0], [0.1, 3.0], [0.1, 1.0], [0.1, 3.0]]))
    assert normaliser(torch.tensor([50.0, 3.0])).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("combine", "expected"),
    [("stack", [[5, 0, 0], [2, 5, 0], [1, 2, 5], [3, 1, 2]]), ("maximum", [[5], [5], [5], [3]])],
)
def test_the_frame_window_is_newest_first_with_zeros_before_the_episode(combine, expected):
    settings = NetworkSettings(frames=3, combine_frames=combine, normalise=False)
    preprocessor = Preprocessor(settings, (Space("", FLOAT),), (CHOICE,))
    state, seen = {"frames": torch.zeros(1, 2)}, []
    for frame in (5.0, 2.0, 1.0, 3.0):
        stacked, state = preprocessor.preprocess({"": torch.tensor([frame])}, torch.zeros(1), state)
        seen.append(preprocessor(stacked)["observation"][0, 0].tolist())
    assert seen == expected


def test_discrete_observations_are_one_hot_from_their_own_start():
    space = Space("", np.dtype(np.int64), (2,), (-1, 5), (1, 6), discrete=True)
    preprocessor = Preprocessor(NetworkSettings(), (space,), (CHOICE,))
    stacked, _ = preprocessor.preprocess({"": torch.tensor([[0, 6]])}, torch.zeros(1), {})
    assert preprocessor(stacked)["observation"].flatten().tolist() == [0, 1, 0, 0, 1]


def test_flat_actions_reach_the_game_in_its_own_units_and_bounds():
    aim = Space("aim", FLOAT, (3,), (-2, 0, -np.inf), (2, 10, np.inf))
    gear = Space("gear", np.dtype(np.int64), (), (-1,), (2,), discrete=True)
    actions = ActionCodec((aim, gear))
    flat = torch.tensor([[3.0, 0.5, -4.0, 7.0]])
    assert {name: member.tolist() for name, member in actions.to_game(flat).items()} == {
        "aim": [[1, 0, 7]],
        "gear": [2],
    }


def test_uneven_branches_sample_by_their_probabilities_and_obey_the_mask():
    actions = ActionCodec((Space("", np.dtype(np.int64), (2,), (0,), (1, 2), discrete=True),))
    logits = torch.tensor([0.2, 0.8, 0.1, 0.5, 0.3]).log().expand(20_000, 5)
    distribution = Categorical(actions.table(actions.masked(logits, torch.tensor([1, 1, 1, 0, 1]).bool())))
    chosen = distribution.sample(draws(20_000, 6))
    assert_close(actions.features(chosen).mean(0), torch.tensor([0.2, 0.8, 0, 0.25, 0, 0.75]), atol=0.01, rtol=0)
    assert not (chosen[:, 1] == 1).any()
    assert distribution.mode()[0].tolist() == [1, 2]
    assert distribution.log_prob(torch.tensor([0.0, 2.0]).expand(20_000, 2))[0].exp() == pytest.approx(0.2 * 0.75)
    assert distribution.entropy()[0] == pytest.approx(0.5004 + 0.5623, abs=1e-3)


def test_the_gaussian_agrees_with_torchs_own():
    mean, std = torch.tensor([1.0, -2.0]), torch.tensor([0.5, 3.0])
    ours, theirs = Gaussian(mean.expand(40_000, 2), std.log()), torch.distributions.Normal(mean, std)
    chosen = ours.sample(draws(40_000, 4))
    assert_close(torch.stack([chosen.mean(0), chosen.std(0)]), torch.stack([mean, std]), atol=0.04, rtol=0)
    assert_close(ours.log_prob(chosen), theirs.log_prob(chosen).sum(-1))
    assert_close(ours.entropy()[0], theirs.entropy().sum())


def test_the_squashed_gaussian_agrees_with_torchs_own():
    mean, std = torch.tensor([0.3, -0.5]), torch.tensor([0.5, 0.4])
    ours = Squashed(Gaussian(mean.expand(100, 2), std.log()))
    tanh = torch.distributions.TanhTransform()
    theirs = torch.distributions.TransformedDistribution(torch.distributions.Normal(mean, std), tanh)
    chosen, entropy = ours.rsample(draws(100, 4))
    assert_close(chosen, ours.sample(draws(100, 4)))
    assert_close([ours.log_prob(chosen), -entropy], [theirs.log_prob(chosen).sum(-1)] * 2, atol=1e-4, rtol=0)


@pytest.mark.parametrize("concentration", [[0.2, 0.05, 1.0], [120.0, 60.0, 20.0]])
def test_dirichlet_draws_have_the_right_moments_even_when_sparse(concentration):
    theirs = torch.distributions.Dirichlet(torch.tensor(concentration))
    ours = Dirichlet(theirs.concentration.expand(40_000, 3))
    shares = (ours.sample(draws(40_000, 39)) + 1) / 2
    assert shares.min() >= 0
    assert_close(shares.sum(-1), torch.ones(40_000))
    assert_close([shares.mean(0), shares.var(0)], [theirs.mean, theirs.variance], atol=0, rtol=0.06)
    assert_close((ours.mode()[0] + 1) / 2, theirs.mean)


def test_a_relaxed_choice_is_one_hot_and_still_has_a_gradient():
    logits = torch.tensor([[0.0, 1.0, -1.0]], requires_grad=True)
    features, _ = Categorical(logits).rsample(draws(1, 3)[0])
    assert features.tolist() == torch.eye(3)[int(Categorical(logits).sample(draws(1, 3)[0]))].tolist()
    (gradient,) = torch.autograd.grad(features[0], logits)
    assert gradient[0, 0] > 0 > gradient[0, 1]


def test_duelling_values_average_to_the_states_value_in_each_branch():
    head = learner(strict("masked"), {"kind": "dqn", "head": "duelling"}).policy.network.head.q_values
    features = torch.randn(4, 64)
    for branch in head(features, None).split([3, 2], -1):
        assert_close(branch.mean(-1, keepdim=True), head.state_value(features))


def test_each_pixels_q_value_comes_from_that_pixel():
    encoder = {"kind": "conv2d", "layers": [{"channels": 4, "kernel": 1}]}
    policy = learner(
        strict("screen"), {"kind": "dqn", "head": "pixel"}, encoder=encoder, units=[], normalise=False
    ).policy
    screen = torch.zeros(1, 1, 1, 1, 6, 5, dtype=torch.uint8)
    screen[..., 4, 2] = 255
    assert policy.predict({"observation": screen}, {}).outputs["q_values"].flatten().nonzero().tolist() == [[4 * 5 + 2]]


def test_state_remembers_the_action_that_was_executed():
    policy = learner("CartPole-v1", last_action=True).policy
    stacked, state = policy.preprocess({"": torch.zeros(2, 4)}, torch.zeros(2), policy.initial_state(2))
    state = policy.advance_state(state, policy.predict(stacked, state), torch.tensor([[1.0], [0.0]]))
    assert state["last_action"].tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("spaces", "network", "message"),
    [
        ("channels-last", {"encoder": {"kind": "conv2d", "layers": [{"channels": 2, "kernel": 21}]}}, "leave nothing"),
        ("integers", {"encoder": {"kind": "conv2d", "layers": [{"channels": 2}]}}, "needs an image"),
        ("dict", {"encoders": {"lift": {"kind": "mlp"}}}, '"lift"'),
    ],
)
def test_an_encoder_that_does_not_fit_the_game_is_refused(spaces, network, message):
    with pytest.raises(BadInput, match=message):
        learner(strict(spaces), **network)


@pytest.mark.parametrize(
    ("shape", "channels"), [((12, 8, 8), 12), ((3, 30, 40), 3), ((30, 40, 3), 3), ((1, 30, 30, 3), 3), ((9, 9, 5), 5)]
)
def test_an_images_channels_are_found_at_either_end(shape, channels):
    encoder, _ = default_encoder(shape).build((2, *shape), NetworkSettings().layers)
    assert encoder[1].in_channels == 2 * channels
