"""Name the encoding of a text file."""

from charset_normalizer import from_bytes

# ASCII is not listed: a file that starts so may go on in UTF-8.
# What editors, spreadsheets and instruments save. Among all the encodings there are, the few
# letters in a file of numbers would fit dozens equally well. GBK is named by its common
# subset, because the whole of it would also claim a cp1252 degree sign.
CANDIDATES = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "gb2312", "latin_1"]


def detect(sample: bytes) -> str | None:
    """The encoding, or None if the bytes are not text."""
    matches = from_bytes(sample, cp_isolation=CANDIDATES, threshold=1.0)
    # Bytes are hardly ever valid UTF-8 by chance, however odd the symbols look as prose.
    return min(
        (match.encoding for match in matches), key=lambda name: name != "utf_8", default=None
    )
