"""The way to the object in words, for a person who steers with no picture."""

from sparse_robot.arrays import Array

WORDS = (("forward", "back"), ("left", "right"), ("up", "down"))


def directions(hand_to_object_m: Array) -> str:
    ways = (
        f"{abs(way) * 1000:3.0f} {words[bool(way < 0)]:<7}" for way, words in zip(hand_to_object_m, WORDS, strict=True)
    )
    return f"object, mm: {' '.join(ways)}".rstrip()
