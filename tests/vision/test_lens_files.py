import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparse_robot.errors import UserError
from sparse_robot.vision.lens_files import load_lens
from sparse_robot.vision.viewpoint import Viewpoint

ROS = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [500, 0, 320, 0, 501, 240, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.2, 0.05, 0, 0, 0]}
"""


def load(folder, content):
    (path := folder / "lens.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_lens(path)


def test_both_samples_are_read(camera_samples):
    opencv = load_lens(camera_samples / "opencv_left_intrinsics.yml")
    ros = load_lens(camera_samples / "ros_camera_info_usb_cam.yaml")
    assert opencv.size == ros.size == (640, 480)
    assert [*opencv.focal, *opencv.centre] == pytest.approx([535.916, 535.916, 342.283, 235.571], abs=1e-3)
    assert (ros.focal, ros.distortion[0], len(opencv.distortion)) == ((438.783367, 437.302876), -0.361976, 5)


@given(st.floats(1, 1e4), st.lists(st.floats(-1, 1), min_size=5, max_size=5))
def test_what_opencv_writes_is_read(tmp_path_factory, focal, distortion):
    file = cv2.FileStorage(str(path := tmp_path_factory.getbasetemp() / "written.yml"), cv2.FILE_STORAGE_WRITE)
    file.write("image_width", 640)
    file.write("image_height", 480)
    file.write("camera_matrix", np.array([[focal, 0, 320], [0, focal, 240], [0, 0, 1]]))
    file.write("distortion_coefficients", np.array(distortion)[:, None])
    file.release()
    lens = load_lens(path)
    assert [*lens.focal, *lens.distortion] == pytest.approx([focal, focal, *distortion])


def test_a_comment_may_come_before_opencvs_directive(tmp_path):
    assert load(tmp_path, "# Caméra\n%YAML:1.0\n---\n" + ROS) == load(tmp_path, ROS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_the_same(tmp_path, encoding):
    assert load(tmp_path, ROS.replace("\n", "\r\n").encode(encoding)) == load(tmp_path, ROS)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("image_width: 640", "", "it has no 'image_width'"),
        ("500, 0, 320, 0, 501, 240, 0, 0, 1", "0, 0, 0, 0, 0, 0, 0, 0, 0", "not all 0"),
        ("500,", ".nan,", "focal"),
        ("plumb_bob", "bent", "distortion_model"),
        ("-0.2, 0.05, ", "", "distortion coefficients"),
        (ROS, "hello", "no `key: value` lines"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, ROS.replace(old, new))


@given(st.integers(0, len(ROS)), st.integers(0, 12), st.text("[]{}:,-.0e \n!%&*x", max_size=6))
def test_a_mangled_file_is_read_or_refused(tmp_path_factory, start, length, junk):
    try:
        lens = load(tmp_path_factory.getbasetemp(), ROS[:start] + junk + ROS[start + length :])
    except UserError as error:
        assert "lens.yaml" in str(error)
    else:
        assert min(lens.focal) > 0 and np.isfinite([*lens.centre, *lens.distortion]).all()


@pytest.mark.parametrize("text", [ROS, ROS.replace("plumb_bob", "equidistant").replace("0, 0, 0]", "0, 0]")])
def test_a_pixel_leads_back_to_its_point(tmp_path, text):
    viewpoint = Viewpoint.looking_at(load(tmp_path, text), np.array([0.5, 0.05, 0.3]), np.array([0.2, 0, 0]), 0.1)
    points = np.random.default_rng(0).uniform([0.15, -0.1, 0], [0.25, 0.1, 0], (20, 3))
    assert viewpoint.on_plane(viewpoint.pixels(points), 2, 0) == pytest.approx(points, abs=1e-4)
