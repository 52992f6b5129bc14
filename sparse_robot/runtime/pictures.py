"""The learning curve as a picture, and a short film of a policy."""

import io
import itertools
from pathlib import Path
from typing import Any

from sparse_robot.files import replacing, write_whole
from sparse_robot.learning.policy import Policy
from sparse_robot.runtime.evaluation import episode
from sparse_robot.runtime.reports import FAMILIARITY

_FILMED_EPISODES = 3
_MAX_FRAMES = 150


def draw_curve(summary: dict[str, Any], period_s: float, path: Path) -> None:
    from matplotlib.figure import Figure  # slow to import, and needed only at a run's end

    curve = summary["curve"]
    minutes = [point["steps"] * period_s / 60 for point in curve]
    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    success, reward = figure.subplots(2, sharex=True, height_ratios=[2, 1])
    success.plot(minutes, [100 * point["success"] for point in curve], marker=".", label="success")
    if all(FAMILIARITY in point["metrics"] for point in curve):
        success.plot(minutes, [100 * point["metrics"][FAMILIARITY] for point in curve], marker=".", label="familiarity")
        success.legend()
    success.set(ylabel=f"success, % ({curve[-1]['source']})", ylim=(-3, 103))
    title = f"{summary['task']}, {summary['method']}, seed {summary['seed']}: {summary['human_resets']} human resets"
    success.set_title(title, parse_math=False)
    reward.plot(minutes, [point["lifetime_reward"] for point in curve], marker=".")
    reward.set(xlabel="robot minutes", ylabel="lifetime reward", xlim=(0, None), ylim=(0, None))
    for axes in (success, reward):
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    write_whole(path, picture.getvalue())


def film(policy: Policy, path: Path) -> None:
    """The first evaluation episodes in real time. A task that cannot render has no film."""
    with policy.task.make_env("rgb_array") as env:
        steps = itertools.chain.from_iterable(episode(env, policy.act, 0, number) for number in range(_FILMED_EPISODES))
        frames: list[Any] = []
        for done in itertools.islice(steps, _MAX_FRAMES):
            frames += [env.render()] * (5 if done else 1)
    if frames[0] is not None:
        write_video(path, [frame[..., ::-1] for frame in frames], policy.task.period_s)


def write_video(path: Path, bgr_frames: list[Any], period_s: float) -> None:
    import cv2

    height, width = bgr_frames[0].shape[:2]
    with replacing(path) as unfinished:
        writer = cv2.VideoWriter(str(unfinished), cv2.VideoWriter.fourcc(*"mp4v"), 1 / period_s, (width, height))
        for frame in bgr_frames:
            writer.write(frame.copy())
        writer.release()
