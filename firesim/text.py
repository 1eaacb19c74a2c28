"""Decodes users' text files, which may be UTF-8, UTF-16, UTF-32 or Windows-1252, marked or not."""

import io
from collections.abc import Generator

ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252"


def decoded(data: bytes, encoding: str | None = None) -> str:
    """`encoding` is one that the file itself declares."""
    if not encoding and (b"\0" in data or not data.isascii()):  # ASCII is spared a slow import
        from chardet import detect

        encoding = detect(data, max_bytes=len(data), include_encodings=ENCODINGS.split())[
            "encoding"
        ]
    return data.decode(encoding or "utf-8", "replace")


def streamed(stream: io.BufferedReader) -> Generator[str, None, None]:
    """Decodes a file of JSON line by line, as a pipe delivers it. The stream is left open."""
    from json import detect_encoding

    encoding = detect_encoding(stream.peek(4))
    is_wide = not encoding.startswith("utf-8")
    text = io.TextIOWrapper(stream, encoding if is_wide else "latin-1", "replace")
    try:
        yield from (line if is_wide else decoded(line.encode("latin-1")) for line in text)
    finally:
        text.detach()
