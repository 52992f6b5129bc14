"""The servos' side of the bus: finds requests in a stream of bytes, and answers them, now and then badly."""

import functools
import operator

import numpy as np

from sparse_robot.sim.emulator.servo import Servo

_BYTE_S = 1e-5
_LATE_S = (0.02, 0.06)


class Wire:
    def __init__(self, servos: list[Servo], rng: np.random.Generator) -> None:
        self._servos, self._rng = servos, rng
        self.bad_share, self.echoes = 0.0, False
        self.replies = self.bad_replies = 0
        self._heard = bytearray()
        self._outbox: list[tuple[float, bytes]] = []  # by when each is due

    def next_due(self) -> float:
        return self._outbox[0][0] if self._outbox else np.inf

    def take_due(self, now: float) -> bytes:
        due = [data for time, data in self._outbox if time <= now]
        del self._outbox[: len(due)]
        return b"".join(due)

    def hear(self, data: bytes, now: float) -> None:
        heard, prompt = self._heard, data if self.echoes else b""
        heard += data
        while len(heard) >= 4:
            end = 4 + heard[3]
            if is_frame := heard[:2] == b"\xff\xff" and heard[2] != 0xFF and heard[3] >= 2:
                if len(heard) < end:
                    break
                is_frame = (~sum(heard[2 : end - 1]) & 0xFF) == heard[end - 1]
            for reply in self._obey(heard[2], heard[4], bytes(heard[5 : end - 1])) if is_frame else ():
                prompt += self._spoil(reply, now) if self._rng.random() < self.bad_share else reply
                self.replies += 1
            del heard[: end if is_frame else 1]
        if prompt:
            self._outbox.append((now + _BYTE_S * (len(data) + len(prompt)), prompt))
        self._outbox.sort()

    def _obey(self, target: int, instruction: int, parameters: bytes) -> list[bytes]:
        if instruction == 0x01:
            return self._answer(target, 0, 0)
        if len(parameters) < 2:
            return []
        address, count, rest = parameters[0], parameters[1], parameters[2:]
        if instruction == 0x02:
            return self._answer(target, address, count)
        if instruction == 0x82:
            return [reply for each in rest for reply in self._answer(each, address, count)]
        if instruction == 0x03:
            addressed = self._addressed(target)
            for servo in addressed:
                servo.write(address, parameters[1:])
            return self._answer(target, 0, 0) if any(servo.table[8] for servo in addressed) else []
        if instruction == 0x83:
            for start in range(0, len(rest) - count, count + 1):
                for servo in self._addressed(rest[start]):
                    servo.write(address, rest[start + 1 : start + 1 + count])
        return []

    def _addressed(self, target: int) -> list[Servo]:
        return [servo for servo in self._servos if servo.answers and target in (servo.table[5], 0xFE)]

    def _answer(self, target: int, address: int, count: int) -> list[bytes]:
        frames = []
        for servo in self._addressed(target) if target != 0xFE and count < 250 else ():
            body = bytes([target, count + 2, servo.status()]) + servo.read(address, count)
            frames.append(b"\xff\xff" + body + bytes([255 - sum(body) % 256]))
        if len(frames) > 1:  # two that talk at once both pull the wire low
            return [bytes(functools.reduce(operator.and_, column) for column in zip(*frames, strict=True))]
        return frames

    def _spoil(self, reply: bytes, now: float) -> bytes:
        self.bad_replies += 1
        how, place = self._rng.integers(5), self._rng.integers(len(reply))
        if how == 0:
            self._outbox.append((now + self._rng.uniform(*_LATE_S), reply))
        flipped = reply[:place] + bytes([reply[place] ^ 1 << self._rng.integers(8)]) + reply[place + 1 :]
        return (b"", b"", reply[:place], flipped, self._rng.bytes(3) + reply)[how]
