"""The STS3215's control table, as far as we use it. Addresses under 40 are EEPROM."""

from typing import NamedTuple

MODEL_NUMBER = 777
FIRST_RAM_ADDRESS = 40

VOLTAGE_FAULT, ENCODER_FAULT, CURRENT_FAULT, OVERLOAD_FAULT = 0x01, 0x02, 0x08, 0x20
PHASE_FINE_SPEED, PHASE_MULTI_TURN = 0x04, 0x10


class Register(NamedTuple):
    """Little-endian. A signed one is sign and magnitude."""

    address: int
    size: int
    most: int
    sign_bit: int | None = None

    def encode(self, value: int) -> bytes:
        least = 0 if self.sign_bit is None else -self.most
        if not least <= value <= self.most:
            raise ValueError(f"Register {self.address} takes {least} to {self.most}, not {value}.")
        return (abs(value) | (value < 0) << (self.sign_bit or 0)).to_bytes(self.size, "little")

    def decode(self, block: bytes, first_address: int) -> int:
        start = self.address - first_address
        value = block[start] if self.size == 1 else block[start] | block[start + 1] << 8
        if self.sign_bit and value >> self.sign_bit & 1:
            return -(value & (1 << self.sign_bit) - 1)
        return value


MODEL = Register(3, 2, 65535)
MIN_POSITION = Register(9, 2, 4095)
MAX_POSITION = Register(11, 2, 4095)
MAX_VOLTAGE = Register(14, 1, 254)  # 0.1 V
MIN_VOLTAGE = Register(15, 1, 254)
MAX_TORQUE = Register(16, 2, 1000)  # 0.1% of full drive
PHASE = Register(18, 1, 255)
GAIN = Register(21, 1, 254)
HOMING_OFFSET = Register(31, 2, 2047, sign_bit=11)
MODE = Register(33, 1, 3)
OVERLOAD_THRESHOLD = Register(36, 1, 100)  # %

TORQUE_ENABLE = Register(40, 1, 1)  # 128 would destroy the calibration
ACCELERATION = Register(41, 1, 254)  # 100 ticks/s²
GOAL = Register(42, 2, 4095)
GOAL_TIME = Register(44, 2, 0)
GOAL_SPEED = Register(46, 2, 3400)
TORQUE_LIMIT = Register(48, 2, 1000)
LOCK = Register(55, 1, 1)
POSITION = Register(56, 2, 32767, sign_bit=15)
LOAD = Register(60, 2, 1000, sign_bit=10)  # 0.1% of full drive
VOLTAGE = Register(62, 1, 255)
TEMPERATURE = Register(63, 1, 255)
STATUS = Register(65, 1, 255)
