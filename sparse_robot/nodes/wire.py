"""What the nodes tell one another: JSON inside standard messages."""

from typing import Annotated, Any, Literal, Self

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sparse_robot.arrays import Array
from sparse_robot.errors import BadMessage
from sparse_robot.experience.records import Chooser, Segment, Step
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.tasks.task import Goal

VERSION = 1
MAX_CHARACTERS = 2**20
_TENSOR_INDEX_BYTES = 2**16

Share = Annotated[float, Field(ge=-1, le=1)]
Count = Annotated[int, Field(ge=0, lt=2**63)]


class Envelope(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    version: int
    session: str

    @classmethod
    def of(cls, session: str, **fields: Any) -> Self:
        return cls(version=VERSION, session=session, **fields)

    @classmethod
    def decode(cls, text: str, session: str) -> Self:
        if len(text) > MAX_CHARACTERS:
            raise BadMessage(f"it has more than {MAX_CHARACTERS} characters")
        try:
            envelope = Envelope.model_validate_json(text, strict=True)
            if envelope.version != VERSION:
                raise BadMessage(f"its version is not {VERSION}. Install the same sparse_robot for every node")
            if envelope.session != session:
                raise BadMessage("it is from another run. Give each run its own namespace:=")
            return cls.model_validate_json(text, strict=True)
        except ValidationError as error:
            problem = error.errors()[0]
            raise BadMessage(f"it is malformed: {' '.join(map(str, problem['loc']))} {problem['msg']}") from error


class RunNotice(Envelope):
    """From the agent, once the run's folder is ready."""

    folder: str
    total_steps: Count | None
    scorers: list[str]  # the parts that the classifier node fits
    robot: dict[str, Any]  # the settings that say what the life is lived on

    def where(self) -> RunSettings:
        return RunSettings.parse(self.robot)


class Command(Envelope):
    """To the arm. It quotes the last result, so a late or repeated one can never be carried out."""

    boot: Count
    turn: Count
    revision: Count  # the agent may change its mind until the tick
    kind: Literal["act", "skip", "begin", "restore", "help"]
    action: list[Share] = []
    human: bool = False
    scene: list[float] = []
    seed: Count = 0
    reason: str = Field("", max_length=1000)


class Note(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    kind: str
    text: str
    seconds: float = 0


class Result(Envelope):
    """From the arm. `boot` is drawn when it starts or loses its scene, and `turn` counts the commands since."""

    boot: Count
    turn: Count
    lockstep: bool
    physical: bool = False
    notes: list[Note] = []  # the night watch's, since the last result
    revision: Count = 0
    action: list[Share] = []
    readings: list[float] = []  # none while there is no scene
    scene: list[float] = []
    evidence: str = Field("", pattern=r"^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$")  # a JPEG


class TouchNotice(Envelope):
    move: tuple[Share, Share, Share]
    grip: Literal[-1, 0, 1]
    move_s: float = Field(ge=0, le=0.2)
    hold_s: float = Field(ge=0, le=0.8)


class FeedbackNotice(Envelope):
    signal: Literal["good", "bad", "success", "failure"]


class StepNotice(Envelope):
    seq: Count
    segment: Count
    phase: str
    objective: str
    goal: tuple[list[float], list[float]]
    probe: bool
    readings: list[float]
    action: list[float]
    next_readings: list[float]
    chooser: Chooser
    terminated: bool
    segment_end: bool
    task_success: bool

    @classmethod
    def from_step(cls, session: str, step: Step) -> Self:
        arrays = {name: getattr(step, name).tolist() for name in ("readings", "action", "next_readings")}
        segment = {"segment": step.segment.number, "goal": [part.tolist() for part in step.segment.goal]}
        return cls.of(session, **(vars(step) | vars(step.segment) | segment | arrays))

    def to_step(self) -> Step:
        centre, tolerance, *arrays = (
            np.array(each, np.float32) for each in (*self.goal, self.readings, self.action, self.next_readings)
        )
        segment = Segment(self.segment, self.phase, self.objective, Goal(centre, tolerance), self.probe)
        readings, action, after = arrays
        flags = self.terminated, self.segment_end, self.task_success
        return Step(self.seq, segment, readings, action, after, self.chooser, *flags)


class WeightsLabel(Envelope):
    steps: Count  # that the weights were trained on, which is their version


def encode_tensors(tensors: dict[str, Array]) -> bytes:
    return safetensors.numpy.save(tensors)


def decode_tensors(data: bytes, like: dict[str, Array]) -> dict[str, Array]:
    """Exactly the names, shapes and types of `like`, all finite."""
    if len(data) > sum(each.nbytes for each in like.values()) + _TENSOR_INDEX_BYTES:
        raise BadMessage("it is larger than this run's weights")
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError) as error:  # the latter for a type that NumPy lacks
        raise BadMessage(f"it is malformed: {error}") from error
    ours, theirs = ({name: (each.shape, each.dtype) for name, each in group.items()} for group in (like, tensors))
    if ours != theirs:
        raise BadMessage("its tensors are not this run's")
    if not all(np.isfinite(each).all() for each in tensors.values()):
        raise BadMessage("a weight is not finite")
    return tensors
