"""Sends out the tasks of one planned job, and turns their outcomes into files and a record."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from firesim.batch import manifest, provenance, tasks
from firesim.batch.jobs import Job
from firesim.batch.manifest import Record
from firesim.batch.tasks import Outcome, Result, Task
from firesim.errors import RenderError
from firesim.job.plan import Plan, bytes_of, files_of, pictures_of, sidecars
from firesim.output import files, scratch
from firesim.paths import shown_path


class Assignment(ExitStack):
    """Closing it removes the hidden folder in which its files wait."""

    def __init__(self, job: Job, plan: Plan) -> None:
        super().__init__()
        self.job, self.plan = job, plan
        self.first_output = plan.products[0].targets[0].name
        self._states = {file: provenance.state(file) for file in provenance.assets(plan.preset)}
        self.inputs = provenance.text_digests(plan.preset)
        self.inputs |= {shown_path(file): digest for file, (digest, _) in self._states.items()}
        self.fingerprint = provenance.fingerprint(job.options, self.inputs.values())
        self.parts = 0
        self.outcomes: dict[int, Outcome] = {}  # by part
        self._split: int | None = None

    def files(self) -> Iterator[str]:
        return (name for pair in self.plan.targets for name in files_of(*pair))

    def is_done(self, record: Record | None) -> bool:
        """Whether a record is of this very job, and its files are still as they were made."""
        if not record or record.get("fingerprint") != self.fingerprint:
            return False
        if not all(Path(name).is_file() for name in self.files()):
            return False
        try:
            found = [provenance.digest(map(Path, pictures_of(*pair))) for pair in self.plan.targets]
        except OSError:
            return False
        return found == [entry.get("sha256") for entry in record["outputs"]]

    @cached_property
    def home(self) -> Path:
        """Where it is staged: with its first file, so that a move to there is only a renaming."""
        return Path(os.path.realpath(next(self.files()))).parent

    def begin(self, split: int | None, *, detailed: bool) -> list[Task]:
        for name in self.files():
            # Making the hidden folder tries its parent; these faults it would not meet.
            if os.path.isdir(name) or (os.path.exists(name) and not os.access(name, os.W_OK)):  # noqa: PTH110, PTH112
                files.check_writable(Path(name))
        with files.reported(Path(self.first_output)):
            self._folder = self.enter_context(scratch.job_folder(self.home))
        plans = tasks.split(tasks.portable(self.plan), split)
        self.parts, self._split = len(plans), split
        return [Task(self.job.number, *part, self._folder, detailed) for part in enumerate(plans)]

    def finish(self) -> Record:
        """Puts the files in place, once every part has its outcome."""
        for file, state in self._states.items():  # or the record's digest might be wrong
            if provenance.state(file) != state:
                raise RenderError(
                    f"{shown_path(file)} changed while the job ran. Add --resume to run it again."
                )
        results = []
        for _, outcome in sorted(self.outcomes.items()):
            if isinstance(outcome, str):
                raise RenderError(outcome)
            results.append(outcome)
        folder = self._folder
        staged = tasks.renamed(tasks.portable(self.plan), lambda target: f"{folder}/{target.name}")
        self._join_chunks(staged)
        with files.reported(Path(self.first_output)):
            record = self._record(results, staged)
        for pair, staged_pair in zip(self.plan.targets, staged.targets, strict=True):
            for name, source in zip(files_of(*pair), files_of(*staged_pair), strict=True):
                files.move(Path(source), Path(name))
        return record

    def _join_chunks(self, staged: Plan) -> None:
        for product in staged.products:
            if self._split and product.kind == "animation" and tasks.is_cut(product, self._split):
                from firesim.job import chunks

                chunks.join(product, tasks.chunk_ranges(product.clip.frames, self._split))

    def _record(self, results: list[Result], staged: Plan) -> Record:
        first = results[0]
        outputs: list[dict[str, Any]] = []
        for entry, (product, target), staged_pair in zip(
            first.report["outputs"], self.plan.targets, staged.targets, strict=True
        ):
            entry["path"] = target.name
            if "meta" in entry:
                entry["meta"] = sidecars(product, target)
            if tasks.is_cut(product, self._split):
                entry["frames"] = len(product.clip.frames)
                entry["bytes"] = bytes_of(*staged_pair)
            entry["sha256"] = provenance.digest(map(Path, pictures_of(*staged_pair)))
            outputs.append(entry)
        record = manifest.record_of(self.job, "done")
        record |= {"outputs": outputs, "particles": first.report["particles"]}
        if first.machine:
            record["boxes"] = first.boxes
            if first.frame_boxes:
                record["frame_boxes"] = [boxes for part in results for boxes in part.frame_boxes]
        record["seconds"] = round(sum(part.report["seconds"] for part in results), 3)
        return record | first.machine | {"inputs": self.inputs, "fingerprint": self.fingerprint}
