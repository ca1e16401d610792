"""The frames a second that the laboratory shows at 800 × 450, in JupyterLab under Chromium."""

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Locator, Page, expect

from scripts.browser import Server, jupyterlab, notebook, run_cell

WARM_UP = 4  # s, in which it compiles shaders and settles on a size
# Lists the width of each picture that the page loads. Meanwhile it repeats `key`, as a keyboard would.
WATCH = """([screen, seconds, key]) => new Promise((done) => {
  const picture = screen.querySelector("img"), widths = [], note = () => widths.push(picture.naturalWidth);
  const keys = key && setInterval(() => screen.dispatchEvent(new KeyboardEvent("keydown", { key })), 33);
  picture.addEventListener("load", note);
  setTimeout(() => {
    clearInterval(keys);
    picture.removeEventListener("load", note);
    done(widths);
  }, 1000 * seconds);
})"""


def play(page: Page, lab: Locator) -> None:
    lab.locator(".screen").press(" ")


def follow(page: Page, lab: Locator) -> None:
    for key in (" ", "n", *["ArrowDown"] * 6):
        lab.locator(".screen").press(key)


def fly_in_circles(page: Page, lab: Locator) -> None:
    lab.get_by_role("button", name="Be a bee").click()
    expect(lab.locator(".cockpit")).to_be_visible()
    page.keyboard.down("ArrowUp")
    page.keyboard.down("ArrowLeft")


CASES: dict[str, tuple[str, Callable[[Page, Locator], None], str | None]] = {
    "forest, playing": ("forest", play, None),
    "forest, playing and orbiting": ("forest", play, "ArrowLeft"),
    "forest, following a rabbit": ("forest", follow, None),
    "island, playing and orbiting": ("island", play, "ArrowLeft"),
    "meadow, as a bee": ("meadow", fly_in_circles, None),
}


def cpu_seconds() -> float:
    """Of the server, the kernels and the browser together."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def measure(server: Server, name: str, seconds: float) -> dict[str, Any]:
    preset, begin, key = CASES[name]
    with notebook(server, [f"import ecosim\necosim.lab({preset!r})"]) as page:
        run_cell(page, 0)
        lab = page.locator(".ecosim-lab")
        expect(lab.locator("img")).to_have_js_property("naturalWidth", 800)
        begin(page, lab)
        screen = lab.locator(".screen").element_handle()
        page.evaluate(WATCH, [screen, WARM_UP, key])
        before = cpu_seconds()
        widths = page.evaluate(WATCH, [screen, seconds, key])
        cost = (cpu_seconds() - before) / len(widths)
    return {
        "name": name,
        "frames_a_second": round(len(widths) / seconds, 1),
        "width": statistics.median_low(widths),
        "cpu_milliseconds": round(1000 * cost),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="of each case")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, jupyterlab(Path(folder)) as server:
        rows = [measure(server, name, options.seconds) for name in CASES]
    line = "{name}: {frames_a_second} frames a second, {width} pixels wide, {cpu_milliseconds} ms of CPU each"
    print(json.dumps(rows) if options.json else "\n".join(line.format(**row) for row in rows))


if __name__ == "__main__":
    main()
