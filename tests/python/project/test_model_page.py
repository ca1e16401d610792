import pytest

from scripts import parameter_tables

A_ROW = {
    "model.md": "| `rules.drink_rate` | 10 | 1/s |",
    "bees.md": "| `nectar_load` | 50 | µl |",
    "wildlife.md": "| `movement.candidates` | 32 |",
}


@pytest.mark.parametrize("path", parameter_tables.PAGES, ids=lambda path: path.name)
def test_the_parameter_tables_are_current(path):
    page = path.read_text(encoding="utf-8")
    assert page == parameter_tables.current(path), "run python -m scripts.parameter_tables"
    assert A_ROW[path.name] in page
