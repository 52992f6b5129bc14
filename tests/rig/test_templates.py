"""The tray's templates against the twin's own tray, and against what a printer or a pair of scissors needs."""

import collections
import dataclasses
import math
import re
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from sparse_robot.cli.tray import tray
from sparse_robot.errors import UserError
from sparse_robot.resources import resource_path
from sparse_robot.rig.templates import card, folder, pages, solids
from sparse_robot.sim.bodies import build_tray
from sparse_robot.sim.bullet import Bullet
from sparse_robot.tasks.push import Push
from sparse_robot.tasks.relocate import Relocate

OTHER = dataclasses.replace(Relocate.scene, centre_x_m=0.23, half_width_m=0.13, near_wall_height_m=0.075)
every_scene = pytest.mark.parametrize("scene", [Relocate.scene, Push.scene, OTHER], ids=["relocate", "push", "other"])


@pytest.fixture
def twin_height(scene):
    """Casts a ray down on the twin's boxes, exactly: PyBullet's own rays stop up to a millimetre short."""
    bullet = Bullet(gui=False)
    build_tray(bullet, scene)
    bodies = range(bullet.getNumBodies())
    halves = np.array([bullet.getCollisionShapeData(body, -1)[0][3] for body in bodies]) * 500
    centres, turns = zip(*map(bullet.getBasePositionAndOrientation, bodies), strict=True)
    axes = np.array([bullet.getMatrixFromQuaternion(turn) for turn in turns]).reshape(-1, 3, 3)
    bullet.disconnect()

    def height(x, y):
        start = np.einsum("bi,bij->bj", [x, y, 0] - np.array(centres) * 1000, axes)
        low, high = np.sort([(side * halves - start) / (axes[:, 2] + 1e-12) for side in (-1, 1)], axis=0)
        return high.min(1)[low.max(1) < high.min(1)].max()

    return height


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(folder, "pdf", lambda scene, title: title.encode())  # drawing is slow
    app = typer.Typer()
    app.command()(tray)
    return lambda *words: CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)


def read_stl(data):
    records = np.frombuffer(data, [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")], offset=84)
    assert len(records) == int.from_bytes(data[80:84], "little")
    return records["normal"], records["corners"].astype(float)


def lines(piece, kind):
    return [points for drawn, points in piece.lines if drawn == kind]


@every_scene
def test_the_printed_parts_have_the_twins_surface(scene, twin_height):
    parts = solids.parts(scene)
    triangles = np.concatenate([mesh for name, mesh in parts.items() if name.startswith(("row", "ridge"))])
    plans = np.concatenate([triangles[..., :2], np.ones((len(triangles), 3, 1))], axis=2)
    upward = np.linalg.det(plans) > 1e-6
    inverses, heights = np.linalg.inv(plans[upward]), triangles[upward, :, 2]
    near, far, side = np.array(scene.rim) * 1000
    points = np.random.default_rng(0).uniform([near, -side], [far, side], (600, 2))
    points[:100, 1] *= 1.5 / side  # along the ridge
    for x, y in points:
        weights = np.array([x, y, 1]) @ inverses
        top = (weights * heights).sum(1)[(weights >= 0).all(1)].max()
        assert top == pytest.approx(twin_height(x, y), abs=0.01), (x, y)


@every_scene
def test_every_part_is_watertight_fits_the_bed_and_needs_no_support(scene):
    for name, mesh in solids.parts(scene).items():
        normals, corners = read_stl(solids.stl(name, mesh))
        edges = collections.Counter((tuple(t[i - 1]), tuple(t[i])) for t in corners for i in range(3))
        assert all(count == 1 and edges[edge[::-1]] == 1 for edge, count in edges.items()), name
        assert np.linalg.det(corners).sum() > 0, f"{name} is inside out"
        assert corners.min() == 0 and corners.max() < 180, name
        assert not corners[normals[:, 2] < -1e-3, :, 2].any(), f"{name} overhangs"


@pytest.mark.parametrize(("scene", "volume"), [(Relocate.scene, 25**3), (Push.scene, math.pi * 20**2 * 24)])
def test_the_object_has_its_volume(scene, volume):
    assert np.linalg.det(solids.parts(scene)[scene.object_shape]).sum() / 6 == pytest.approx(volume, rel=0.002)


@every_scene
def test_spacer_and_tongue_reach_the_base_of_the_urdf(scene):
    base = ElementTree.parse(resource_path("sim_assets/so101.urdf")).find("link[@name='base_link']/collision")
    centre = np.array(base.find("origin").get("xyz").split(), float) * 1000
    half = np.array(base.find("geometry/box").get("size").split(), float) * 500
    front, underside, parts = centre[0] + half[0], centre[2] - half[2], solids.parts(scene)
    assert parts["spacer"].min((0, 1))[[0, 2]] == pytest.approx([front, underside])
    assert parts["spacer"][..., 0].max() == pytest.approx(parts["row1-column2"][..., 0].min(), abs=0.01)
    assert parts["row1-column2"][..., 2].min() == pytest.approx(underside)
    board = card.board(scene)
    assert board.bounds()[0][0] == pytest.approx(front)
    assert lines(board, "guide")[0][:4].mean(0) == pytest.approx([scene.centre_x_m * 1000, 0], abs=0.01)


@every_scene
def test_the_folded_walls_meet_and_lie_on_the_twins(scene, twin_height):
    centre, half = np.array([scene.centre_x_m, 0]) * 1000, np.array([scene.half_depth_m, scene.half_width_m]) * 1000

    def fold(ends):
        axis = np.argmax(np.abs(ends.mean(0) - centre) - half)
        side = np.sign(ends.mean(0) - centre)[axis]
        slant, folded = side * (ends[:, axis] - centre[axis]) - half[axis], ends.copy()
        folded[:, axis] = centre[axis] + side * (half[axis] + slant * math.cos(scene.wall_slope_rad))
        return np.c_[folded, slant * math.sin(scene.wall_slope_rad)]

    edges = [fold(ends) for ends in lines(card.net(scene), "cut")]
    valleys = [edge[np.argsort(edge[:, 2])] for edge in edges if edge[:, 2].min() < 0.01]
    assert len(valleys) == 8
    for valley in valleys:
        assert sum(np.allclose(valley, other, atol=0.01) for other in valleys) == 2
        x, y, z = valley.mean(0)
        assert z == pytest.approx(twin_height(x, y), abs=0.01)


@every_scene
def test_props_and_ridge_have_the_twins_heights(scene, twin_height):
    pieces = {piece.labels[-1][1].split(":")[0]: piece for piece in card.small_pieces(scene)}
    board = card.board(scene)
    places = [(ends, text) for ends, (_, text) in zip(lines(board, "guide"), board.labels, strict=True)]
    for (tip, heel), name in (place for place in places if "prop" in place[1] and place[0][0, 1]):
        run, height = lines(pieces[name], "cut")[-1][-1]
        assert run == pytest.approx(math.dist(tip, heel))
        assert 0.9 * height == pytest.approx(twin_height(*(tip + 0.9 * (heel - tip))), abs=0.01)
    assert ("ridge" in pieces) == bool(scene.ridge_height_m)
    if scene.ridge_height_m:
        outline = lines(pieces["ridge"], "cut")[0][:-1]
        under, top = outline[: len(outline) // 2], outline[len(outline) // 2 :]
        for edge, y in ((under, 5), (top, 0)):
            for z, x in (edge[1:] + edge[:-1]) / 2:
                assert z == pytest.approx(twin_height(x, y), abs=0.01)


def test_the_floors_dots_are_numbered_in_order():
    floor, marks = card.floor(Relocate.scene), np.array(Relocate.scene.marks()) * 1000
    nearest = {text: np.linalg.norm(marks - at, axis=1).argmin() for at, text in floor.labels if text.isdigit()}
    assert nearest == {str(i + 1): i for i in range(len(marks))}
    assert np.concatenate(lines(floor, "dot")) == pytest.approx(marks)


def test_the_pdf_is_true_to_scale_and_fits_both_papers():
    data, mm = pages.pdf(Relocate.scene, "Tray"), 25.4 / 72
    sizes = np.array(re.findall(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", data), float) * mm
    assert len(sizes) > 1 and (sizes <= [210.01, 279.41]).all()
    first_page = zlib.decompress(re.search(rb"stream\n(.*?)endstream", data, re.DOTALL)[1]).decode()
    paths = re.findall(r"(?:\S+ \S+ [ml]\n)+", first_page)
    points = [np.array(re.findall(r"(\S+) (\S+) [ml]", path), float) * mm for path in paths]
    spans = {tuple(np.ptp(path, axis=0).round(2)) for path in points}
    assert {(90, 200), (100, 0)} <= spans  # the floor, and the ruler


def test_the_command_replaces_a_changed_file_only_when_told(run, tmp_path):
    out = tmp_path / "new" / "tray"
    assert "relocate.pdf" in run("--out", out).output
    run("--out", out)
    run("push", "--out", out)
    assert (out / "push-puck.stl").exists()
    (out / "relocate.pdf").unlink()
    (cube := out / "relocate-cube.stl").write_text("mine")
    with pytest.raises(UserError, match="relocate-cube.stl exists.*--overwrite"):
        run("--out", out)
    assert cube.read_text() == "mine" and not (out / "relocate.pdf").exists()
    run("--out", out, "--overwrite")
    assert len(read_stl(cube.read_bytes())[0]) == 12


def test_refusals(run, tmp_path):
    with pytest.raises(UserError, match="tabletop has no arm, tray"):
        run("tabletop", "--out", tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="Cannot write to .*file"):
        run("--out", tmp_path / "file" / "tray")
    with pytest.raises(UserError, match="base reaches"):
        folder.write_templates(dataclasses.replace(Push.scene, centre_x_m=0.15), "close", tmp_path)
