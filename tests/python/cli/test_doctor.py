import re
import tempfile

import numpy as np
import pytest
from PIL import Image

import ecosim
from ecosim._base import machine
from ecosim._base._native import lib
from ecosim.cli import main, self_checks


@pytest.fixture
def doctor(capsys, monkeypatch, tmp_path):
    """Runs the command, and gives its status, its findings by name, and its errors."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def call():
        with pytest.raises(SystemExit) as stopped:
            main(["doctor"])
        out, errors = capsys.readouterr()
        return stopped.value.code, {line[:12].strip(): line[13:] for line in out.splitlines()}, errors

    return call


def test_a_sound_installation_passes(doctor):
    status, findings, errors = doctor()
    assert (status, errors) == (0, "")
    assert findings["results"] == f"right (digest {self_checks.DIGESTS[ecosim.model_version]})"
    assert findings["picture"] == "like the reference"
    assert re.search(r"thesis model version \d+, wildlife model version \d+", findings["ecosim"])


def test_the_pinned_simulation_uses_its_threads_and_most_rules():
    sim = self_checks.stepped(threads=self_checks.THREADS, vector=False)
    with sim._engine as handle:
        assert lib.es_sim_workers(handle) == self_checks.THREADS > 1
    assert min(*sim.totals().values(), sim.bee_steps) > 0


def test_one_wrong_bit_on_one_path_is_a_failure(doctor, monkeypatch):
    def stepped(*, threads, vector):
        sim = sound(threads=1, vector=vector)
        if threads > 1 and vector == machine.vector_path():
            with sim.animals.edit("x") as x:
                x[0] = np.nextafter(x[0], np.float32(0))
        return sim

    sound = self_checks.stepped
    monkeypatch.setattr(self_checks, "stepped", stepped)
    status, findings, errors = doctor()
    assert (status, "do not use its results" in errors) == (1, True)
    assert re.fullmatch(r"WRONG: not \w+, but \w+ with threads=2 on the \w+ path", findings["results"])


def test_so_is_one_in_the_wildlife_model_alone(doctor, monkeypatch):
    def stepped(**way):
        sim = sound(**way)
        with sim.animals.edit("reserve") as reserve:
            reserve[0] = np.nextafter(reserve[0], 0)
        return sim

    sound = self_checks.stepped_wildlife
    monkeypatch.setattr(self_checks, "stepped_wildlife", stepped)
    status, findings, errors = doctor()
    assert (status, "do not use its results" in errors) == (1, True)
    assert findings["results"].startswith(f"WRONG: for wildlife not {self_checks.WILDLIFE_DIGESTS[1]}, but")


def test_a_wrong_picture_is_reported_and_kept(doctor, monkeypatch, tmp_path):
    upside_down = self_checks.picture()[::-1]
    monkeypatch.setattr(self_checks, "picture", lambda: upside_down)
    status, findings, _ = doctor()
    (kept,) = tmp_path.glob("*.png")
    assert (status, findings["picture"][:5], str(kept) in findings["picture"]) == (0, "WRONG", True)
    with Image.open(kept) as image:
        np.testing.assert_array_equal(image, upside_down)


def test_a_machine_that_cannot_draw_still_passes(doctor, monkeypatch):
    monkeypatch.setenv("ECOSIM_EGL_DEVICE", "99")
    status, findings, _ = doctor()
    assert (status, findings["picture"][:9]) == (0, "not drawn")


@pytest.mark.parametrize("change", [{"antialias": "none"}, {"supersample": 2}, {"textures": False}])
def test_other_edges_and_textures_are_tolerated(change):
    assert self_checks.unlike_share(self_checks.picture(**change)) <= self_checks.MOST_UNLIKE_SHARE


@pytest.mark.parametrize(
    "fault", [{"shadows": False}, {"scenery": False}, {"magnify": 0.01}, {"background": "#000000"}]
)
def test_missing_shadows_trees_animals_or_sky_are_not(fault):
    assert self_checks.unlike_share(self_checks.picture(**fault)) > self_checks.MOST_UNLIKE_SHARE
