import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from render.stage import PLAIN, animals, world

import ecosim
from ecosim._base.errors import RenderError, StateError
from ecosim.render import Camera, Renderer, devices

PRELUDE = """
import os, sys, threading, ecosim
sim = ecosim.Simulation(ecosim.scenario("testing-ground"), seed=1)
def draw(renderer=None):
    return (renderer or ecosim.Renderer(32, 32)).render(sim, style="fast")
"""


def python(script, **environment):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + script],
        env={**os.environ, **environment},
        cwd=Path(ecosim.__file__).parents[1],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout


def test_a_device_is_chosen_by_index_or_environment_and_named(monkeypatch):
    names = devices()
    index = next(index for index, name in enumerate(names) if "unusable" not in name)
    with Renderer(8, 8, device=index) as renderer:
        assert renderer.device == names[index]
    monkeypatch.setenv("ECOSIM_EGL_DEVICE", str(len(names)))
    with pytest.raises(RenderError, match=f"no EGL device {len(names)}: this machine has {len(names)}"):
        Renderer(8, 8)
    monkeypatch.setenv("ECOSIM_EGL_DEVICE", "gpu")
    with pytest.raises(ecosim.ScenarioError, match="ECOSIM_EGL_DEVICE"):
        Renderer(8, 8)


def test_two_renderers_draw_at_once_from_several_threads(renderer):
    source = world(animals())
    cameras = [Camera.follow(0, azimuth=30 * turn) for turn in range(8)]
    expected = [renderer.render(source, camera=camera, style=PLAIN) for camera in cameras]
    with ThreadPoolExecutor(4) as pool:
        pair = [renderer, pool.submit(Renderer, 320, 240).result()]
        drawn = list(pool.map(lambda i: pair[i % 2].render(source, camera=cameras[i], style=PLAIN), range(8)))
        pool.submit(pair[1].close).result()
    assert np.array_equal(drawn, expected)
    assert np.array_equal(renderer.render(source, camera=cameras[0], style=PLAIN), expected[0])


def test_misuse_is_named():
    with pytest.raises(ecosim.ScenarioError, match="width must be from 1 to 16384"):
        Renderer(0, 10)
    with Renderer(8, 8) as renderer:
        with pytest.raises(StateError, match="render one first"):
            renderer.pick(1, 1)
        with pytest.raises(ecosim.ScenarioError, match="but not a str"):
            renderer.render("run.h5")
    renderer.close()
    with pytest.raises(StateError, match="closed"):
        renderer.render(world())


def test_exit_is_clean_with_renderers_open_and_one_still_drawing():
    script = """
kept, busy, started = ecosim.Renderer(32, 32), ecosim.Renderer(600, 600), threading.Event()
draw(kept)
def keep_drawing():
    try:
        for turn in range(10**6):
            busy.render(sim, camera=ecosim.Camera.orbit(azimuth=turn), style="fast")
            started.set()
    except ecosim.Error:
        pass
threading.Thread(target=keep_drawing, daemon=True).start()
print(started.wait(100))
"""
    assert python(script) == "True\n"


def test_a_forked_child_renders_or_says_why_not_and_never_hangs():
    script = """
def in_child(work):
    if os.fork() == 0:
        try:
            print(work().shape, flush=True)
        except ecosim.Error as error:
            print("spawn" in str(error), flush=True)
        sys.exit()
    assert os.wait()[1] == 0
in_child(draw)
kept = ecosim.Renderer(32, 32)
draw(kept)
in_child(draw)
in_child(lambda: draw(kept))
print(draw(kept).shape)
"""
    assert python(script).splitlines() == ["(32, 32, 3)", "True", "True", "(32, 32, 3)"]


def test_a_renderer_survives_another_library_terminating_its_display():
    script = """
from ctypes import CDLL, CFUNCTYPE, byref, c_int, c_void_p
kept, egl = ecosim.Renderer(32, 32), CDLL("libEGL.so.1")
egl.eglGetProcAddress.restype = egl.eglGetPlatformDisplay.restype = c_void_p
query = CFUNCTYPE(c_int, c_int, c_void_p, c_void_p)(egl.eglGetProcAddress(b"eglQueryDevicesEXT"))
found, PLATFORM_DEVICE = (c_void_p * 64)(), 0x313F
assert query(64, found, byref(c_int()))
device = c_void_p(found[int(kept.device.split(":")[0])])
display = c_void_p(egl.eglGetPlatformDisplay(PLATFORM_DEVICE, device, None))
assert egl.eglInitialize(display, None, None) and egl.eglTerminate(display)
try:
    print(draw(kept).shape)
except ecosim.Error as error:  # drivers other than Mesa share the display
    print(draw().shape if "open a new renderer" in str(error) and "llvmpipe" not in kept.device else error)
"""
    assert python(script) == "(32, 32, 3)\n"


@pytest.mark.parametrize(
    "environment",
    [{"ECOSIM_EGL_LIBRARY": "libEGL-absent.so"}, {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}],
    ids=["no library", "no driver"],
)
def test_without_egl_simulation_and_rays_work_and_rendering_says_what_to_install(environment):
    script = """
from ecosim.rays import raycast
sim.step(5)
print(raycast(sim, (25, 25, 99), (0, 0, -1), mask=()).table[0], "libEGL" in open("/proc/self/maps").read())
try:
    draw()
except ecosim.Error as error:
    print(error)
"""
    simulated, message = python(script, **environment).splitlines()
    assert simulated == "terrain False"
    assert "apt-get install libegl1" in message
