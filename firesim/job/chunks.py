"""Stores stretches of an animation unencoded, as chunks, so that they can be rendered apart.

Joining chunks feeds the encoder the very pixels that one run would, so the file is the same.
"""

import gzip
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from numpy.lib.format import read_array, write_array

from firesim.job.recorders import ClipRecorder, Commit, Context, Frame, encoder
from firesim.job.request import Product
from firesim.output import files


class ChunkRecorder(ClipRecorder):
    def __init__(self, product: Product, context: Context) -> None:
        super().__init__(product, context)
        (self.target,) = product.targets
        file = context.unfinished.enter_context(files.opened(_path(product, product.clip.frames)))
        self.chunk = context.unfinished.enter_context(gzip.open(file, "wb", compresslevel=1))  # noqa: SIM115

    def record(self, place: int, frame: Frame) -> Commit:
        return partial(write_array, self.chunk, self.pixels(frame, self.target))


def join(animation: Product, stretches: Iterable[range]) -> None:
    """Encodes an animation from the chunks that lie beside it, and removes them."""
    with encoder(animation) as writer:
        for frames in stretches:
            with gzip.open(_path(animation, frames)) as chunk:
                for _ in frames:
                    writer.add(read_array(chunk))
            _path(animation, frames).unlink()


def _path(product: Product, frames: range) -> Path:
    return Path(product.targets[0].name).with_name(f"{frames[0]}.chunk")
