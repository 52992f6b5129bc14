from hypothesis import given
from hypothesis import strategies as st

from sparse_robot.advice.keyboard import KeyParser

KEYS = {
    b"\x1b[A": ["forward"], b"\x1bOD": ["left"], b"\x1b[1;2B": ["back"], b"\x1b[6~": ["down"], b"W": ["forward"],
    b"c": ["close"], b" ": ["stop"], b"\x1b[15~": [], b"\x1bd": [], "é".encode(): [], b"\x1b[H": [],
}  # fmt: skip


@given(st.lists(st.sampled_from(list(KEYS)), max_size=2), st.integers(0, 20))
def test_keys_mean_the_same_wherever_the_line_splits_them(keys, split):
    parser, data = KeyParser(), b"".join(keys)
    assert parser.feed(data[:split]) + parser.feed(data[split:]) == [word for key in keys for word in KEYS[key]]


@given(st.binary(max_size=40))
def test_a_space_stops_whatever_came_before_it(junk):
    parser = KeyParser()
    parser.feed(junk)
    assert "stop" in parser.feed(b" ")


def test_pasted_text_does_nothing_but_stop():
    assert KeyParser().feed(b"ros2 launch") == ["stop"]
    assert [KeyParser().feed(text) for text in (b"sudo", b"hello", b"run", b"uh", b"\x1b[200~u\x1b[201~")] == [[]] * 5
    parser = KeyParser()
    assert [parser.feed(data) for data in (b"\x1b[200~", b"u", b"\x1b[201~", b"u")] == [[], [], [], ["clear_stop"]]


def test_a_lone_escape_is_forgotten():
    parser = KeyParser()
    assert parser.feed(b"\x1b", 10) + parser.feed(b"q", 11) == ["quit"]
