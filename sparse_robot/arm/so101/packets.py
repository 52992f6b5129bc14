"""Feetech's frames: FF FF id length instruction-or-error bytes... checksum."""

from collections.abc import Mapping
from typing import NamedTuple

READ, SYNC_READ, SYNC_WRITE = 0x02, 0x82, 0x83
BROADCAST = 0xFE
_HEADER = b"\xff\xff"
_MAX_BYTES = 250


class Reply(NamedTuple):
    faults: int
    data: bytes


def request(servo_id: int, instruction: int, parameters: bytes = b"") -> bytes:
    if not 0 <= servo_id <= BROADCAST or len(parameters) + 6 > _MAX_BYTES:
        raise ValueError(f"No packet can carry {len(parameters)} bytes to id {servo_id}.")
    body = bytes([servo_id, len(parameters) + 2, instruction]) + parameters
    return _HEADER + body + bytes([~sum(body) & 0xFF])


def read(servo_id: int, address: int, count: int) -> bytes:
    return request(servo_id, READ, bytes([address, count]))


def sync_read(ids: list[int], address: int, count: int) -> bytes:
    return request(BROADCAST, SYNC_READ, bytes([address, count, *ids]))


def sync_write(address: int, data: Mapping[int, bytes]) -> bytes:
    (count,) = {len(each) for each in data.values()}
    entries = b"".join(bytes([servo_id]) + each for servo_id, each in data.items())
    return request(BROADCAST, SYNC_WRITE, bytes([address, count]) + entries)


def find_replies(heard: bytes, ids: list[int], count: int, sent: bytes) -> tuple[dict[int, Reply], int]:
    """The frames whose header, id, length and checksum are all right, and how many other bytes there were.

    An adapter may echo the request, and the echo of a two-byte read is a valid reply.
    """
    heard, replies, size = heard.replace(sent, b""), {}, count + 6
    # Last first. One reply in 256 that is cut short gets a right checksum from the next, which then starts inside it.
    end = len(heard)
    start = heard.rfind(_HEADER, 0, max(end - size + 2, 0))
    while start >= 0:
        frame = heard[start : start + size]
        if frame[2] in ids and frame[3] == count + 2 and sum(frame[2:]) & 0xFF == 0xFF:
            replies[frame[2]], end = Reply(frame[4], frame[5:-1]), start
        start = heard.rfind(_HEADER, 0, max(min(start + 1, end - size + 2), 0))
    return replies, len(heard) - size * len(replies)
