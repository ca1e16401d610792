"""Transparent backgrounds, and the formats of picture files."""

import numpy as np
import pytest
from PIL import Image
from render.stage import PLAIN, animals, at, hills, land, world

import ecosim
from ecosim.cli.render import render
from ecosim.render import Style, save_picture

HERD = world(animals(x=[0.2, 30.0, 63.8], y=[63.8, 30.0, 63.0]), land(hills(64, 64)), time=1.0)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "run.h5"
    return ecosim.Simulation("testing-ground", seed=1).run(seconds=1, out=path)


@pytest.mark.parametrize(
    "smoothing", [{"antialias": "none", "supersample": 2}, {"antialias": "fxaa"}, {"antialias": "smaa"}]
)
def test_a_transparent_picture_has_no_fringe_on_any_background(renderer, smoothing):
    style = Style(haze=0, shadows=False, textures=False, trails=1, dot_size=20, far="dots", **smoothing)
    past = [at(world(animals(x=[-9.0, 20.0, 73.0], y=70.0)), 0.0)]
    clear = renderer.render(HERD, style=style.replace(background="transparent"), history=past)
    alpha = clear[..., 3:] / 255
    assert (alpha[0, -1], alpha[150, 160]) == (0, 1)
    edge = (alpha[60:200, :, 0] > 0) & (alpha[60:200, :, 0] < 1)
    assert edge.sum() > 200
    for level in (0, 255):
        solid = renderer.render(HERD, style=style.replace(background="#" + f"{level:02x}" * 3), history=past)
        gaps = np.abs(alpha * clear[..., :3] + (1 - alpha) * level - solid)
        assert gaps.mean() < 0.3
        assert gaps[60:200][edge].mean() < (1 if "supersample" in smoothing else 8)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.png", "PNG"), ("a.TIF", "TIFF"), ("a.tiff", "TIFF"), ("a.jpg", "JPEG")]
)
def test_the_suffix_picks_the_format(renderer, tmp_path, name, kind):
    picture = renderer.render(HERD, style=PLAIN.replace(background=None if kind == "JPEG" else "transparent"))
    with Image.open(save_picture(picture, tmp_path / name, dpi=300)) as saved:
        assert (saved.format, saved.info["dpi"]) == (kind, pytest.approx((300, 300), abs=0.01))
        assert np.abs(np.asarray(saved, int) - picture).mean() <= (kind == "JPEG")


@pytest.mark.parametrize("name", ["plain", "wolves_0.5", "a.png.tmp", "a.h5"])
def test_a_name_that_tells_no_picture_format_gets_png(tmp_path, name):
    with Image.open(save_picture(np.zeros((4, 4, 3), np.uint8), tmp_path / name)) as saved:
        assert saved.format == "PNG"


def test_the_command_fills_a_folder_that_is_named_like_a_picture(run, tmp_path):
    (folder := tmp_path / "frames.jpg").mkdir()
    render(run.path, folder, style="fast", fps=1, stop="1", width=16, height=16)
    assert len(list(folder.glob("frame_*.png"))) == 2


def test_what_a_file_cannot_hold_is_refused(run, tmp_path):
    with pytest.raises(ecosim.ScenarioError, match="JPEG cannot be transparent"):
        save_picture(np.zeros((4, 4, 4), np.uint8), tmp_path / "a.jpeg")
    with pytest.raises(ecosim.ScenarioError, match=r"not \.pdf"):
        save_picture(np.zeros((4, 4, 3), np.uint8), tmp_path / "a.pdf")
    with pytest.raises(ecosim.ScenarioError, match="must be bytes"):
        save_picture(np.zeros((4, 4, 3)), tmp_path / "a.png")
    with pytest.raises(ecosim.ScenarioError, match="cannot be transparent"):
        run.save_video(tmp_path / "a.mp4", style=Style(background="transparent"))
    with pytest.raises(ecosim.ScenarioError, match="--dpi is for"):
        render(run.path, tmp_path / "a.gif", dpi=300)
    assert not list(tmp_path.iterdir())


def test_the_command_writes_a_transparent_tiff(run, tmp_path):
    changes = ["background=transparent", "drape=elevation", "exaggeration=3"]
    render(run.path, tmp_path / "a.tif", style="fast", changes=changes, width=64, height=48, dpi=600)
    with Image.open(tmp_path / "a.tif") as saved:
        assert (saved.format, saved.mode, saved.info["dpi"]) == ("TIFF", "RGBA", (600, 600))
