"""Renders one task of a batch, on any machine, and returns its outcome."""

import os
import re
from functools import cache, partial
from pathlib import Path

from firesim.backend.threads import Pool
from firesim.batch import provenance, tasks
from firesim.batch.tasks import Boxes, Outcome, Result, Task
from firesim.errors import FiresimError
from firesim.job.passes.particles import bounds
from firesim.job.plan import Plan
from firesim.job.recorders import Commit
from firesim.job.request import Atlas
from firesim.job.run import Demand, prepared
from firesim.notes import Notes
from firesim.renderer.frame import FrameRenderer
from firesim.scene import resolve

_pool = cache(Pool)


def execute(task: Task, threads: int) -> Outcome:
    """Whatever goes wrong is this task's alone, so it is returned."""
    prefix = f"{task.folder}{os.sep}"
    plan = tasks.renamed(task.plan, lambda target: prefix + target.name)
    said, collector = Notes(), BoxCollector(plan)
    try:
        watch = collector.watch if task.detailed else None
        with prepared(plan, _pool(threads), said) as run:
            report = run.write(watch=watch)
    except FiresimError as error:
        return _unstaged(str(error), task.folder)
    except MemoryError:
        return "out of memory. Try fewer --jobs, a smaller size or fewer particles."
    except Exception as error:
        return _unstaged(f"{type(error).__name__}: {error}", task.folder)
    notes = [_unstaged(note, task.folder) for note in said]
    machine = provenance.machine() if task.detailed else {}
    return Result(report, notes, collector.boxes, collector.frame_boxes, machine)


class BoxCollector:
    """Gathers the box around each emitter's visible effect, in the pixels of the files."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.boxes: Boxes = {}
        self.frame_boxes: list[Boxes] = []

    def watch(self, demand: Demand, renderer: FrameRenderer) -> Commit:
        product = demand.recorder.product
        is_counted = product is self.plan.products[0] and demand.place == demand.recorder.counted
        if is_counted or product.kind == "frames":
            inset = product.kind.gutter if isinstance(product.kind, Atlas) else 0
            found = {
                name: bounds(renderer, name) for name in resolve(self.plan.preset).preset.emitters
            }
            boxes = {
                name: [int(edge) + inset for edge in box] if box else None
                for name, box in found.items()
            }
            if is_counted:
                self.boxes = boxes
            if product.kind == "frames":
                return partial(self.frame_boxes.append, boxes)
        return lambda: None


def _unstaged(message: str, folder: Path) -> str:
    """A message with bare file names in place of paths that the user never chose."""
    return re.sub(re.escape(f"{folder}{os.sep}") + r"[0-9]+[/\\]", "", message)
