"""Writes one picture to a file, with the writer that its format names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firesim.backend.threads import Pool
from firesim.output import files
from firesim.output.formats import Format, Writing

COMPOSITE = (
    b'<?xpacket begin="\xef\xbb\xbf" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/">'
    b"<Iptc4xmpExt:DigitalSourceType>"
    b"http://cv.iptc.org/newscodes/digitalsourcetype/compositeSynthetic"
    b"</Iptc4xmpExt:DigitalSourceType></rdf:Description></rdf:RDF></x:xmpmeta>"
    b'<?xpacket end="r"?>'
)
"""XMP that says, in IPTC's terms, that a picture mixes a photograph with something synthetic."""


class Still(NamedTuple):
    """A picture, and what a format may record of it. Each writer takes what it can hold."""

    pixels: np.ndarray  # (H, W), (H, W, 3) or (H, W, 4): uint8; uint16 if deep; float32 if linear
    premultiplied: bool = False
    is_data: bool = False  # numbers in place of colours
    palette: Sequence[tuple[int, int, int]] = ()  # of pixel art
    fps: float | None = None
    layers: Mapping[str, np.ndarray] = {}
    xmp: bytes = b""
    writing: Writing = Writing()
    pool: Pool | None = None
    squeeze: float = 0.0  # see `budget`


def write_still(path: Path | None, format: Format, still: Still) -> str:
    """Writes to `path`, or to standard output for None. Returns a note on what was given up."""
    write, most = format.load_writer(), format.shrinks and still.writing.max_bytes
    with files.opened(path, seekable=bool(most)) as file:
        if not most:
            write(file, still)
            return ""
        from firesim.output.budget import fit_still

        return fit_still(file, path, most, lambda by: write(file, still._replace(squeeze=by)))
