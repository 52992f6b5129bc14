"""Seeded runs on the twin, each against a control that must do worse."""

import numpy as np
import pytest
from helpers import context_of, segment_steps, steps

import sparse_robot
from sparse_robot.methods.task_reward import TaskReward
from sparse_robot.runtime.evaluation import episode, evaluate
from sparse_robot.runtime.parts import LEARNER_SEAMS, build_parts, choose_parts
from sparse_robot.runtime.resolve import preset_names, resolve_settings
from sparse_robot.tasks.tabletop import Tabletop


@pytest.mark.parametrize(("method", "minutes"), [("forward-backward", 9), ("medal", 12)])
def test_relocate_is_learned_with_no_resets_and_beats_cloning(train, method, minutes):
    results = {}
    for name, length in ((method, minutes), ("cloning", 0)):
        options = ("evaluation.episodes=0", "demo_spread=0.2")
        folder, summary = train(*options, method=name, minutes=length, out=name, quick=False)
        policy = sparse_robot.load_policy(folder.path)
        with policy.task.make_env() as env:
            results[name] = evaluate(env, policy.act, 30)
            if name == method:
                assert summary["human_resets"] == 0
                carried = [[env.twin.fingers_touching() for _ in episode(env, policy.act, 0, n)] for n in range(10)]
                assert sum(touching.count(2) >= 3 for touching in carried) >= 8  # not flicked or shoved
    assert results[method].success >= 0.85
    assert results[method].mean_steps < 0.6 * results["cloning"].mean_steps


def test_a_part_from_outside_the_package_changes_what_is_learned(train, request):
    method, effort = str(request.config.rootpath / "examples/gentle.yaml"), {}
    for weight in (0, 3):
        options = (f"parts.effort.weight={weight}", "learner.warm_up_steps=0")
        folder, _ = train(*options, task="slider:Slider-v0", method=method, steps=900, out=str(weight))
        effort[weight] = np.mean([step.action**2 for step in steps(folder)[600:] if step.chooser == "policy"])
    assert effort[3] < 0.5 * effort[0]


@pytest.mark.parametrize("method", preset_names())
def test_finishing_beats_lingering(method):
    """Whatever else a preset pays the task's network, a step that finishes must be worth more than all of it."""
    settings, context = resolve_settings({"method": method}), context_of(Tabletop())
    choices = choose_parts(settings)
    build_parts(choices, LEARNER_SEAMS, context)
    terms = [
        part for part in context.parts.values() if hasattr(part, "return_range") and "task" in part.settings.objectives
    ]
    assert settings.objectives["task"].ends_on_success
    assert any(isinstance(term, TaskReward) for term in terms) == (method != "cloning")
    context.replay.add(*segment_steps(0, 0, 1))
    windows, discount = context.replay.windows(np.array([0]), 1), Tabletop.discount
    finishing, lingering = (sum(term(windows, np.array([[done]]), discount)[0, 0] for term in terms) for done in (1, 0))
    assert finishing > lingering / (1 - discount) or not terms
