"""Encodes float32 light as lossless OpenEXR, whose alpha is premultiplied by definition."""

import io

import numpy as np
import OpenEXR


def encode(pixels: np.ndarray) -> bytes:
    name = "Y" if pixels.ndim == 2 else "RGBA"[: pixels.shape[2]]
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    # The library reads any array as if it were dense.
    channels = {name: np.ascontiguousarray(pixels, np.float32)}
    # In memory, because the library does not report a write that fails as the file closes.
    encoded = io.BytesIO()
    OpenEXR.File(header, channels).write(encoded)
    return encoded.getvalue()
