"""Runs the notebooks, and builds the manual as a site in build/site: `python -m scripts.manual`."""

import argparse
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from sphinx.cmd.build import build_main

from scripts.api_page import api_page

ROOT = Path(__file__).parents[1]
SMALL = "SECONDS, REPLICATES, POINTS, WIDTH, HEIGHT, FPS, YEARS = 160, 2, 6, 160, 90, 1, 2"
SMALL_FIT = "RUNS, PREDICTIONS, YEARS, BURN_IN, WORKERS = 22, 3, 4, 1, 0"
WIDGET = "application/vnd.jupyter.widget-view+json"
NO_WIDGET = {"text/markdown": "*In a running notebook, an interactive picture stands here.*"}


def executed(path: Path, *, small: bool) -> nbformat.NotebookNode:
    """A notebook with its outputs. It must draw something, and warn of nothing."""
    notebook = nbformat.read(path, 4)
    if small:
        (sizes,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
        sizes.source = SMALL_FIT if "calibration" in path.stem else SMALL
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONPATH": str(ROOT), "IPYTHONDIR": folder}
        environment.pop("MPLBACKEND", None)
        NotebookClient(notebook, timeout=3600, store_widget_state=False).execute(cwd=folder, env=environment)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    if warnings := [output.text for output in outputs if output.get("name") == "stderr"]:
        sys.exit(f"{path.name} warns:\n{''.join(warnings)}")
    if not any("image/png" in output.get("data", ()) for output in outputs):
        sys.exit(f"{path.name} draws nothing")
    return notebook


def for_reading(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Without what needs a kernel, and without progress bars, whose lines begin with a carriage return."""
    for cell in notebook.cells:
        for output in list(cell.get("outputs", ())):
            if WIDGET in output.get("data", ()):
                output.data = NO_WIDGET
            elif output.output_type == "stream":
                output.text = re.sub(r"(\r[^\r\n]*)+\n?", "", output.text)
                if not output.text.strip():
                    cell.outputs.remove(output)
    return notebook


def run_notebooks(folder: Path, *, small: bool) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for path in sorted(ROOT.glob("notebooks/*.ipynb")):
        print(f"running {path.name}", flush=True)
        nbformat.write(for_reading(executed(path, small=small)), folder / path.name)


def gather_pages(sources: Path) -> None:
    """The folders keep their names, so that a link is the same here and in the repository."""
    shutil.rmtree(sources / "docs", ignore_errors=True)
    shutil.copytree(ROOT / "docs", sources / "docs", ignore=shutil.ignore_patterns("site"))
    shutil.copytree(ROOT / "docs/site", sources, dirs_exist_ok=True)
    (sources / "docs/api.md").write_text(api_page(), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.manual", description=__doc__)
    parser.add_argument(
        "--notebooks",
        choices=("full", "small", "kept"),
        default="full",
        help="small is a quick test, in build/small; kept takes the last full ones, text and all",
    )
    notebooks = parser.parse_args().notebooks
    # The small results contradict the text, so they must never get into the manual that people read.
    build = ROOT / ("build/small" if notebooks == "small" else "build")
    sources, site = build / "manual", build / "site"
    if notebooks != "kept":
        run_notebooks(sources / "notebooks", small=notebooks == "small")
    elif not any(sources.glob("notebooks/*.ipynb")):
        sys.exit("No notebooks are kept yet. Build the manual once with the full ones.")
    gather_pages(sources)
    shutil.rmtree(site, ignore_errors=True)
    sys.exit(build_main(["--quiet", "--fail-on-warning", "--nitpicky", str(sources), str(site)]))


if __name__ == "__main__":
    main()
