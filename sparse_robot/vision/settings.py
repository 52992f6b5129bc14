"""What is known about a camera: the settings under `rig.camera`."""

from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from sparse_robot.arrays import Array
from sparse_robot.errors import UserError
from sparse_robot.validation import Settings

WORKING_WIDTH = 320  # wider frames are scaled down to this
TOPIC_PREFIX = "ros:"

Point = tuple[float, float, float]
Pixels = Annotated[int, Field(ge=16, le=16384)]
Focal = Annotated[float, Field(gt=0)]


class Lens(Settings):
    size: tuple[Pixels, Pixels]
    focal: tuple[Focal, Focal]
    centre: tuple[float, float]
    distortion: tuple[float, ...] = ()  # in OpenCV's order
    is_fisheye: bool = False

    @model_validator(mode="after")
    def _has_a_known_model(self) -> Self:
        if len(self.distortion) not in (counts := (4,) if self.is_fisheye else (0, 4, 5, 8, 12, 14)):
            raise ValueError(f"it should have {' or '.join(map(str, counts))} distortion coefficients")
        return self

    @classmethod
    def plain(cls, size: tuple[int, int], focal: float) -> Self:
        return cls(size=size, focal=(focal, focal), centre=((size[0] - 1) / 2, (size[1] - 1) / 2))

    def working(self) -> Self:
        """The same lens for frames at the working size."""
        size = working_size(self.size)
        shares = [new / old for new, old in zip(size, self.size, strict=True)]
        focal = tuple(value * share for value, share in zip(self.focal, shares, strict=True))
        centre = tuple((value + 0.5) * share - 0.5 for value, share in zip(self.centre, shares, strict=True))
        return self.model_copy(update={"size": size, "focal": focal, "centre": centre})


def working_size(size: tuple[int, int]) -> tuple[int, int]:
    width = min(WORKING_WIDTH, size[0])
    return width, round(size[1] * width / size[0])


class Colour(Settings):
    hue: float = Field(ge=0, le=360)  # degrees
    saturation: float = Field(gt=0, le=1)


class CameraSettings(Settings):
    source: str | None = Field(None, description="A webcam's number or device, a stream's URL, or ros:TOPIC.")
    lens_file: str | None = Field(None, description="A ROS or OpenCV calibration, for `setup` to read.")
    colour: Colour | None = Field(None, description="Of the object.")
    lens: Lens | None = Field(None, description="The image's size, the focal length and the distortion.")
    position: Point | None = Field(None, description="In the base's frame.")
    rotation: Point | None = Field(None, description="From the base's frame to the camera's, as a rotation vector.")
    lag_s: float = Field(0.1, ge=0, le=1, description="From the moment that a frame shows to its arrival.")
    view: str | None = Field(None, description="The tray when the camera was calibrated, as a JPEG in base64.")

    @field_validator("source", mode="before")
    @classmethod
    def _a_number_is_a_name(cls, source: Any) -> Any:
        return str(source) if type(source) is int else source

    @property
    def is_topic(self) -> bool:
        return self.named_source().startswith(TOPIC_PREFIX)

    def named_source(self) -> str:
        if not self.source:
            raise UserError("No camera is set up here. Run `sparse-robot setup`, or name its file with --config.")
        return self.source


class Subject(NamedTuple):
    """What there is to see."""

    width_m: float
    height_m: float
    is_round: bool
    rim: Array  # the tray's upper corners
