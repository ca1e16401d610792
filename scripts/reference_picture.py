"""Redraws the picture that `ecosim doctor` compares with. Run it when the look changes, and look at it."""

from PIL import Image

from ecosim.cli import self_checks

if __name__ == "__main__":
    Image.fromarray(self_checks.picture()).reduce(self_checks.BLOCK).save(
        self_checks.REFERENCE, optimize=True
    )
