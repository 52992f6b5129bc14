import contextlib
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparse_robot.errors import UserError
from sparse_robot.experience import demonstration_files
from sparse_robot.experience.demonstrations import scripted_demonstrations
from sparse_robot.tasks.relocate import Relocate
from sparse_robot.tasks.tabletop import Tabletop

TASK = Tabletop()
DEMONSTRATIONS = scripted_demonstrations(TASK, 1, seed=0)
CONTENT = demonstration_files.encode(TASK, DEMONSTRATIONS)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("files") / "demonstrations.npz"


@pytest.mark.parametrize("demonstrations", [DEMONSTRATIONS, []])
def test_round_trip_through_a_file_or_its_folder(path, demonstrations):
    path.write_bytes(demonstration_files.encode(TASK, demonstrations))
    assert repr(demonstration_files.load(path, TASK)) == repr(demonstrations)
    assert repr(demonstration_files.load(path.parent, TASK)) == repr(demonstrations)


def test_another_tasks_are_refused(path):
    path.write_bytes(CONTENT)
    with pytest.raises(UserError, match="of tabletop, but the task is relocate"):
        demonstration_files.load(path, Relocate())


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("actions", lambda actions: actions * np.nan, "not finite"),
        ("actions", lambda actions: actions * 3, "outside -1..1"),
        ("actions", lambda actions: actions[:, :2], "shapes"),
        ("actions", lambda actions: actions.astype(object), "not a whole .npz"),
        ("lengths", lambda lengths: lengths - 1, "more rows"),
        ("goals", lambda goals: goals[::-1], "does not end at its goal"),
        ("phases", lambda phases: np.array(["up", "down"]), "'up'"),
        ("format_version", lambda version: version + 1, "Upgrade"),
    ],
)
def test_bad_contents_are_named(path, name, change, message):
    arrays = dict(np.load(io.BytesIO(CONTENT)))
    np.savez(path, **arrays | {name: change(arrays[name])})
    with pytest.raises(UserError, match=message):
        demonstration_files.load(path, TASK)


def test_a_file_past_the_limit_is_refused_unread(path, monkeypatch):
    path.write_bytes(CONTENT)
    monkeypatch.setattr(demonstration_files, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(UserError, match="limit"):
        demonstration_files.load(path, TASK)


@given(st.integers(0, len(CONTENT) - 1), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_is_refused_or_read_right(path, place, junk, cut):
    path.write_bytes(CONTENT[:place] + junk + (b"" if cut else CONTENT[place + len(junk) :]))
    with contextlib.suppress(UserError):
        assert repr(demonstration_files.load(path, TASK)) == repr(DEMONSTRATIONS)
