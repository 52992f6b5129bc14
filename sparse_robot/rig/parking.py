"""Getting a physical arm out of harm's way."""

import contextlib
from collections.abc import Callable

from sparse_robot.arm.faults import OF_THE_LINK, Fault, Trouble
from sparse_robot.errors import UserError
from sparse_robot.rig.motion import Motion
from sparse_robot.rig.travel import Travel

TRIES = 3
_PATIENCE_S = 30.0  # for the link
_BETWEEN_TRIES_S = 0.5


class Parking:
    def __init__(self, motion: Motion, travel: Travel) -> None:
        self._motion, self._arm, self._travel = motion, motion.arm, travel
        self._jaw_is_stuck = False

    def back_off(self, let_go: bool) -> None:
        with self._motion.retreating():
            self._motion.engage()
            if let_go:
                self._let_go()
            if self._travel.is_at_work():
                self._travel.rise()

    def park(self) -> None:
        """Put the object down, clear the walls, fold, and only then let go. A limp arm that we never moved stays so."""
        with self._motion.retreating():
            self._arm.poll()
            if self._motion.is_limp() and (self._travel.is_at_rest() or not self._motion.has_moved):
                return
            self._motion.engage()
            self._motion.look()
            self._let_go()
            self._travel.go_to_rest()
            self._arm.release()
            self._arm.check_released()

    def park_for_good(self, tell: Callable[[str], None]) -> tuple[bool, str]:
        """Whether all is well, and how the arm was left."""
        motion = self._motion
        deadline, tries = motion.clock.now() + _PATIENCE_S, 0
        cause: Exception | None = None
        while tries < TRIES and motion.clock.now() < deadline:
            motion.freeze()
            try:
                if cause:
                    with motion.retreating():
                        motion.clock.sleep(_BETWEEN_TRIES_S)
                    self._arm.connect()
                self.park()
                return self._outcome()
            except Exception as error:  # whatever it is, the owner must hear how the arm was left
                if motion.is_limp() and self._travel.is_at_rest():
                    return self._outcome()
                is_of_the_link = isinstance(error, Fault) and error.trouble in OF_THE_LINK
                if is_of_the_link and not cause:
                    tell(f"{error} Trying to park for {_PATIENCE_S:g} s.")
                cause, tries = error, tries + (not is_of_the_link or motion.is_hot_and_on())
        motion.freeze()
        return False, f"The arm is not parked: {cause} {self._leave_unparked()}"

    def _outcome(self) -> tuple[bool, str]:
        if not self._travel.is_at_rest():
            return True, "The arm is limp, and was not moved."
        if self._jaw_is_stuck:
            return False, "The arm is parked, but its jaw did not open, and may have carried the object along."
        return True, "The arm is parked, with its torque off."

    def _leave_unparked(self) -> str:
        """Holding is within the servos' continuous rating, but not for one that is already hot."""
        with contextlib.suppress(UserError), self._motion.retreating():
            if self._motion.is_hot_and_on():
                self._arm.release(over_s=3)
                return "It is hot, so it was let down slowly where it was."
        return "It may still be holding. Support it, and switch off its power."

    def _let_go(self) -> None:
        if self._motion.vitals.is_gripping():
            try:
                self._travel.put_down()
            except Fault as fault:
                if fault.trouble is not Trouble.STALL:  # the object may land on something before the floor
                    raise
            self._motion.freeze()
            self._jaw_is_stuck = not self._travel.open_jaw()
