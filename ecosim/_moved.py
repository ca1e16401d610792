"""The paths that modules had in a release. Pickles name them, so they can still be imported."""

import importlib
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Each module that held a public name, or a class that a pickle of a public object names. "" is `ecosim`.
MODULES = {
    "analysis.exporting": "analysis.exports",
    "checkpoints": "storage.checkpoints",
    "checkpoints.state": "engine.state",
    "errors": "_base.errors",
    "hooks": "simulation.hooks",
    "live_table": "engine.live_table",
    "opening": "",
    "plots.choosing": "plots.species",
    "runs.disk": "storage.disk",
    "runs.history": "runs.recording",
    "runs.record": "storage.record",
    "runs.recovering": "storage.recovery",
    "runs.store": "storage.store",
    "scenarios.loading": "scenarios.loader",
    "sweeps.sweeping": "sweeps.launch",
    "thesis.replicating": "thesis.replication",
    "version": "_base.version",
}
_RENAMED = {("runs.history", "History"): "Recording"}


class _Forwarder(MetaPathFinder, Loader):
    """Makes, for an old path, an empty module that looks its names up in the new one."""

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, old = fullname.partition(".")
        return ModuleSpec(fullname, self, is_package=True) if package == "ecosim" and old in MODULES else None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix("ecosim.")
        new = importlib.import_module(f"ecosim.{MODULES[old]}".rstrip("."))

        def forward(name: str) -> Any:
            if name.startswith("__") and name != "__version__":
                raise AttributeError(name)  # such as __file__, which is not the new module's
            return getattr(new, _RENAMED.get((old, name), name))

        public = [name for name in dir(new) if not name.startswith("_")]
        vars(module).update(__getattr__=forward, __all__=public)


def forward_old_paths() -> None:
    """Comes last among the finders, so it sees only what no file provides."""
    sys.meta_path.append(_Forwarder())
