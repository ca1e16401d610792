"""Takes the picture in docs/laboratory.md: `python -m scripts.laboratory_picture`."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from scripts.browser import jupyterlab, notebook, run_cell

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "laboratory.jpg"
CELL = """import ecosim
lab = ecosim.lab("forest", style="default")
lab.step(4000)
lab.keep()
lab.set({"species.wolf.count": 8})
lab.restart()
lab.step(3000)
lab"""


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyterlab(Path(folder)) as server,
        notebook(server, [CELL]) as page,
    ):
        run_cell(page, 0)
        lab = page.locator(".ecosim-lab")
        expect(lab.locator("img")).to_have_js_property("naturalWidth", 800)
        picture = Image.open(io.BytesIO(lab.screenshot())).convert("RGB")
    picture.crop((0, 0, min(picture.width, 1120), picture.height)).save(PICTURE, quality=85, subsampling=0)


if __name__ == "__main__":
    main()
