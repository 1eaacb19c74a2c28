"""Writes a tone curve as a .cube LUT, in the form that Resolve and OpenColorIO read.

Light has no upper limit, so a 1D table first spreads it evenly to the eye, and a 3D table follows.
"""

from typing import BinaryIO

import numpy as np

from firesim.output.stills import Still

SIDE, SHAPER = 65, 16_385  # entries along each axis of the 3D table, and in the 1D table
BRIGHTEST, DARK = 64.0, 0.0039  # more light is clipped; less is spread evenly, not by ratio


def _shaper() -> np.ndarray:
    spread: np.ndarray = np.log1p(np.linspace(0, BRIGHTEST, SHAPER) / DARK)
    return np.asarray(spread / spread[-1])


def lights() -> np.ndarray:
    """The light that each entry of the 3D table stands for: (3, SIDE * SIDE, SIDE), red fastest."""
    axis = np.interp(np.linspace(0, 1, SIDE), _shaper(), np.linspace(0, BRIGHTEST, SHAPER))
    return np.stack(np.meshgrid(axis, axis, axis, indexing="ij")[::-1]).reshape(3, -1, SIDE)


def write(file: BinaryIO, still: Still) -> None:
    """The still is `lights`, developed to 16 bits."""
    header = [
        "# From the linear light of firesim's EXR to sRGB",
        f"LUT_1D_SIZE {SHAPER}",
        f"LUT_1D_INPUT_RANGE 0.0 {BRIGHTEST}",
        f"LUT_3D_SIZE {SIDE}",
        "LUT_3D_INPUT_RANGE 0.0 1.0",
    ]
    table = np.vstack([_shaper()[:, None].repeat(3, 1), still.pixels.reshape(-1, 3) / 65535])
    rows = "%.6f %.6f %.6f\n" * len(table) % tuple(table.ravel().tolist())
    file.write("\n".join([*header, rows]).encode())
