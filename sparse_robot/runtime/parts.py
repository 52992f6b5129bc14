"""Finding, checking and building the parts that a method names."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass

from sparse_robot.errors import UserError
from sparse_robot.experience.demonstrations import Demonstration
from sparse_robot.learning.seams import (
    ActionFilter,
    BatchSource,
    Context,
    LossTerm,
    Model,
    Part,
    RewardTerm,
    Schedule,
)
from sparse_robot.runtime.settings import RunSettings
from sparse_robot.validation import Settings

ACTOR_SEAMS = (Schedule, ActionFilter)
LEARNER_SEAMS = (Model, BatchSource, RewardTerm, LossTerm)  # models first: the others may ask for them


@dataclass(frozen=True)
class PartChoice:
    kind: type[Part]
    settings: Settings


def _find_class(name: str, use: object) -> type[Part]:
    if not isinstance(use, str):
        raise UserError(f"The method has no part named {name!r}. To add one, give it `use: module:Class`.")
    try:
        kind = pkgutil.resolve_name(use)
    except Exception as error:  # the user's module may raise anything
        raise UserError(
            f"parts.{name}.use is {use!r}, which cannot be loaded: {type(error).__name__}: {error}"
        ) from error
    seams = (*ACTOR_SEAMS, *LEARNER_SEAMS)
    if not (isinstance(kind, type) and issubclass(kind, seams)):
        raise UserError(f"parts.{name}.use is {use!r}, which is none of {', '.join(seam.__name__ for seam in seams)}.")
    seam = next(seam for seam in seams if issubclass(kind, seam))
    if not issubclass(kind.Settings, seam.Settings):
        raise UserError(f"The Settings of {use} must subclass {seam.Settings.__name__}, as a {seam.__name__}'s do.")
    if seam is ActionFilter and not hasattr(kind, "stage"):
        raise UserError(f"parts.{name}.use is {use!r}, which does not define stage.")
    if missing := getattr(kind, "__abstractmethods__", None):
        raise UserError(f"parts.{name}.use is {use!r}, which does not define {', '.join(sorted(missing))}.")
    return kind


def choose_parts(settings: RunSettings) -> dict[str, PartChoice]:
    choices = {}
    for name, values in settings.parts.items():
        kind = _find_class(name, values.get("use"))
        own = {key: value for key, value in values.items() if key != "use"}
        choices[name] = PartChoice(kind, kind.Settings.parse(own, f"parts.{name}."))
    _check_whole(choices, settings)
    return choices


def _check_whole(choices: dict[str, PartChoice], settings: RunSettings) -> None:
    if not any(issubclass(each.kind, Schedule) and dict(each.settings)["share"] for each in choices.values()):
        raise UserError(
            f"The method {settings.method} has no schedule. Add one, as in forward-backward+{settings.method}."
        )
    schedules = {name: each.kind for name, each in choices.items() if issubclass(each.kind, Schedule)}
    for name, kind in schedules.items():
        if kind.is_exclusive and (others := schedules.keys() - {name}):
            raise UserError(f"The schedule {name!r} cannot share a life with {min(others)!r}. Choose one method.")
    trained: set[tuple[str, type]] = set()
    for name, choice in choices.items():
        for objective in getattr(choice.settings, "objectives", getattr(choice.kind, "objectives_used", ())):
            if objective not in settings.objectives:
                raise UserError(f"parts.{name} uses the objective {objective!r}, which `objectives` does not have.")
            if getattr(choice.settings, "share", 1):
                trained |= {(objective, seam) for seam in LEARNER_SEAMS if issubclass(choice.kind, seam)}
    for objective in settings.objectives:
        for seam in (BatchSource, RewardTerm) if settings.learner.critics else (LossTerm,):
            if (objective, seam) not in trained:
                raise UserError(f"Nothing would train the objective {objective!r}: it has no {seam.__name__}.")


def needs_prior(choices: dict[str, PartChoice]) -> bool:
    return any(pool.startswith("prior") for choice in choices.values() for pool in choice.kind.needs_pools)


def check_needs(
    choices: dict[str, PartChoice], demonstrations: Sequence[Demonstration], prior: Sequence[Demonstration]
) -> None:
    if needs_prior(choices) and not prior:
        raise UserError("The method needs an earlier run's experience. Use `sparse-robot single-life RUN`.")
    origins = (("demonstrations", demonstrations), ("prior", prior))
    pools = {name + suffix for name, attempts in origins for each in attempts for suffix in ("", f"/{each.phase}")}
    for name, choice in choices.items():
        for pool in set(choice.kind.needs_pools) - pools:
            wanted = " ".join(reversed(pool.split("/")))
            raise UserError(f"The method's part {name!r} needs {wanted}, and there are none. Give --demos.")


def with_defaults(settings: RunSettings, choices: dict[str, PartChoice]) -> RunSettings:
    """The same settings with every part's defaults written out, so that a stored run never depends on them."""
    parts = {
        name: {"use": values["use"], **choices[name].settings.model_dump(mode="json")}
        for name, values in settings.parts.items()
    }
    return settings.model_copy(update={"parts": parts})


def build_parts(choices: dict[str, PartChoice], seams: Sequence[type[Part]], context: Context) -> None:
    for seam in seams:
        for name, choice in choices.items():
            if issubclass(choice.kind, seam) and name not in context.parts:
                context.parts[name] = choice.kind(choice.settings, context)
