import os
import re
import subprocess
import sys

import examples
import pytest
from checkout import ROOT

import ecosim
from scripts import reference

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(scope="module")
def server():
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, examples.__file__], env=environment, **pipes) as process:
        yield process


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples.blocks(page)], ids=lambda page: page.name
)
def test_the_examples_run(page, server, tmp_path):
    print(page, tmp_path, sep="\t", file=server.stdin, flush=True)
    # A page that ran out of time has left its answer unread.
    answer = next(line for line in server.stdout if line.startswith(f"{page}\t"))
    assert answer == f"{page}\t0\n", (tmp_path / "output.log").read_text()


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text()) for page in PAGES}
    assert [
        (page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()
    ] == []
    assert set(PAGES[1:]) <= {ROOT / link for link in links[PAGES[0]]}


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_generated_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text() == reference.PAGES[name](), "run python -m scripts.reference"


def test_the_citation_is_of_this_version():
    assert f"version: {ecosim.__version__}" in (ROOT / "CITATION.cff").read_text().splitlines()
