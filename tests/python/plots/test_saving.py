import numpy as np
import pytest
from output_tools import command
from PIL import Image

import ecosim
from ecosim.plots import save_figure
from ecosim.plots.axes import new_axes


@pytest.mark.parametrize(("name", "format"), [("a.tif", "TIFF"), ("a.TIFF", "TIFF"), ("a.jpg", "JPEG")])
def test_a_file_has_the_format_of_its_name_and_knows_its_size(tmp_path, name, format):
    save_figure(new_axes((2, 1)), tmp_path / name, dpi=150)
    with Image.open(tmp_path / name) as picture:
        assert (picture.format, picture.mode, picture.size) == (format, "RGB", (300, 150))
        assert picture.info["dpi"] == (150, 150)
        assert picture.getpixel((0, 0)) == (255, 255, 255)
    assert (tmp_path / name).stat().st_size < 300 * 150


def test_a_figure_may_have_more_pixels_than_pillow_trusts_in_a_file(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
        save_figure(new_axes((2, 1)), tmp_path / "a.tif", dpi=100)
    with Image.open(tmp_path / "a.tif") as picture:
        assert picture.size == (200, 100)


def test_a_pdf_embeds_truetype_fonts(tmp_path):
    save_figure(new_axes().figure, tmp_path / "a.pdf")
    assert b"/FontFile2" in (pdf := (tmp_path / "a.pdf").read_bytes())
    assert b"/Type3" not in pdf


def test_the_squares_of_a_map_are_one_image_with_its_land_cover(forest, tmp_path):
    save_figure(forest.plot.use(style={"hillshade": 0, "color_bar": False}), tmp_path / "a.svg", dpi=30)
    assert (tmp_path / "a.svg").read_text().count("<image") == 1


def test_the_command_saves_a_styled_map_at_a_size_with_a_clear_background(forest, tmp_path):
    options = "--kind map --width 127 --height 76.2 --dpi 100 --transparent --with style.fade=0"
    more = ["--with", "style.hillshade=0", "--with", 'style.cover_colors={grass = "#102030"}']
    assert command("plot", forest.path, "-o", tmp_path / "a.tif", *options.split(), *more) == 0
    with Image.open(tmp_path / "a.tif") as picture:
        pixels = np.asarray(picture)
    assert pixels.shape == (300, 500, 4)
    assert pixels[0, 0, 3] == 0
    assert (pixels == (16, 32, 48, 255)).all(axis=2).mean() > 0.15


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jpg", {"transparent": True}, "a JPEG cannot be transparent"),
        ("a.bmp", {}, "must end in one of"),
        ("a.png", {"dpi": 0}, "dpi"),
        ("kept.tif", {}, "exists"),
    ],
)
def test_what_cannot_be_saved_is_refused(tmp_path, name, options, message):
    (tmp_path / "kept.tif").write_text("mine")
    with pytest.raises((ecosim.ScenarioError, ecosim.FileError), match=message):
        save_figure(new_axes(), tmp_path / name, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
