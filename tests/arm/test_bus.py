"""The codec, against the fact sheet's packets and its nine rules."""

import os
import pty
import threading
import time
import tty

import pytest
import serial
from hypothesis import given
from hypothesis import strategies as st

from sparse_robot.arm.clock import RealClock
from sparse_robot.arm.faults import Fault
from sparse_robot.arm.so101 import packets, registers
from sparse_robot.arm.so101.bus import Bus, SerialLine

IDS = [1, 2, 3, 4, 5, 6]
SYNC_READ = bytes.fromhex("FF FF FE 0A 82 38 0F 01 02 03 04 05 06 19")
STATES = [
    bytes.fromhex("FF FF 01 11 00 00 08 64 80 C8 04 79 26 00 00 01 00 00 14 00 81"),
    bytes.fromhex("FF FF 02 11 00 01 08 64 80 C8 04 79 26 00 00 01 00 00 14 00 7F"),
    bytes.fromhex("FF FF 03 11 00 02 08 64 80 C8 04 79 26 00 00 01 00 00 14 00 7D"),
    bytes.fromhex("FF FF 04 11 00 03 08 64 80 C8 04 79 26 00 00 01 00 00 14 00 7B"),
    bytes.fromhex("FF FF 05 11 00 04 08 64 80 C8 04 79 26 00 00 01 00 00 14 00 79"),
    bytes.fromhex("FF FF 06 11 20 05 08 64 80 C8 04 79 26 00 20 01 00 00 14 00 37"),
]


def test_requests_are_those_of_feetechs_sdk():
    assert packets.read(1, 3, 2).hex(" ") == "ff ff 01 04 02 03 02 f3"
    assert packets.sync_read(IDS, 56, 15) == SYNC_READ
    goals = dict(zip(IDS, map(registers.GOAL.encode, (2048, 1024, 3072, 2047, 255, 2300)), strict=True))
    assert packets.sync_write(42, goals) == bytes.fromhex(
        "FF FF FE 16 83 2A 02 01 00 08 02 00 04 03 00 0C 04 FF 07 05 FF 00 06 FC 08 06"
    )
    assert registers.HOMING_OFFSET.encode(-1000).hex() == "e80b"


def test_replies_keep_their_data_beside_a_fault():
    replies, noise = packets.find_replies(b"".join(STATES), IDS, 15, SYNC_READ)
    read = (registers.POSITION, registers.LOAD, registers.VOLTAGE, registers.TEMPERATURE, registers.STATUS)
    assert [each.decode(replies[6].data, 56) for each in read] == [2053, -200, 121, 38, 0x20]
    assert ([replies[each].faults for each in IDS], noise) == ([0, 0, 0, 0, 0, 0x20], 0)


@given(st.integers(0, 5), st.integers(0, 20), st.integers(1, 255), st.binary(max_size=8), st.booleans())
def test_a_damaged_reply_costs_only_its_own_servo(servo, place, flip, junk, is_cut):
    frames = [bytearray(frame) for frame in STATES]
    frames[servo][place] ^= flip
    frames[servo] = frames[servo][: place if is_cut else None]
    replies, _ = packets.find_replies(junk + b"".join(frames), IDS, 15, SYNC_READ)
    assert {each: reply.data for each, reply in replies.items()} == {
        each: STATES[each - 1][5:-1] for each in IDS if each != servo + 1
    }


def test_a_cut_reply_is_not_completed_by_the_next_even_when_the_checksum_fits():
    cut = next(
        start for byte in range(256) if sum((start := STATES[0][:10] + bytes([byte]))[2:] + STATES[1][:10]) % 256 == 255
    )
    assert list(packets.find_replies(cut + STATES[1], IDS, 15, SYNC_READ)[0]) == [2]


def test_an_echo_or_a_reply_of_another_length_is_no_data():
    sent = packets.read(1, 3, 2)
    assert packets.find_replies(sent + bytes.fromhex("FF FF 01 02 00 FC"), [1], 2, sent)[0] == {}
    assert packets.find_replies(sent + bytes.fromhex("FF FF 01 04 00 09 03 EE"), [1], 2, sent)[0][1].data == b"\x09\x03"


@given(
    st.sampled_from([each for each in vars(registers).values() if isinstance(each, registers.Register)]),
    st.integers(-5000, 5000),
)
def test_a_value_is_refused_or_comes_back(register, value):
    try:
        assert register.decode(register.encode(value), register.address) == value
    except ValueError:
        assert value > register.most or value < (0 if register.sign_bit is None else -register.most)


def test_neither_eeprom_nor_the_recentring_value_can_be_written():
    with pytest.raises(ValueError, match="takes 0 to 1"):
        registers.TORQUE_ENABLE.encode(128)
    with pytest.raises(ValueError, match="EEPROM"):
        Bus(None, RealClock(), 0.02).write(31, {1: b"\0\0"})


@pytest.fixture
def port():
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    line = SerialLine(os.ttyname(theirs))
    line.open()
    yield ours, line
    line.close()
    os.close(theirs)


def test_a_late_reply_is_never_taken_for_a_later_requests(port):
    far_end, line = port

    def answer_each_request_with_the_first_ones_reply():
        for index in range(3):
            os.read(far_end, 100)
            if index:
                os.write(far_end, STATES[0])

    os.write(far_end, STATES[0])
    time.sleep(0.05)
    threading.Thread(target=answer_each_request_with_the_first_ones_reply, daemon=True).start()
    assert Bus(line, RealClock(), 0.05).read([1], 56, 15) == {}


def test_waiting_takes_no_cpu(port):
    used, started = time.thread_time(), time.monotonic()
    assert Bus(port[1], RealClock(), 0.05).read(IDS, 56, 15) == {}
    assert time.thread_time() - used < (time.monotonic() - started) / 10


def test_a_port_that_vanishes_is_closed_and_named(port):
    os.close(port[0])
    with pytest.raises(Fault, match="vanished"):
        Bus(port[1], RealClock(), 0.02).read(IDS, 56, 15)


def test_each_port_that_cannot_be_opened_has_its_own_advice(port, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    for name, advice in (
        (port[1].name, "Another program"),
        (tmp_path / "none", "no port"),
        (tmp_path / "file", "not work"),
    ):
        with pytest.raises(Fault, match=advice):
            SerialLine(str(name)).open()

    def forbidden(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(serial.serialposix.os, "open", forbidden)  # root may open anything
    with pytest.raises(Fault, match="dialout"):
        SerialLine(port[1].name).open()
