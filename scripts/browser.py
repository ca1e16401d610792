"""A JupyterLab that listens on this machine only, and notebooks in it under headless Chromium."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import nbformat
from playwright.sync_api import Page, expect, sync_playwright

import ecosim

CHROMIUM = shutil.which("chromium")
TIME_LIMIT = 120  # s; a limit for a hang, not a measure of speed
_SERVER_OPTIONS = [
    "--ip=127.0.0.1",
    "--port=0",
    "--no-browser",
    "--allow-root",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
_BROWSER_OPTIONS = [
    "--no-proxy-server",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Server(NamedTuple):
    folder: Path
    port: int
    token: str


@contextmanager
def jupyterlab(folder: Path) -> Iterator[Server]:
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(homes, str(folder / ".jupyter"))
    environment["PYTHONPATH"] = str(Path(ecosim.__file__).parents[1])
    command, log = [sys.executable, "-m", "jupyterlab", *_SERVER_OPTIONS], folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    try:
        deadline, note = time.monotonic() + TIME_LIMIT, folder / ".jupyter" / f"jpserver-{server.pid}.json"
        while not (note.exists() and note.read_text().rstrip().endswith("}")):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
            time.sleep(0.1)
        started = json.loads(note.read_text())
        yield Server(folder, started["port"], started["token"])
    finally:
        server.terminate()
        server.wait(TIME_LIMIT)


@contextmanager
def notebook(server: Server, cells: Sequence[str]) -> Iterator[Page]:
    """A new one in a workspace of its own, with its kernel ready and no cell run."""
    name = uuid.uuid4().hex
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    document = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)], metadata=kernel)
    nbformat.write(document, server.folder / f"{name}.ipynb")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_BROWSER_OPTIONS)
        page = browser.new_page(viewport={"width": 1600, "height": 1800})
        page.set_default_timeout(1000 * TIME_LIMIT)
        expect.set_options(timeout=1000 * TIME_LIMIT)
        page.goto(
            f"http://127.0.0.1:{server.port}/lab/workspaces/{name}/tree/{name}.ipynb?token={server.token}"
        )
        expect(page.get_by_role("button", name=re.compile(r"\| Idle"))).to_be_visible()
        yield page
        browser.close()


def run_cell(page: Page, index: int) -> None:
    page.locator(".jp-Cell .cm-content").nth(index).click()
    page.keyboard.press("Control+Enter")
