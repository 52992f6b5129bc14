"""`sparse-robot emulate`."""

import contextlib
import os
from pathlib import Path
from typing import Annotated

import typer

from sparse_robot.cli.screen import tell


def emulate(
    task: Annotated[str, typer.Argument(help="Whose tray and object: relocate or push.")] = "relocate",
    port: Annotated[Path, typer.Option(help="Where to link the pseudo-terminal.")] = Path("so101-emulator"),
    calibration: Annotated[Path | None, typer.Option(help="Be the arm of this LeRobot calibration.")] = None,
    leader: Annotated[bool, typer.Option("--leader", help="Be a leader arm, which only `pose` moves.")] = False,
    as_built: Annotated[bool, typer.Option("--as-built", help="Differ from the twin, and so need `setup`.")] = False,
    lens: Annotated[Path | None, typer.Option(help="Have the camera of this ROS or OpenCV calibration.")] = None,
    faults: Annotated[list[str] | None, typer.Option("--fault", help="A fault to start with.")] = None,
    list_faults: Annotated[bool, typer.Option("--list-faults", help="Print them, and exit.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the object's start and the noise.")] = 0,
    gui: Annotated[bool, typer.Option("--gui", help="Show the arm in a window.")] = False,
) -> None:
    """Six servos on a pseudo-terminal and a webcam, moved by the twin's physics, to rehearse on without an arm."""
    from sparse_robot.arm.so101.calibration import load_calibration
    from sparse_robot.rig.config_file import as_yaml
    from sparse_robot.runtime.interrupts import stop_request
    from sparse_robot.runtime.rehearsal import make_bench, ready_rig
    from sparse_robot.sim.emulator.faults import describe_faults, inject
    from sparse_robot.sim.emulator.ports import PseudoTerminal
    from sparse_robot.vision.lens_files import load_lens

    if list_faults:
        tell(describe_faults())
        return
    should_stop = stop_request()
    stored = load_calibration(calibration.expanduser(), "leader" if leader else "follower") if calibration else None
    bench = make_bench(
        None if leader else task, seed, stored, gui, as_built, load_lens(lens.expanduser()) if lens else None
    )
    path = Path(os.path.abspath(port.expanduser()))
    rig = None if leader or as_built else as_yaml({"task": task, "rig": ready_rig(bench, str(path))})
    for fault in faults or ():
        inject(bench, fault)
    with contextlib.ExitStack() as stack:
        terminal = PseudoTerminal(bench, port.expanduser(), stack, rig)
        use = f"record --leader {port}" if leader else f"train {task} --robot so101 --port {port} --out runs/rehearsal"
        use = f"setup --task {task} --port {port}" if as_built and not leader else use
        tell(f"An emulated SO-101 is on {port}. Try: sparse-robot {use}")
        tell(f"For a fault: echo unplug 3 > {terminal.faults}")
        terminal.serve(should_stop, tell)
    tell(f"What the servos saw: {bench.audit.describe()}")
