"""Name the encoding of a text file."""

from charset_normalizer import from_bytes

# The encodings that editors, spreadsheets and instruments save in. The list is short because
# the few letters in a file of numbers would fit dozens of encodings equally well. It leaves out
# ASCII, as a file with an ASCII start may go on in UTF-8. It has GB2312 for GBK, because a
# cp1252 degree sign and the letter after it are also a valid GBK character.
CANDIDATES = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "gb2312", "latin_1"]


def detect(sample: bytes) -> str | None:
    """The encoding, or None if the bytes are not text."""
    matches = from_bytes(sample, cp_isolation=CANDIDATES, threshold=1.0)
    # Bytes are hardly ever valid UTF-8 by chance, however odd the symbols look as prose.
    return min(
        (match.encoding for match in matches), key=lambda name: name != "utf_8", default=None
    )
