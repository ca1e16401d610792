import sys
from types import SimpleNamespace

import pytest

import ecosim


@pytest.mark.parametrize(("place", "stream"), [("log", None), ("terminal", "err"), ("notebook", "out")])
def test_a_run_shows_its_progress_in_a_terminal_or_a_notebook_only(monkeypatch, capsys, place, stream):
    shell = SimpleNamespace(kernel=object()) if place == "notebook" else None
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: place == "terminal")
    ecosim.Simulation("testing-ground", seed=1).run(seconds=20)
    written = capsys.readouterr()._asdict()
    assert [name for name, text in written.items() if "20/20 s" in text] == ([stream] if stream else [])
