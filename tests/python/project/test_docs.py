import os
import re
import subprocess
import sys
from pathlib import Path

import examples
import pytest

from scripts import reference

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples.blocks(page)], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, examples.__file__, page],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text()) for page in PAGES}
    assert [
        (page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()
    ] == []
    assert set(PAGES[1:]) <= {ROOT / link for link in links[PAGES[0]]}


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_generated_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text() == reference.PAGES[name](), "run python -m scripts.reference"
