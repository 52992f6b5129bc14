"""The emulator's protocol side, held to the fact sheet's packets and to Feetech's own SDK."""

import signal

import numpy as np
import pytest

from sparse_robot.arm.so101.servo import TICK_RAD
from sparse_robot.errors import UserError
from sparse_robot.runtime.rehearsal import make_bench
from sparse_robot.sim.emulator.faults import inject


@pytest.fixture
def bench():
    return make_bench("relocate", 0)


def exchange(bench, request):
    bench.wire.hear(bytes.fromhex(request), 0)
    return bench.wire.take_due(1).hex(" ").upper()


def test_the_example_packets(bench):
    assert exchange(bench, "FF FF 01 02 01 FB") == "FF FF 01 02 00 FC"
    assert exchange(bench, "FF FF 01 04 02 03 02 F3") == "FF FF 01 04 00 09 03 EE"
    assert exchange(bench, "FF FF 01 04 03 28 01 CE") == "FF FF 01 02 00 FC" and bench.servos[0].is_on
    assert exchange(bench, "FF FF 02 05 03 1F E8 0B E3") == "FF FF 02 02 00 FB" and bench.audit.eeprom_writes == 1
    assert exchange(bench, "FF FF FE 16 83 2A 02 01 00 08 02 00 04 03 00 0C 04 FF 07 05 FF 00 06 FC 08 06") == ""
    assert [servo.word(42) for servo in bench.servos] == [2048, 1024, 3072, 2047, 255, 2300]
    for index, servo in enumerate(bench.servos):
        servo.angle, servo.speed, servo._duty = (2048 + index - servo.zero_ticks) * TICK_RAD, -100 * TICK_RAD, -0.2
        servo.table[14], servo.volts, servo.celsius, servo.torque = 140, 12.1, 38, 0.124
    bench.servos[5].trip()
    assert exchange(bench, "FF FF FE 0A 82 38 0F 01 02 03 04 05 06 19") == (
        "FF FF 01 11 00 00 08 64 80 C8 04 79 26 00 00 01 00 00 14 00 81 "
        "FF FF 02 11 00 01 08 64 80 C8 04 79 26 00 00 01 00 00 14 00 7F "
        "FF FF 03 11 00 02 08 64 80 C8 04 79 26 00 00 01 00 00 14 00 7D "
        "FF FF 04 11 00 03 08 64 80 C8 04 79 26 00 00 01 00 00 14 00 7B "
        "FF FF 05 11 00 04 08 64 80 C8 04 79 26 00 00 01 00 00 14 00 79 "
        "FF FF 06 11 20 05 08 64 80 C8 04 79 26 00 20 01 00 00 14 00 37"
    )


def test_a_request_may_come_in_pieces_after_junk_and_a_wrong_checksum_is_ignored(bench):
    assert exchange(bench, "00 FF FF 01 02 01 FA FF FF FF 01") == ""
    assert exchange(bench, "02 01 FB") == "FF FF 01 02 00 FC"


def test_a_goal_switches_a_limp_servo_on_and_a_careless_host_is_found_out(bench):
    bench.servos[0].write(42, (0).to_bytes(2, "little"))
    bench.sleep(1.5)
    assert bench.servos[0].is_on and bench.servos[0].angle < -1.5
    assert bench.audit.goals_outside_limits == 1 and bench.audit.worst_waking_lead_rad > 3


def test_an_arm_falls_when_limp_heats_when_held_out_and_trips_when_blocked(bench):
    inject(bench, "pose 1.5 1.2 -1.3 0 0 0")
    for servo in bench.servos:
        servo.write(42, servo.ticks().to_bytes(2, "little"))
    bench.sleep(200)
    lift = bench.servos[1]
    assert lift.celsius > 45 > bench.servos[0].celsius and 1.2 < lift.angle < 1.35
    inject(bench, "block shoulder_pan")
    bench.servos[0].write(42, (1000).to_bytes(2, "little"))
    bench.sleep(2.5)
    assert bench.servos[0].status() == 0x20 and abs(bench.servos[0].torque) < 0.7
    lift.celsius = 71
    bench.sleep(1)
    assert not lift.is_on and lift.angle > 1.45


@pytest.mark.parametrize("line", ["explode", "block", "block knee", "heat gripper nan", "unplug 1 2", "volts 0"])
def test_a_wrong_fault_is_refused(bench, line):
    with pytest.raises(UserError):
        inject(bench, line)


def test_feetechs_sdk_drives_it_over_the_pseudo_terminal(cli, tmp_path):
    sdk = pytest.importorskip("scservo_sdk")

    def patiently(call):  # the SDK gives a busy machine only 50 ms
        return next(result for result in (call() for _ in range(200)) if result[-2] == sdk.COMM_SUCCESS)

    (tmp_path / "taken").write_text("mine")
    assert "is no emulator's" in cli("emulate", "--port=taken").stderr and (tmp_path / "taken").read_text() == "mine"
    with cli.start("emulate", "--port=arm") as emulator:
        try:
            emulator.stdout.readline()
            assert "Another emulator" in cli("emulate", "--port=arm").stderr
            port = sdk.PortHandler(str(tmp_path / "arm"))
            servos = sdk.sms_sts(port)
            assert port.openPort() and port.setBaudRate(1_000_000)
            assert [patiently(lambda each=each: servos.ping(each))[0] for each in range(1, 7)] == [777] * 6
            start = patiently(lambda: servos.ReadPos(5))[0]
            servos.SyncWritePosEx(5, start - 300, 1000, 50)
            servos.groupSyncWrite.txPacket()
            while abs(patiently(lambda: servos.ReadPos(5))[0] - (start - 300)) > 15:
                assert emulator.poll() is None
            group = sdk.GroupSyncRead(servos, 56, 8)
            for each in range(1, 7):
                group.addParam(each)
            patiently(lambda: (group.txRxPacket(), 0))
            assert np.all(
                [group.isAvailable(each, 62, 1)[0] and group.getData(each, 62, 1) == 74 for each in range(1, 7)]
            )
            (tmp_path / "arm.faults").write_text("latch gripper\n")
            next(line for line in emulator.stdout if "Done: latch gripper" in line)
            assert patiently(lambda: servos.ReadPos(6))[2] == 0x20
        finally:
            emulator.send_signal(signal.SIGINT)
        assert "eeprom_writes 0" in emulator.communicate(timeout=30)[0] and emulator.returncode == 0
    assert not list(tmp_path.glob("arm*"))
