import json

import numpy as np
import pytest
from helpers import segment_steps
from hypothesis import given
from hypothesis import strategies as st

from sparse_robot.errors import BadMessage
from sparse_robot.nodes import wire

COMMAND = {"version": 1, "session": "ours", "boot": 7, "turn": 3, "revision": 0, "kind": "act", "action": [0, 0.5, -1]}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3),
)


def test_a_step_arrives_as_it_was_sent():
    (step,) = segment_steps(4, 17, 1, success=True, probe=True, readings=np.float32([0.1, 1e-30, -3, 0, 7e8, 1 / 3]))
    arrived = wire.StepNotice.decode(wire.StepNotice.from_step("ours", step).model_dump_json(), "ours").to_step()
    assert repr(arrived) == repr(step) and arrived.readings.tobytes() == step.readings.tobytes()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"version": 2, "kind": "dance"}, "version"),
        ({"session": "theirs"}, "another run"),
        ({"action": [0, float("nan"), 0]}, "malformed: action"),
        ({"action": [0, 1.5, 0]}, "malformed: action"),
        ({"action": [0.0] * 10**6}, "more than"),
        ({"turn": "3"}, "malformed: turn"),
    ],
)
def test_a_bad_command_is_refused_with_its_reason(change, reason):
    assert wire.Command.decode(json.dumps(COMMAND), "ours").action == [0, 0.5, -1]
    with pytest.raises(BadMessage, match=reason):
        wire.Command.decode(json.dumps(COMMAND | change), "ours")


@given(
    st.text() | st.builds(lambda key, value: json.dumps(COMMAND | {key: value}), st.sampled_from(list(COMMAND)), JSON)
)
def test_any_text_is_refused_or_safe(text):
    try:
        command = wire.Command.decode(text, "ours")
    except BadMessage:
        return
    assert (command.version, command.session) == (1, "ours") and all(-1 <= each <= 1 for each in command.action)


def test_deep_nesting_is_refused():
    with pytest.raises(BadMessage, match="malformed"):
        wire.Command.decode("[" * 100_000, "ours")


LIKE = {"actor": np.arange(5, dtype=np.float32), "steps": np.array(3)}


@pytest.mark.parametrize(
    "change",
    [
        {"actor": np.float32([0, 1, np.inf, 3, 4])},
        {"actor": np.zeros(6, np.float32)},
        {"actor": np.zeros(5)},
        {"other": np.zeros(1)},
        {"actor": np.zeros(10**5, np.float32)},
    ],
)
def test_other_weights_are_refused(change):
    assert wire.decode_tensors(wire.encode_tensors(LIKE), LIKE)["actor"].tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(BadMessage):
        wire.decode_tensors(wire.encode_tensors(LIKE | change), LIKE)


@given(st.data())
def test_damaged_weights_are_refused_or_keep_their_shape(data):
    whole = bytearray(wire.encode_tensors(LIKE))
    whole[data.draw(st.integers(0, len(whole) - 1))] = data.draw(st.integers(0, 255))
    try:
        tensors = wire.decode_tensors(bytes(whole[: data.draw(st.sampled_from([None, None, 5, -1]))]), LIKE)
    except BadMessage:
        return
    assert tensors["actor"].shape == (5,) and np.isfinite(tensors["actor"]).all()
