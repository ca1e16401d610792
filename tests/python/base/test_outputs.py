import pytest

import ecosim
from ecosim._base.outputs import Scratch, atomic_output, clear_scratch


def test_of_two_writers_the_first_ones_file_stays(tmp_path):
    with Scratch(tmp_path / "a") as first, Scratch(tmp_path / "a") as second:
        for scratch, text in ((first, "first"), (second, "second")):
            scratch.path.write_text(text)
            scratch.publish_if_first()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "first"}


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    with pytest.raises(ecosim.OutputExistsError), atomic_output(tmp_path / "a", overwrite=False):
        (tmp_path / "a").write_text("theirs")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "theirs"}


def test_only_a_files_own_scratch_is_cleared(tmp_path):
    own, other = Scratch(tmp_path / "a[1].h5").path, Scratch(tmp_path / "a1.h5").path
    own.touch()
    other.touch()
    clear_scratch(tmp_path / "a[1].h5")
    assert list(tmp_path.iterdir()) == [other]
