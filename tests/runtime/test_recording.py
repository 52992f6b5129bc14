import numpy as np
import pytest

from sparse_robot.advice.takeover import Takeover, Touch
from sparse_robot.errors import UserError
from sparse_robot.experience import demonstration_files
from sparse_robot.runtime.recording import Recorder
from sparse_robot.tasks.catalog import make_task


class Sitting:
    """The scripted demonstrator's hand on the controls, pausing as a person does."""

    def __init__(self, path, task="relocate"):
        self.now, self.task, self.rng = 0.0, make_task(task), np.random.default_rng(0)
        self.env = self.task.make_env()
        self.recorder = Recorder(self.env, path, self.rng, lambda text: None)
        self.recorder.takeover = Takeover(lambda: self.now)

    def wait(self, steps):
        for _ in range(steps):
            self.recorder.step()
            self.now += 0.1

    def demonstrate(self, most_steps=200):
        self.wait(30)
        phase, steps = self.recorder.phase, 0
        goal = self.task.goal_region if phase == "forward" else self.task.start_region
        hand = self.env.demonstrator(goal, self.rng)
        while self.recorder.phase == phase and steps < most_steps:
            *move, grip = hand(self.recorder.readings)
            self.recorder.takeover.feel(Touch(tuple(move), int(grip), 0, 0.05))
            steps += 1
            self.wait(21 if steps == 5 else 1)
        return steps

    def stored(self):
        return demonstration_files.load(self.recorder.path, self.task)


def test_both_directions_are_stored_without_the_pauses_and_can_be_trained_on(tmp_path, train):
    sitting = Sitting(tmp_path / "new/demos.npz")
    lengths = [sitting.demonstrate(), sitting.demonstrate()]
    assert [(each.phase, len(each.actions)) for each in sitting.stored()] == [
        ("forward", lengths[0]),
        ("backward", lengths[1]),
    ]
    assert train(method="medal", steps=5, demos=str(tmp_path / "new/demos.npz"))[1]["steps"] == 5


def test_redo_forgets_the_attempt_and_discard_the_last_demonstration(tmp_path):
    sitting = Sitting(tmp_path / "demos.npz")
    start = sitting.env.twin.object_position()
    sitting.demonstrate(most_steps=35)
    sitting.recorder.redo()
    assert sitting.env.twin.object_position() == pytest.approx(start)
    length = sitting.demonstrate()
    assert [len(each.actions) for each in sitting.stored()] == [length]
    sitting.recorder.discard()
    assert (sitting.stored(), sitting.recorder.phase) == ([], "forward")
    assert sitting.env.twin.object_position() == pytest.approx(start)


def test_a_second_sitting_adds_to_the_file_and_cannot_discard_the_first(tmp_path):
    Sitting(tmp_path / "demos.npz").demonstrate()
    second = Sitting(tmp_path / "demos.npz")
    second.recorder.discard()
    second.demonstrate()
    assert len(second.stored()) == 2


def test_other_files_are_never_overwritten(tmp_path, train):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UserError, match="not a whole .npz"):
        Sitting(tmp_path / "notes.txt")
    with pytest.raises(UserError, match="cannot be written"):
        Sitting(tmp_path / "notes.txt/demos.npz")
    with pytest.raises(UserError, match="belongs to a run"):
        Sitting(train(task="tabletop", steps=0)[0].path, "tabletop")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_held_key_discards_only_one(tmp_path):
    sitting = Sitting(tmp_path / "demos.npz")
    sitting.demonstrate()
    sitting.demonstrate()
    for _ in range(3):
        sitting.recorder.discard()
    assert len(sitting.stored()) == 1
