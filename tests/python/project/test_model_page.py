from scripts import parameter_tables


def test_the_parameter_tables_are_current():
    page = parameter_tables.PAGE.read_text(encoding="utf-8")
    assert page == parameter_tables.current(page), "run python -m scripts.parameter_tables"
    assert "| `rules.drink_rate` | 10 | 1/s |" in page
