import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparse_robot.errors import UserError
from sparse_robot.runtime.parts import choose_parts, with_defaults
from sparse_robot.runtime.resolve import flatten, preset_names, resolve_settings

CLEAN = "task: push\nminutes: 2.5\nlearner:\n  learning_rate: 0.0003\n  pretrain_updates: 1000\n"


def resolve(*assignments, config=None, **flags):
    settings = resolve_settings(flags, config, assignments)
    return with_defaults(settings, choose_parts(settings))


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return tmp_path_factory.mktemp("settings") / "config.yaml"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("0.0003", "3e-4").encode(),
        CLEAN.replace("1000", "1e3").encode(),
        CLEAN.replace("1000", "01000").encode(),
        CLEAN.replace("1000", "1_000").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("push", '"Push"  # tomorrow: relocate').encode(),
        CLEAN.replace("learner:\n", "").replace("  ", "learner.").encode(),
        f"---\n{CLEAN}evaluation:\n  # episodes: 5\n".encode(),
    ],
)
def test_a_file_as_people_type_it_means_the_same(config, content):
    config.write_text(CLEAN)
    clean = resolve(config=config)
    config.write_bytes(content)
    assert resolve(config=config) == clean
    assert (clean.task, clean.learner.learning_rate, clean.learner.pretrain_updates) == ("push", 3e-4, 1000)


def test_set_beats_flags_which_beat_the_file_which_beats_the_preset(config):
    config.write_text("method: cloning\nseed: 1\nminutes: 3\ndemos: 2\nlearner: {pretrain_updates: 7}")
    settings = resolve("seed=3", config=config, seed=2, steps=50)
    assert (settings.seed, settings.total_steps(0.1), settings.demos) == (3, 50, 2)
    assert (settings.learner.pretrain_updates, settings.learner.critics) == (7, 0)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("learner.widht=3", "no setting 'learner.widht'. Did you mean 'width'?"),
        ("parts.cloning.wait=3", "no setting 'parts.cloning.wait'. Did you mean 'weight'?"),
        ("objectives.task.discont=0.5", "Did you mean 'discount'?"),
        ("parts.nose.scale=3", "no part named 'nose'"),
        ("learner.width=wide", "learner.width is 'wide', but it should be a valid integer"),
        ("learner.width=yes", "cannot be true or false"),
        ("learner.width=2.5", "learner.width is"),
        ("learner.learning_rate=.nan", "learner.learning_rate is"),
        ("learner=3", "a group of settings"),
        ("minutes=-1", "greater than or equal to 0"),
        ("minutes=1:30", "minutes is '1:30'"),
        ("demos=-1", "from 0 to 1000"),
        ("demos=2.5", "whole number or a path"),
        ("objectives.task.discount=1", "less than 1"),
        ("seed", "key=value"),
        ("method=medl", "no method 'medl'. Choose from cloning, episodic, familiarity"),
        ("method=./absent.yaml", "absent.yaml cannot be read"),
        ("parts.x.use=nowhere:Thing", "No module named 'nowhere'"),
        ("parts.x.use=json:JSONDecoder", "which is none of Schedule"),
        ("parts.x.use=sparse_robot.learning.seams:RewardTerm", "does not define __call__, return_range"),
        ("parts.forward_backward=null", "has no schedule"),
        ("parts.unstuk=null", "no part named 'unstuk' to drop"),
        ("parts.replay.pool=life/forwad", "parts.replay.pool is"),
        ("parts={replay: {share: 0}, successes: {share: 0}}", "has no BatchSource"),
        ("objectives.spare={}", "Nothing would train the objective 'spare'"),
        ("parts.reward=null", "has no RewardTerm"),
        ("parts.reward.objectives=[other]", "objective 'other'"),
    ],
)
def test_refusals_name_the_cause(assignment, message):
    with pytest.raises(UserError, match=re.escape(message)):
        resolve(assignment)


BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(15))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("seed: 1\nseed: 2", "line 2: seed is given twice"),
        ("learner:\n\twidth: 3", "line 2"),
        ("- seed", "key: value"),
        ("steps: 5\nminutes: 1", "not both"),
        ("seed: !!python/object/apply:os.getpid []", "line 1"),
        ("seed: " + "[" * 5000, "limit of 20 levels"),
        ("a: &a {b: *a}", "limit of 20 levels"),
        (BOMB, "10000 values"),
        ("#" * 300_000, "limit of 256 KiB"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files(config, content, message):
    config.write_text(content)
    with pytest.raises(UserError, match=message):
        resolve(config=config)


def test_presets_merge_unless_they_disagree(tmp_path):
    first, second = tmp_path / "first.yaml", tmp_path / "second.yaml"
    first.write_text("learner: {width: 8, depth: 1}")
    second.write_text("learner: {width: 16}")
    method = f"naive+episodic+{first}+{second}"
    with pytest.raises(UserError, match="Decide with --set learner.width"):
        resolve(method=method)
    settings = resolve("learner.width=32", method=method)
    assert (settings.learner.width, settings.learner.depth) == (32, 1) and {"naive", "episodic"} < settings.parts.keys()
    first.write_text("include: first.yaml")
    with pytest.raises(UserError, match="includes itself"):
        resolve(method=str(first))


KEYS = sorted({key for name in preset_names() for key in flatten(resolve(method=name).model_dump(mode="json"))})
TEXT = st.text("01e-.:[]{}, &*!#'\"\n\ttrue\x00é", max_size=12)


@given(st.sampled_from([*KEYS, "parts", "parts.cloning", "objectives", "objectives.task", "seed.x"]) | TEXT, TEXT)
def test_any_assignment_is_refused_clearly_or_survives_being_stored(key, text):
    with contextlib.suppress(UserError):
        settings = resolve(f"{key}={text}")
        assert resolve_settings({}, stored=settings).model_dump(mode="json") == settings.model_dump(mode="json")


@given(st.integers(0, len(CLEAN)), TEXT.map(str.encode) | st.binary(max_size=6))
def test_any_damage_to_a_file_is_read_or_refused_in_one_line(config, place, junk):
    config.write_bytes(CLEAN.encode()[:place] + junk + CLEAN.encode()[place:])
    try:
        assert resolve(config=config).task in ("push", "relocate")
    except UserError as error:
        assert "\n" not in str(error)


def test_every_setting_is_in_the_manual(request):
    manual = "".join((request.config.rootpath / "docs" / page).read_text() for page in ("settings.md", "arm.md"))
    assert [key for key in KEYS if f"{key.rpartition('.')[2]}`" not in manual] == []
