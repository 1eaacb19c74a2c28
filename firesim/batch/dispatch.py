"""Plans jobs, runs them and records them. It holds only as many as keep the executor busy."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from firesim.batch import jobs, manifest, provenance, tasks
from firesim.batch.claims import Claims
from firesim.batch.jobs import Job
from firesim.batch.manifest import Differences, Manifest, Record
from firesim.batch.tasks import Executor, Outcome, Result, Task
from firesim.errors import FiresimError, InputError, RenderError
from firesim.job.plan import Plan, bytes_of, files_of, make_plan, pictures_of, sidecars
from firesim.options.jobs import Interpreter
from firesim.output import files
from firesim.paths import shown_path

BUSY_POLL = 0.5  # seconds between looks at a full executor, which may have grown
MOST_NOTES = 20
GRACE = 2.0  # seconds that an interruption waits for files to be put in place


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
            self._folder = self.enter_context(files.job_folder(self.home))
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


class Reporter(Protocol):
    def note(self, text: str) -> None: ...
    def progress(self, done: float, total: float | None) -> None: ...
    def restart(self) -> None: ...


class Policy(NamedTuple):
    resume: bool = False
    split: int | None = None  # frames to a task
    detailed: bool = False  # whether records hold boxes and machines


class Batch(ExitStack):
    """`readers` are jobs that between them read all that the batch does, if that can be known."""

    def __init__(
        self,
        interpret: Interpreter,
        policy: Policy,
        reporter: Reporter,
        total: int | None,
        readers: Iterable[Job] | None,
    ) -> None:
        super().__init__()
        self.done = self.skipped = self.failed = 0
        self.manifest: Manifest | None = None
        self.listeners: list[Callable[[Record], None]] = []  # hear of every job, skipped ones too
        self._interpret, self._policy, self._reporter = interpret, policy, reporter
        self.total = total
        self.claims = self.enter_context(closing(Claims(interpret, readers or ())))
        self._is_piped = readers is None
        self._differences = Differences()
        self._failures = self.enter_context(
            tempfile.SpooledTemporaryFile(1 << 16, "w+", encoding="utf-8", errors="replace")  # noqa: SIM115
        )
        self._open: dict[int, Assignment] = {}
        self._executor: Executor | None = None
        self._notes: set[str] = set()
        self._progress = 0.0  # jobs, with parts as fractions
        self._writing = threading.RLock()

    def reserve(self, name: str, role: str) -> None:
        """Keeps jobs from writing over a file that the batch itself uses."""
        if (other := self.claims.claim("write", name, role)) not in (None, role):
            raise InputError(f"{name} cannot be both {other} and {role}. Choose another name.")

    def pending(self, stream: Iterable[Job | None]) -> Iterator[Assignment | None]:
        """The jobs that are valid and not yet done. A pause in the stream is passed on."""
        for job in stream:
            if job is None:
                yield None
                continue
            if self._is_piped:
                self.claims.add_inputs(job)
            try:
                job, request = jobs.resolved(job, self._interpret)
                assignment = Assignment(job, make_plan(request, try_writing=False))
                record = self._claim(assignment)
            except FiresimError as error:
                self._fail(job, error)
            except UnicodeEncodeError as error:
                hint = "Set PYTHONUTF8=1, or use a UTF-8 locale."
                self._fail(job, InputError(f"{error.object!a} is no name in this locale. {hint}"))
            else:
                if record:
                    self._skip(assignment, record)
                else:
                    yield assignment

    def run(self, stream: Iterable[Job | None], executor: Executor) -> None:
        self._executor = executor
        tasks, under_way, is_drained = self._tasks(stream), 0, False
        try:
            while under_way or not is_drained:
                wait = BUSY_POLL
                while not is_drained and under_way < executor.capacity():
                    try:
                        task = next(tasks)
                    except StopIteration:
                        is_drained = True
                        break
                    if task is None:  # the stream has done the waiting
                        wait = 0
                        break
                    executor.submit(task)
                    under_way += 1
                for task, outcome in executor.collect(wait) if under_way else ():
                    under_way -= 1
                    self._receive(task, outcome)
        finally:
            self._discard()
        if self.manifest:
            with self._writing:
                self.manifest.end()
        for note in self._differences.notes():
            self._reporter.note(note)

    def interrupt(self) -> None:
        """Leaves no worker and no staged file. It is for another thread, just before an exit."""
        self._writing.acquire(timeout=GRACE)  # and kept, so that nothing more begins
        self._discard()

    def failures(self) -> Iterator[str]:
        self._failures.seek(0)
        return iter(self._failures)

    def _claim(self, assignment: Assignment) -> Record | None:
        """Takes a job's names. Returns its earlier record, if that spares it from running."""
        for name in assignment.files():
            if owner := self.claims.claim("write", name, f"an output of {assignment.job.place}"):
                raise InputError(f"{name} is already {owner}. Choose another name.")
        earlier = self._policy.resume and self.manifest
        record = earlier.done(assignment.first_output) if earlier else None
        if assignment.is_done(record):
            return record
        self.claims.check_unread(assignment.files())
        return None

    def _tasks(self, stream: Iterable[Job | None]) -> Iterator[Task | None]:
        for assignment in self.pending(stream):
            if assignment is None:
                yield None
                continue
            files.clear_once(assignment.home)
            with self._writing:
                try:
                    tasks = assignment.begin(self._policy.split, detailed=self._policy.detailed)
                except FiresimError as error:
                    self._fail(assignment.job, error)
                    continue
                self._open[assignment.job.number] = assignment
            yield from tasks

    def _receive(self, task: Task, outcome: Outcome) -> None:
        assignment = self._open[task.job]
        assignment.outcomes[task.part] = outcome
        for note in () if isinstance(outcome, str) else outcome.notes:
            if note not in self._notes and len(self._notes) < MOST_NOTES:
                self._notes.add(note)
                self._reporter.note(note)
        if len(assignment.outcomes) < assignment.parts:
            self._advance(1 / assignment.parts)
            return
        self._progress -= 1 - 1 / assignment.parts  # it now counts as a whole
        with self._writing:
            try:
                if self._is_piped:  # a job that has arrived since may read one
                    self.claims.check_unread(assignment.files())
                record = assignment.finish()
            except FiresimError as error:
                self._fail(assignment.job, error)
            else:
                self.done += 1
                self._tell(assignment.job, record)
            self._open.pop(task.job).close()

    def _skip(self, assignment: Assignment, record: Record) -> None:
        self.skipped += 1
        if self._executor:
            files.clear_once(assignment.home)
        self._reporter.restart()
        self._tell(assignment.job, record | {"index": assignment.job.number}, is_new=False)

    def _fail(self, job: Job, error: FiresimError) -> None:
        self.failed += 1
        self._failures.write(f"{job.place}: {error}".replace("\n", "\n  ") + "\n")
        record = manifest.record_of(job, "failed") | {"outputs": [], "error": str(error)}
        self._tell(job, record | provenance.machine() if self._policy.detailed else record)

    def _tell(self, job: Job, record: Record, *, is_new: bool = True) -> None:
        if job.record and record["status"] == "done":
            self._differences.add(job.record, record)
        if is_new and self.manifest and self._executor:
            self.manifest.add(record)
        for listener in self.listeners:
            listener(record)
        self._advance(1)

    def _advance(self, share: float) -> None:
        self._progress += share
        self._reporter.progress(self._progress, self.total)

    def _discard(self) -> None:
        if self._executor:
            self._executor.stop()
        for assignment in list(self._open.values()):
            assignment.close()
