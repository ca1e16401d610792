import pytest

from ecosim._base.text_files import UNICODE, UNICODE_OR_WINDOWS, text_of

SHORT = ["", "a", "ö", "räv,€\r\n", "5° “été”", "½ œ"]


@pytest.mark.parametrize("text", SHORT[1:])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_tells_the_encoding(text, encoding):
    assert text_of(f"\ufeff{text}".encode(encoding), UNICODE) == text


@pytest.mark.parametrize("text", SHORT)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_text_too_short_to_guess_from_is_read_exactly(text, encoding):
    assert text_of(text.encode(encoding), UNICODE_OR_WINDOWS) == text


@pytest.mark.parametrize(
    ("data", "encodings"),
    [
        ("räv".encode("cp1252"), UNICODE),
        (b"a\x81b", UNICODE_OR_WINDOWS),
        ("dt = 1".encode("utf-16-le"), UNICODE_OR_WINDOWS),
        ("dt = 1".encode("utf-16")[:-1], UNICODE_OR_WINDOWS),
        ("dt = 1".encode("utf-32"), UNICODE_OR_WINDOWS),
    ],
)
def test_any_other_encoding_is_refused(data, encodings):
    assert text_of(data, encodings) is None
