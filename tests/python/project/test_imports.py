"""What the contracts of `lint-imports` cannot see."""

import graphlib
import subprocess
import sys
import tomllib

import grimp
import pytest
from checkout import ROOT


def test_no_circle_of_modules_passes_through_a_packages_own_file():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    graph = grimp.build_graph("ecosim", cache_dir=None)
    for line in (line for contract in contracts for line in contract["ignored_imports"]):
        importer, imported = line.split(" -> ")
        graph.remove_import(importer=importer, imported=imported)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # it raises, and names the circle
    assert order.index("ecosim.simulation") < order.index("ecosim")


@pytest.mark.parametrize(
    ("code", "spared"),
    [
        (
            "import ecosim; ecosim.Simulation('forest').step()",
            {"matplotlib", "pandas", "h5py", "av", "ecosim.render"},
        ),
        ("import ecosim.sweeps.job, ecosim.simulation.runner", {"matplotlib", "pandas", "ecosim.render"}),
    ],
)
def test_heavy_libraries_load_only_when_they_are_used(code, spared):
    report = "; import sys; print(*sys.modules, open('/proc/self/maps').read())"
    loaded = subprocess.check_output([sys.executable, "-c", code + report], cwd=ROOT, text=True)
    assert spared.isdisjoint(loaded.split())
    assert "libEGL" not in loaded
