"""The viewer and the laboratory in real JupyterLab, under headless Chromium.

Set ECOSIM_SCREENSHOT to keep a picture of the viewer.
"""

import os
import re

import pytest
from playwright.sync_api import expect

from scripts.browser import CHROMIUM, jupyterlab, notebook, run_cell

pytestmark = [
    pytest.mark.flaky(reruns=1),  # they can time out on a busy machine
    pytest.mark.skipif(CHROMIUM is None, reason="chromium is not installed"),
]
CELLS = [
    "import ecosim\nsim = ecosim.Simulation('forest', seed=1, threads=1)\nrun = sim.run(seconds=60)\nrun",
    "wolf = run.track(80).iloc[0]\nrun.view(camera=ecosim.Camera.orbit((wolf.x, wolf.y), distance=16))",
    "sim.view(width=640, height=360, speed=10)",
    "print('stepped to', sim.time)",
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("notebooks")) as server:
        yield server


@pytest.fixture
def page(server):
    with notebook(server, CELLS) as page:
        yield page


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


def test_the_viewer_works_in_jupyterlab(page):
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


def tab_to(page, control, key="Tab"):
    """With the keyboard alone. It fails if the control is not in the order of the Tab key."""
    for _ in range(60):
        if control.evaluate("control => control === document.activeElement"):
            return
        page.keyboard.press(key)
    pytest.fail(f"{key} does not reach {control}")


def press(page, lab, name, key="Tab"):
    tab_to(page, lab.get_by_role("button", name=name, exact=True), key)
    page.keyboard.press("Enter")


def open_lab(page):
    run_cell(page, 0)
    lab = page.locator(".ecosim-lab")
    expect(lab.locator("img")).to_have_js_property("naturalWidth", 320)
    tab_to(page, lab.get_by_label("Preset"))
    return lab


def digest_on_show(page):
    run_cell(page, 1)
    return page.locator(".jp-OutputArea-output", has_text="digest").inner_text().split()[1:]


def digest_of(program, steps):
    made = {}
    exec(program, made)
    made["sim"].step(int(steps))
    return made["sim"].digest()


def lab_cells(scenario):
    return [
        f"import ecosim\nlab = ecosim.lab({scenario}, width=320, height=180, threads=1)\nlab",
        "print('digest', lab.fork().steps, lab.fork().digest())",
    ]


def test_the_laboratory_works_with_the_keyboard(server):
    with notebook(server, lab_cells("'forest'")) as page:
        lab, keys = open_lab(page), page.keyboard
        counters, screen = lab.locator(".counters"), lab.locator(".screen")
        tab_to(page, lab.get_by_label("wolf count"))
        keys.type("x\n")
        expect(lab.locator(".tables .refusal")).to_contain_text("species.wolf.count")
        expect(lab.get_by_label("wolf count")).to_have_value("21")
        keys.press("Control+a")
        keys.type("40\n")
        expect(counters).to_contain_text("wolf40")
        expect(lab.locator(".refusal")).to_have_count(0)

        tab_to(page, lab.get_by_label("A click will"), "Shift+Tab")
        keys.type("add b")  # bushes
        keys.press("End")  # bear
        tab_to(page, screen, "Shift+Tab")
        keys.press("Enter")
        expect(counters).to_contain_text("bear5")
        keys.press("n")
        expect(lab.locator(".details")).to_contain_text("rabbit 0")
        keys.press("Delete")
        expect(counters).to_contain_text("rabbit68")
        keys.press(".")
        expect(lab.locator(".clock")).to_have_text("0.1 s")

        tab_to(page, lab.get_by_label("Speed", exact=True))
        keys.press("End")
        tab_to(page, lab.get_by_label("Kind of event"))
        keys.type("kills")
        press(page, lab, "Start", "Shift+Tab")
        events = lab.get_by_label("Events", exact=True)
        expect(events).to_contain_text("kills")
        expect(counters).to_contain_text(re.compile(r"frames a second\d"))
        press(page, lab, "Pause")
        expect(lab.get_by_role("button", name="Start", exact=True)).to_be_visible()
        press(page, lab, "Keep run")
        expect(lab.locator(".plot path.kept")).to_have_count(4 + 3)  # the species, and the kinds of food
        tab_to(page, events)
        keys.press("Home")
        victim = events.locator("option").first.inner_text().split(" kills ")[1]
        keys.press("Enter")
        expect(lab.locator(".details")).to_contain_text(victim)

        press(page, lab, "Copy as Python", "Shift+Tab")
        text = lab.get_by_label("The set-up as text")
        expect(text).to_have_value(re.compile("'species.wolf.count': 40"))
        program, (steps, digest) = text.input_value(), digest_on_show(page)
        assert digest_of(program, steps) == digest

        lab.get_by_label("Preset").select_option("island")
        expect(lab).to_contain_text("Restart to run it")
        lab.get_by_role("button", name="Restart").click()
        expect(counters).to_contain_text("wolf20")
        lab.get_by_label("A click will").select_option("add wolf")
        lab.locator("img").click()
        expect(counters).to_contain_text("wolf21")
        expect(lab.locator(".error")).to_have_text("")

        lab.get_by_role("button", name="Start", exact=True).click()
        expect(counters).to_contain_text(re.compile(r"frames a second\d"))
        page.locator(".jp-Cell .cm-content").first.fill("lab")
        run_cell(page, 0)  # which shows it anew, with no page left to play it
        expect(lab.get_by_role("button", name="Start", exact=True)).to_be_visible()


def test_a_bee_brings_a_load_home_with_the_keyboard(server):
    """A slow page flies farther before a key takes effect, so the flowers are everywhere."""
    garden = {
        "base": "meadow",
        "world.water": 0,
        "bees": {"nectar_load": 5, "risk": 0, "scouting": 0},
        "hives.colony.bees": 5,
        "plants": {"white_clover.count": 0, "oilseed_rape.count": 0},
        "plants.dandelion": {"count": 10_000, "area": [100, 130, 200, 230]},
    }
    with notebook(server, lab_cells(garden)) as page:
        lab, keys = open_lab(page), page.keyboard
        advice = lab.locator(".advice")
        press(page, lab, "Be a bee")
        expect(advice).to_contain_text("You are in the hive")
        keys.down("ArrowDown")
        expect(lab.locator(".facts")).to_contain_text(re.compile(r"([4-9]|\d\d) m from home"))
        keys.up("ArrowDown")
        expect(lab.locator(".you")).to_be_visible()
        keys.press("v")
        keys.press("ArrowLeft")
        expect(advice).to_contain_text("Press Enter to land on this dandelion")
        expect(lab.locator(".ring")).to_be_visible()
        keys.press("Enter")
        expect(advice).to_contain_text("You are full of nectar")
        expect(lab.locator(".gauges")).to_contain_text("dusting30%")
        keys.press("h")
        expect(lab.locator(".trip")).to_contain_text("You bring home 31 J of sugar")  # 5 µl at 1.07 mol/l
        keys.press("Escape")
        expect(lab.locator(".cockpit")).to_be_hidden()
        keys.press(" ")
        expect(lab.get_by_role("button", name="Start", exact=True)).to_be_visible()
        press(page, lab, "Copy as Python")
        text = lab.get_by_label("The set-up as text")
        expect(text).to_have_value(re.compile("'release': True"))
        program, (steps, digest) = text.input_value(), digest_on_show(page)
        assert digest_of(program, steps) == digest
