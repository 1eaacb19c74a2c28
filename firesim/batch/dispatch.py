"""Plans jobs, runs them and records them. It holds only as many as keep the executor busy."""

import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from typing import NamedTuple, Protocol

from firesim.batch import jobs, manifest, provenance
from firesim.batch.assignment import Assignment
from firesim.batch.claims import Claims
from firesim.batch.jobs import Job
from firesim.batch.manifest import Manifest, Record
from firesim.batch.replay import Differences
from firesim.batch.tasks import Executor, Outcome, Task
from firesim.errors import FiresimError, InputError
from firesim.job.plan import make_plan
from firesim.options.jobs import Interpreter
from firesim.output import scratch

BUSY_POLL = 0.5  # seconds between looks at a full executor, which may have grown
MOST_NOTES = 20
GRACE = 2.0  # seconds that an interruption waits for files to be put in place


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
            scratch.clear_once(assignment.home)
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
            scratch.clear_once(assignment.home)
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
