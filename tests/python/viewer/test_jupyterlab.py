"""The viewer in real JupyterLab, under headless Chromium. Set ECOSIM_SCREENSHOT to keep a picture."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

import ecosim

CHROMIUM = shutil.which("chromium")
PATIENCE = 120  # s; a limit for a hang, not a measure of speed
CELLS = [
    "import ecosim\nsim = ecosim.Simulation('forest', seed=1, threads=1)\nrun = sim.run(seconds=60)\nrun",
    "wolf = run.track(80).iloc[0]\nrun.view(camera=ecosim.Camera.orbit((wolf.x, wolf.y), distance=16))",
    "sim.view(width=640, height=360, speed=10)",
    "print('stepped to', sim.time)",
]


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook in a JupyterLab of its own, which listens on this machine only."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "viewer.ipynb")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(folders, str(tmp_path / ".jupyter"))
    environment["PYTHONPATH"] = str(Path(ecosim.__file__).parents[1])
    options = [
        "--ip=127.0.0.1",
        "--port=0",
        "--no-browser",
        "--allow-root",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=environment)
    try:
        deadline, note = time.monotonic() + PATIENCE, tmp_path / ".jupyter" / f"jpserver-{server.pid}.json"
        while not (note.exists() and note.read_text().rstrip().endswith("}")):
            assert server.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.1)
        started = json.loads(note.read_text())
        yield f"http://127.0.0.1:{started['port']}/lab/tree/viewer.ipynb?token={started['token']}"
    finally:
        server.terminate()
        server.wait(PATIENCE)


@pytest.fixture
def page(lab):
    with sync_playwright() as playwright:
        arguments = [
            "--no-proxy-server",
            "--disable-gpu",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
        page = browser.new_page(viewport={"width": 1500, "height": 1800})
        page.set_default_timeout(1000 * PATIENCE)
        expect.set_options(timeout=1000 * PATIENCE)
        page.goto(lab)
        yield page
        browser.close()


def run_cell(page, index):
    page.locator(".jp-Cell .cm-content").nth(index).click()
    page.keyboard.press("Control+Enter")


def redraws(viewer, action):
    picture = viewer.locator("img")
    before = picture.get_attribute("src")
    action()
    expect(picture).not_to_have_attribute("src", before)


def drag(page, viewer, right, down):
    viewer.locator("img").hover()
    box = viewer.locator("img").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + down)
    page.mouse.up()


def play_a_little(viewer):
    viewer.get_by_role("button", name="Play").click()
    expect(viewer.locator(".clock")).not_to_have_text(viewer.locator(".clock").inner_text())


@pytest.mark.flaky(reruns=1)  # it can time out on a busy machine
@pytest.mark.skipif(CHROMIUM is None, reason="chromium is not installed")
def test_the_viewer_works_in_jupyterlab(page):
    expect(page.get_by_role("button", name=re.compile(r"\| Idle"))).to_be_visible()  # the kernel is there
    for index, output in enumerate([".ecosim-card", ".ecosim-viewer img", ".ecosim-viewer img"]):
        run_cell(page, index)
        expect(page.locator(".jp-Cell").nth(index).locator(output)).to_be_visible()
    stored, live = (page.locator(".ecosim-viewer").nth(index) for index in range(2))
    expect(live.locator("img")).to_have_js_property("naturalWidth", 640)
    expect(stored.locator(".counters")).to_contain_text("rabbit69")

    stored.locator("img").click()
    expect(stored.locator(".details")).to_contain_text(re.compile(r"wolf 80.*stateIdle.*speed\d m/s"))
    stored.get_by_label("follow").check()
    redraws(stored, lambda: drag(page, stored, 80, -30))
    redraws(stored, lambda: page.mouse.wheel(0, -150))
    redraws(stored, stored.get_by_label("shadows").check)
    stored.get_by_label("Time").fill("40")
    expect(stored.locator(".clock")).to_have_text("40.0 s")
    expect(stored.locator(".details")).to_contain_text("age40 s")
    play_a_little(stored)
    stored.get_by_role("button", name="Pause").click()
    expect(stored.get_by_role("button", name="Play")).to_be_visible()

    play_a_little(live)
    run_cell(page, 3)  # which pauses it
    expect(live.get_by_role("button", name="Play")).to_be_visible()
    stepped = float(page.locator(".jp-OutputArea-output", has_text="stepped to").inner_text().split()[-1])
    assert stepped > 60
    expect(live.locator(".clock")).to_have_text(f"{stepped:.1f} s")
    assert page.locator(".ecosim-viewer .error").all_inner_texts() == ["", ""]
    if path := os.environ.get("ECOSIM_SCREENSHOT"):
        page.screenshot(path=path)
