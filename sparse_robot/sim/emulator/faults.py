"""Faults on demand, as lines such as `block elbow_flex 20`."""

import inspect
import math

import numpy as np

from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.errors import UserError
from sparse_robot.sim.emulator.bench import Bench
from sparse_robot.sim.emulator.servo import Servo
from sparse_robot.sim.twin import Twin


class Faults:
    """Each public method is a command, and its docstring the help."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    def bad_replies(self, share: float) -> None:
        """This share of replies is lost, late, cut short, corrupt or behind junk."""
        self._bench.wire.bad_share = share

    def echo(self) -> None:
        """The adapter echoes each request."""
        self._bench.wire.echoes = True

    def unplug(self, seconds: float = 3) -> None:
        """The port vanishes, and the servos hold."""
        self._for_a_while(self._bench, "is_plugged", False, seconds)

    def mute(self, joint: int, seconds: float = math.inf) -> None:
        """A servo neither hears nor answers."""
        self._for_a_while(self._servo(joint), "answers", False, seconds)

    def reboot(self, joint: int) -> None:
        """A servo goes limp and forgets its RAM."""
        self._servo(joint).power_up()

    def heat(self, joint: int, celsius: float) -> None:
        """A servo is this hot."""
        self._servo(joint).celsius = celsius

    def warm(self, joint: int, celsius_a_minute: float, seconds: float = math.inf) -> None:
        """A servo gains this much more while its torque is on."""
        self._for_a_while(self._servo(joint), "extra_heating", celsius_a_minute / 60, seconds)

    def block(self, joint: int, seconds: float = math.inf) -> None:
        """A joint cannot turn."""
        self._twin().arm.block(joint, True)
        self._bench.after(seconds, lambda: self._twin().arm.block(joint, False))

    def overload(self, joint: int) -> None:
        """A servo's protection trips, until its next goal."""
        self._servo(joint).trip()

    def latch(self, joint: int) -> None:
        """A servo's protection trips, until it reboots."""
        self._servo(joint).trip(sticks=True)

    def volts(self, volts: float, seconds: float = math.inf) -> None:
        """The supply changes."""
        if not 0 < volts < 25:
            raise UserError("A supply has from 0 to 25 V.")
        before = self._servo(0).volts
        for servo in self._bench.servos:
            servo.supply(volts)
        self._bench.after(seconds, lambda: self.volts(before))

    def slip(self, joint: int, ticks: float) -> None:
        """An encoder's reading jumps."""
        self._servo(joint).zero_ticks += ticks

    def store(self, joint: int, address: float, byte: float) -> None:
        """A byte of a servo's table is this: at 5 its id, at 3 its model."""
        if not (0 <= address < 256 and 0 <= byte < 256):
            raise UserError("An address and a byte are from 0 to 255.")
        self._servo(joint).table[int(address)] = int(byte)

    def blind(self, seconds: float = math.inf) -> None:
        """The object's sensor stops."""
        self._for_a_while(self._bench, "camera_works", False, seconds)

    def place(self, x: float, y: float) -> None:
        """Somebody puts the object there, in metres."""
        self._twin().place_object(np.array([x, y, 0.02]))

    def pose(self, pan: float, lift: float, elbow: float, flex: float, roll: float, gripper: float) -> None:
        """Somebody moves the joints there, in radians."""
        self._bench.pose(np.array([pan, lift, elbow, flex, roll, gripper]))

    def _servo(self, joint: int) -> Servo:
        return self._bench.servos[joint]

    def _twin(self) -> Twin:
        if self._bench.twin is None:
            raise UserError("A leader has no physics and no object.")
        return self._bench.twin

    def _for_a_while(self, owner: object, name: str, value: object, seconds: float) -> None:
        usual = not value if isinstance(value, bool) else 0.0
        setattr(owner, name, value)
        self._bench.after(seconds, lambda: setattr(owner, name, usual))


_COMMANDS = {name: each for name, each in vars(Faults).items() if not name.startswith("_")}


def _usage(name: str) -> str:
    _, *parameters = inspect.signature(_COMMANDS[name]).parameters.values()
    words = (each.name.upper() if each.default is each.empty else f"[{each.name.upper()}]" for each in parameters)
    return " ".join([name, *words])


def describe_faults() -> str:
    return "\n".join(f"{_usage(name):<40}{command.__doc__}" for name, command in _COMMANDS.items())


def inject(bench: Bench, line: str) -> None:
    name, *words = line.lower().split() or [""]
    if name not in _COMMANDS:
        raise UserError(f"There is no fault {name[:40]!r}. Choose from {', '.join(_COMMANDS)}.")
    signature, faults = inspect.signature(_COMMANDS[name]), Faults(bench)
    try:
        _, *given = signature.bind(faults, *words).arguments.items()
        values = [JOINT_NAMES.index(word) if key == "joint" else float(word) for key, word in given]
        if not all(abs(value) <= 1e6 for value in values):
            raise ValueError
    except (TypeError, ValueError) as error:
        raise UserError(f"Write: {_usage(name)}. A JOINT is one of {', '.join(JOINT_NAMES)}.") from error
    _COMMANDS[name](faults, *values)
