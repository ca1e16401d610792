"""`make docs` runs the notebooks. These tests are of how they are stored."""

import json

from checkout import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def test_notebooks_are_stored_without_outputs():
    cells = [cell for path in NOTEBOOKS for cell in json.loads(path.read_bytes())["cells"]]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert code
    assert not any(cell["outputs"] or cell["execution_count"] for cell in code)
