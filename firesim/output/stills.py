"""One array in, one picture file out."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from firesim.backend.threads import Pool
from firesim.output import files, png
from firesim.output.formats import Format
from firesim.palette.indexing import indexed


def write_still(
    path: Path | None,
    format: Format,
    pixels: np.ndarray,
    *,
    premultiplied: bool = False,
    data: bool = False,
    palette: Sequence[tuple[int, int, int]] = (),
    fps: float | None = None,
    half: bool = False,
    layers: Mapping[str, np.ndarray] | None = None,
    pool: Pool | None = None,
) -> None:
    """Write (H, W), (H, W, 3) or (H, W, 4) pixels to `path`, or to standard output for None.

    They are uint8, or uint16 for a deep format, or float32 for a linear one. `data` is not colour.
    Only EXR takes `fps`, `half`, and more `layers` by name. With a `palette` a PNG is indexed, if
    its colours are few enough.
    """
    with files.opened(path) as file:
        if format.name == "png" and palette and (table := indexed(pixels, palette)):
            png.write_indexed(file, *table)
        elif format.name == "png":
            png.write(file, pixels, pool, data=data)
        elif format.name == "exr":
            from firesim.output import exr

            file.write(exr.encode({"": pixels, **(layers or {})}, fps, half))
        else:
            from firesim.output import plain

            file.write(plain.encode(format.name, pixels, premultiplied))
