"""The Python interface, which returns arrays with the same pixels as the commands' files."""

import os
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Literal, get_args

import numpy as np

from firesim.backend.threads import Pool
from firesim.errors import InputError
from firesim.job.pixel_values import developed
from firesim.job.plan import color_encoding, make_plan
from firesim.job.request import Request, Size
from firesim.job.run import prepared
from firesim.notes import Notes
from firesim.output.formats import Alpha
from firesim.preset import DEFAULT, Preset
from firesim.scene.loader import load

__all__ = ["frames", "load", "render"]

Source = Preset | str | os.PathLike[str]
Device = Literal["cpu", "cuda"]


def render(
    preset: Source = DEFAULT,
    *,
    seed: int | None = None,
    size: tuple[int, int] | None = None,
    alpha: Alpha | None = None,
    bits: Literal[8, 16] = 8,
    threads: int | None = None,
    device: Device = "cpu",
) -> np.ndarray:
    """The still, as sRGB rows from the top: (height, width, 3), or 4 channels with alpha.

    `preset` is a file, a bundled name, or what `load` returned. `size` is (width, height).
    `alpha` is "opaque", "straight" or "premultiplied"; by default `image.transparent` decides.
    Raises `InputError` for a bad preset or argument, and `RenderError` if "cuda" cannot be used.
    """
    return next(_pictures(_request(preset, seed, size, alpha, bits), threads, device, still=True))


def frames(
    preset: Source = DEFAULT,
    *,
    seed: int | None = None,
    size: tuple[int, int] | None = None,
    alpha: Alpha | None = None,
    bits: Literal[8, 16] = 8,
    threads: int | None = None,
    device: Device = "cpu",
) -> Iterator[np.ndarray]:
    """Each frame of the preset's clip, with the next few under way. Options are as for `render`.

    Mistakes are raised by this call, not by the first frame. Each array is the caller's to keep.
    """
    return _pictures(_request(preset, seed, size, alpha, bits), threads, device, still=False)


def _request(
    source: Source,
    seed: int | None,
    size: tuple[int, int] | None,
    alpha: Alpha | None,
    bits: Literal[8, 16],
) -> Request:
    preset = source if isinstance(source, Preset) else load(source)
    if seed is not None:
        preset = preset.replace(seed=_whole("seed", seed, 0, 2**63 - 1))
    if alpha is not None:
        if alpha not in get_args(Alpha):
            raise InputError(f"alpha must be one of {get_args(Alpha)}, not {alpha!r}.")
        preset = preset.replace(image=preset.image.replace(transparent=alpha != "opaque"))
    if bits not in (8, 16):
        raise InputError(f"bits must be 8 or 16, not {bits!r}.")
    if size is not None:
        if np.shape(size) != (2,):
            raise InputError(f"size must be (width, height), not {size!r}.")
        size = Size(*(_whole("each side of size", side, 1, 2**31) for side in size))
    return Request(preset, size=size, premultiplied=alpha == "premultiplied", bits=bits)


def _pictures(
    request: Request, threads: int | None, device: Device, *, still: bool
) -> Iterator[np.ndarray]:
    if device not in get_args(Device):
        raise InputError(f"device must be one of {get_args(Device)}, not {device!r}.")
    pool = Pool(None if threads is None else _whole("threads", threads, 1, 1024))
    plan = make_plan(request._replace(device=device), in_memory="still" if still else "frames")
    notes = Notes(partial(warnings.warn, stacklevel=5))  # as from the caller's own line
    notes.extend(plan.notes)

    def pictures() -> Iterator[np.ndarray]:
        with prepared(plan, pool, notes) as run:
            take = partial(developed, encoding=color_encoding(request))
            yield from run.stream(take, is_plain=True)

    return pictures()


def _whole(name: str, value: object, low: int, high: int) -> int:
    if not isinstance(value, int | np.integer) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)
