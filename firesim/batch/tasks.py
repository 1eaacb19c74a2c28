"""Defines the tasks that a batch gives its executor, and the outcomes that come back."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Protocol, TypeVar

from firesim.job import names
from firesim.job.plan import Plan
from firesim.job.request import Product, Target

T = TypeVar("T")
Boxes = dict[str, list[int] | None]  # by emitter: left, top, right and bottom


class Task(NamedTuple):
    """A job, or a range of its frames."""

    job: int
    part: int
    plan: Plan  # its names count from `folder`
    folder: Path  # where the files must end up, on the batch's machine
    detailed: bool  # whether to find the boxes and describe the machine


class Result(NamedTuple):
    report: dict[str, Any]  # as `render --json` prints it, with names that count from the folder
    notes: list[str]
    boxes: Boxes  # in the picture whose particles are counted
    frame_boxes: list[Boxes]  # in each numbered frame
    machine: dict[str, Any]


Outcome = Result | str  # or else why it failed


class Executor(Protocol):
    """Runs tasks, and leaves each one's files in its folder."""

    def capacity(self) -> int:
        """How many tasks to have under way, so that no worker waits."""

    def submit(self, task: Task) -> None: ...

    def collect(self, timeout: float) -> list[tuple[Task, Outcome]]:
        """What has ended, after waiting this long at most for something to."""

    def stop(self) -> None:
        """Ends all writing to the tasks' folders. Any thread may call it, more than once."""

    def close(self) -> None: ...


def drained(queue: SimpleQueue[T], timeout: float) -> list[T]:
    items = []
    with suppress(Empty):
        items.append(queue.get(timeout=timeout))
        while True:
            items.append(queue.get_nowait())
    return items


def renamed(plan: Plan, rename: Callable[[Target], str]) -> Plan:
    def moved(product: Product) -> Product:
        targets = tuple(target._replace(name=rename(target)) for target in product.targets)
        return product._replace(targets=targets)

    return plan._replace(products=tuple(map(moved, plan.products)))


def portable(plan: Plan) -> Plan:
    """The plan with each target in a numbered folder, wherever it was to go.

    A single file keeps its name, which a sheet's metadata repeats.
    """
    targets = [target for _, target in plan.targets]

    def name(target: Target) -> str:
        own = Path(target.name)
        last = "{frame}" + own.suffix if names.is_numbered(target.name) else own.name
        return f"{targets.index(target)}/{last}"

    return renamed(plan, name)


def chunk_ranges(frames: range, length: int) -> list[range]:
    return [frames[first : first + length] for first in range(0, len(frames), length)]


def is_cut(product: Product, length: int | None) -> bool:
    """An animation with a byte limit stays whole, since its encoding is most of the work."""
    is_limited = product.kind == "animation" and product.targets[0].writing.max_bytes
    is_clip = product.kind in ("frames", "animation") and not is_limited
    return is_clip and length is not None and len(product.clip.frames) > length


def split(plan: Plan, length: int | None) -> list[Plan]:
    """Plans of at most `length` frames of each clip. The first has a share of every product."""
    parts: list[list[Product]] = [[]]
    for product in plan.products:
        if not (length and is_cut(product, length)):
            parts[0].append(product)
            continue
        piece = product._replace(kind="chunk") if product.kind == "animation" else product
        for place, frames in enumerate(chunk_ranges(product.clip.frames, length)):
            if place == len(parts):
                parts.append([])
            parts[place].append(piece._replace(clip=product.clip._replace(frames=frames)))
    return [plan._replace(products=tuple(products)) for products in parts]
