import pytest

from ecosim.render import Renderer


@pytest.fixture(scope="session")
def renderer():
    """One for all tests, which spares compiling its shaders again."""
    with Renderer(320, 240) as shared:
        yield shared
