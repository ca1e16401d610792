"""Runs docs/tutorial.md and keeps its figure: `python -m scripts.tutorial_figure`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        examples = [sys.executable, ROOT / "tests/python/examples.py", ROOT / "docs/tutorial.md"]
        subprocess.run(examples, cwd=folder, check=True)
        Image.open(Path(folder, "cull.png")).convert("RGB").quantize(128).save(
            ROOT / "docs/images/tutorial.png"
        )
