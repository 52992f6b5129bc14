"""Faults on demand, as lines such as `block elbow_flex 20`."""

import inspect
import math

import numpy as np

from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.errors import UserError
from sparse_robot.sim.emulator import owner
from sparse_robot.sim.emulator.bench import FOLDED, Bench
from sparse_robot.sim.emulator.camera import EmulatedCamera
from sparse_robot.sim.emulator.servo import Servo
from sparse_robot.sim.twin import Twin

_LOOK_ALIKE_RGBA = (0.85, 0.25, 0.1, 1)  # 12 degrees of hue from the object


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

    def forget(self) -> None:
        """The servos hold no calibration, as when new."""
        for servo in self._bench.servos:
            servo.forget_calibration()

    def pads(self, friction: float) -> None:
        """The fingers have this friction."""
        if not 0 < friction <= 5:
            raise UserError("A friction is from 0 to 5.")
        self._twin().set_friction(friction)

    def blind(self, seconds: float = math.inf) -> None:
        """The camera gives no frames."""
        self._for_a_while(self._camera(), "is_on", False, seconds)

    def freeze(self, seconds: float = math.inf) -> None:
        """The camera repeats one frame."""
        self._for_a_while(self._camera(), "is_frozen", True, seconds)

    def lights(self, share: float, seconds: float = math.inf) -> None:
        """The light is this share of the usual."""
        webcam = self._camera().webcam
        webcam.light_bgr = np.full(3, max(share, 0))
        self._bench.after(seconds, lambda: self.lights(1))

    def bump(self, x: float, y: float) -> None:
        """The camera moves by this much, in metres."""
        webcam = self._camera().webcam
        webcam.aim(webcam.viewpoint.moved(np.array([x, y, 0])))

    def shove(self, x: float, y: float) -> None:
        """The tray moves by this much, in metres."""
        self._twin().shift_tray(np.array([x, y, 0]))
        self.bump(0, 0)

    def look_alike(self, x: float, y: float) -> None:
        """A second object, orange-red, lies there."""
        if len(self._twin().loose) > 3:
            raise UserError("There are three already.")
        self._twin().add_look_alike(np.array([x, y, 0.08]), _LOOK_ALIKE_RGBA)

    def place(self, x: float, y: float) -> None:
        """Somebody puts the object there, in metres, to within a millimetre or two."""
        self._twin().place_object(owner.placing(np.array([x, y, 0.02]), self._bench.rng))

    def pose(self, pan: float, lift: float, elbow: float, flex: float, roll: float, gripper: float) -> None:
        """Somebody moves the joints there, in radians."""
        self._bench.pose(np.array([pan, lift, elbow, flex, roll, gripper]))

    def remove(self) -> None:
        """Somebody takes the object out of view."""
        self.place(0.7, 0.5)

    def wait(self) -> None:
        """Somebody does nothing."""

    def hold(self, pan: float, lift: float, elbow: float, flex: float, roll: float, gripper: float) -> None:
        """Like pose, and they keep hold of the arm until `fold`."""
        self._bench.hold([np.array([pan, lift, elbow, flex, roll, gripper])])

    def touch(self, x: float, y: float) -> None:
        """Somebody holds the fixed finger's tip on the floor there."""
        self._bench.hold([owner.touching(np.array([x, y, 0]) + self._twin().tray_shift, self._bench.rng)])

    def turn(self, joint: int, radians: float) -> None:
        """Somebody turns a joint by this much, and holds the arm."""
        self._bench.hold([self._bench.angles() + radians * np.eye(6)[joint]])

    def sweep(self) -> None:
        """Somebody takes each joint to both stops, in 6 s."""
        self._bench.hold(owner.sweeping(self._bench.angles(), self._bench.stops))

    def fold(self) -> None:
        """Somebody folds the arm beside the tray, and lets go."""
        self._bench.hold([])
        self._bench.pose(FOLDED)

    def _camera(self) -> EmulatedCamera:
        if self._bench.camera is None:
            raise UserError("A leader has no camera.")
        return self._bench.camera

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
