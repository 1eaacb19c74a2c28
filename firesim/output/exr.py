"""Encodes float32 light as lossless OpenEXR, whose alpha is premultiplied by definition."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import OpenEXR

from firesim.output.clip import exact_rate
from firesim.output.stills import Still

REC709 = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329)  # x and y of red, green, blue and white
DEPTH = "Z"  # the channel in which compositors look for it
_GREY = {"": "Y", "depth": DEPTH}  # the channels of layers that have only one
_LARGEST_HALF = 65504.0


def write(file: BinaryIO, still: Still) -> None:
    """Depth keeps 32 bits even with `half`, since 16 would step."""
    layers = {"": still.pixels, **still.layers}
    header = {
        "compression": OpenEXR.ZIP_COMPRESSION,
        "type": OpenEXR.scanlineimage,
        "chromaticities": REC709,
    }
    if still.fps:
        header["framesPerSecond"] = exact_rate(still.fps)
    # The library reads any array as if it were dense.
    channels = {
        name: np.clip(plane, -_LARGEST_HALF, _LARGEST_HALF).astype(np.float16, "C")
        if still.writing.half and name != DEPTH
        else np.ascontiguousarray(plane, np.float32)
        for layer, pixels in layers.items()
        for name, plane in _channels(layer, pixels)
    }
    # In memory, because the library does not report a write that fails as the file closes.
    encoded = io.BytesIO()
    OpenEXR.File(header, channels).write(encoded)
    file.write(encoded.getbuffer())


def _channels(layer: str, pixels: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    if pixels.ndim == 2:
        yield _GREY.get(layer, layer), pixels
    else:
        for letter, plane in zip("RGBA", pixels.transpose(2, 0, 1), strict=False):
            yield f"{layer}.{letter}" if layer else letter, plane
