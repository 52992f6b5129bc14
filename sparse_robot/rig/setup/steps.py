"""The steps in their order. Each is saved once it has succeeded, and one that fails changes nothing."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from sparse_robot.errors import Stopping, UserError
from sparse_robot.rig.proof import fingerprint
from sparse_robot.rig.settings import RigSettings
from sparse_robot.rig.setup import check, devices, joints, ranges, view
from sparse_robot.rig.setup.visit import Found, Visit
from sparse_robot.sim.scene import Scene


class Step(NamedTuple):
    take: Callable[[Visit], Found]
    is_done: Callable[[RigSettings, Scene], object]
    needs: tuple[str, ...] = ()


STEPS = {
    "port": Step(devices.check_port, lambda rig, _: rig.port),
    "calibration": Step(ranges.calibrate, lambda rig, _: rig.ranges),
    "directions": Step(joints.check_directions, lambda rig, _: "reversed" in rig.model_fields_set, ("calibration",)),
    "touch": Step(joints.touch_dots, lambda rig, _: len(rig.offsets) >= 5, ("calibration", "directions")),
    "rest": Step(joints.record_rest, lambda rig, _: "rest_pose" in rig.model_fields_set, ("touch",)),
    "colour": Step(view.find_colour, lambda rig, _: rig.camera.colour),
    "camera": Step(view.place_camera, lambda rig, _: rig.camera.position, ("touch", "rest", "colour")),
    "check": Step(check.check, lambda rig, scene: rig.proved == fingerprint(rig, scene), ("touch", "rest", "camera")),
}


def missing_steps(rig: RigSettings, scene: Scene) -> list[str]:
    return [name for name, step in STEPS.items() if not step.is_done(rig, scene)]


def with_changes(values: dict[str, Any], changes: Found) -> dict[str, Any]:
    values = dict(values)
    for key, value in changes.items():
        name, _, rest = key.partition(".")
        if rest:
            values[name] = with_changes(values.get(name) or {}, {rest: value})
        elif value is None:
            values.pop(name, None)
        else:
            values[name] = value
    return values


def take_steps(visit: Visit, redo: Sequence[str], only: bool) -> Iterator[Found]:
    """Those in `redo`, and unless `only` every one that is missing. The caller keeps `visit.rig` up to date."""
    for number, (name, step) in enumerate(STEPS.items(), 1):
        missing = missing_steps(visit.rig, visit.scene)
        if not (name in redo or (name in missing and not only)):
            continue
        if visit.should_stop():
            raise Stopping
        if earlier := [each for each in step.needs if each in missing]:
            raise UserError(f"The step {name} needs {earlier[0]} first. Run `sparse-robot setup {earlier[0]}`.")
        visit.person.tell(f"\nStep {number} of {len(STEPS)}: {name}")
        try:
            found = step.take(visit)
        except UserError as error:
            raise UserError(
                f"{error}\nThe step {name} saved nothing. To try it again: sparse-robot setup {name}"
            ) from error
        yield found
