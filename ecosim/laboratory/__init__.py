"""The laboratory: set up a scenario, run it, change it and watch it, in a notebook."""

import ecosim.viewer  # noqa: F401 (without the extra `notebook`, it says what to install)
from ecosim.laboratory.widget import Lab, lab

__all__ = ["Lab", "lab"]
