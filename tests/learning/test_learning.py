import numpy as np
import pytest
import torch
from helpers import segment_steps

from sparse_robot.experience.replay import Replay
from sparse_robot.learning.batch import fold
from sparse_robot.learning.classifier import Classifier
from sparse_robot.learning.networks import Adam, Mlp
from sparse_robot.tasks.tabletop import Tabletop


def network(**options):
    return Mlp([3, 8, 2], **options).randomise(torch.Generator().manual_seed(0))


def test_fold_stops_the_bootstrap_at_a_terminal_step_but_not_at_a_segments_end():
    task = Tabletop()
    replay = Replay(task)
    for step in segment_steps(0, 0, 4) + segment_steps(1, 4, 4):
        replay.add(step)
    windows = replay.windows(np.array([0, 2, 4, 3]), 3)
    terminated = np.array([[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 0, 0]], bool)
    batch = fold(task, windows, np.tile([1.0, 10.0, 100.0], (4, 1)), terminated, 0.5)
    assert batch.returns.tolist() == [31, 6, 6, 1]
    assert batch.bootstrap.tolist() == [0.125, 0.25, 0, 0]
    ends = np.array([3, 4, 6, 4], np.float32)[:, None].repeat(6, axis=1)
    assert batch.next_features.numpy() == pytest.approx(task.features(ends, task.start_region))


def test_stacked_copies_are_independent_ordinary_networks():
    stack, inputs = network(copies=2, layer_norm=True), torch.randn(5, 3)
    first, first_bias, second, second_bias = (parameter[1] for parameter in stack.parameters)
    expected = torch.nn.LayerNorm(8)(inputs @ first + first_bias).relu() @ second + second_bias
    assert torch.allclose(stack(inputs)[1], expected, atol=1e-6)
    assert not torch.allclose(stack(inputs)[0], expected, atol=1e-3)


def test_adam_agrees_with_torchs():
    ours, inputs = network(), torch.randn(16, 3)
    theirs = ours.clone()
    our_adam, their_adam = Adam(ours, 0.01), torch.optim.Adam(theirs.parameters, 0.01)
    for _ in range(30):
        our_adam.minimise((ours(inputs, trainable=True) - 1).square().mean())
        their_adam.zero_grad()
        (theirs(inputs, trainable=True) - 1).square().mean().backward()
        their_adam.step()
    assert torch.allclose(ours.flat, theirs.flat, atol=1e-4)
    assert not torch.allclose(ours.flat, network().flat, atol=0.1)


@pytest.mark.parametrize("poison", [float("nan"), float("inf"), 1e30])
def test_adam_refuses_a_gradient_that_would_spoil_it(poison):
    ours = network()
    adam = Adam(ours, 0.01)
    adam.minimise(ours(torch.ones(1, 3), trainable=True).sum() * poison)
    assert ours.flat.equal(network().flat) and adam.refused_in_a_row == 1
    assert not any(state.any() for state in adam.state.values())


def test_the_classifier_separates_two_clouds_and_is_unsure_between_them():
    rng = np.random.default_rng(0)
    classifier = Classifier(2, 32, 1e-2, rng)
    for _ in range(300):
        classifier.fit(rng.normal(1, 0.2, (64, 2)), rng.normal(-1, 0.2, (64, 2)))
    positive, between, negative = classifier.logits(np.array([[1.0, 1], [0, 0], [-1, -1]]))
    assert positive > 2 and abs(between) < 0.5 and negative < -2
