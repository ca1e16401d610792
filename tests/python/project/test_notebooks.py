"""Each notebook runs from top to bottom, at reduced size."""

import os
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[3]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
SMALL = "SECONDS, REPLICATES, POINTS, WIDTH, HEIGHT, VIDEO_SECONDS, YEARS = 160, 2, 6, 160, 90, 0.4, 2"
SMALL_FIT = "RUNS, PREDICTIONS, YEARS, BURN_IN, WORKERS = 22, 3, 4, 1, 0"


def test_notebooks_are_stored_without_outputs():
    cells = [cell for path in NOTEBOOKS for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert cells
    assert not any(cell.outputs or cell.execution_count for cell in cells)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_draws(path, tmp_path):
    notebook = nbformat.read(path, 4)
    (sizes,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    sizes.source = SMALL_FIT if "calibration" in path.stem else SMALL
    environment = os.environ | {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(tmp_path / ".ipython")}
    environment.pop("MPLBACKEND", None)
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path, env=environment)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert any("image/png" in output.get("data", ()) for output in outputs)
