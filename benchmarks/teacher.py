"""A scripted person at a gamepad, who watches `relocate` and takes over an attempt that is going nowhere.

Its hand is the task's clumsy scripted demonstrator, and it sees only what the steps' readings show.
"""

from types import SimpleNamespace

import numpy as np

from sparse_robot.experience.records import BACKWARD, FORWARD
from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.relocate import Relocate

PATIENCE_STEPS = 15  # with the cube not in hand, or in hand and not delivered
LONGEST_STEPS = 60  # likewise, before it gives up and lets go
DEAD_ZONE = 0.15


class Teacher:
    def __init__(self, seed):
        self._task, self._rng = Relocate(), np.random.default_rng([seed, *b"teacher"])
        self._view = SimpleNamespace(object_position=None)
        self._hand, self._waited = None, 0

    def watch(self, step):
        """The axes and buttons of `game_controller_node` after seeing this step."""
        readings = step.next_readings
        grasped = readings[at.HOLDING] > step.readings[at.HOLDING]
        self._waited = 0 if grasped else self._waited + 1
        is_over = step.segment_end or self._task.reached(readings, step.segment.goal)
        if is_over or step.segment.phase not in (FORWARD, BACKWARD) or self._waited > LONGEST_STEPS:
            self._hand, self._waited = None, 0
        elif self._waited == PATIENCE_STEPS and not self._hand:
            # The demonstrator aims across the ridge from where it first sees the cube. A teacher varies the place.
            self._view.object_position = lambda: self._task.draw_start(self._rng, 1.0)[1]
            self._hand = self._task.demonstrator(self._view, step.segment.goal, self._rng)
        axes, buttons = [0.0] * 6, [0] * 21
        if self._hand:
            self._view.object_position = lambda: readings[at.OBJECT]
            action = self._hand(readings)
            axes[1], axes[0], axes[3] = (np.sign(action) * DEAD_ZONE + action * (1 - DEAD_ZONE))[:3].tolist()
            buttons[0 if action[3] > 0 else 1] = 1
        return axes, buttons
