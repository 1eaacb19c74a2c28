"""Tests the kernel cache, on a copy of the back end that has only two small kernels."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import NamedTuple

import pytest

from firesim.backend import build, builders, cache, loader
from firesim.backend.precompile import ROOT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")
HELPER = """
from firesim.backend.kernel import inline

GAIN = 2.0

@inline
def scaled(x):
    return x * GAIN
"""
KERNELS = """
from firesim.backend.arguments import FloatArray
from firesim.backend.kernel import kernel
from firesim.novel.helper import scaled

@kernel
def scale(values: FloatArray) -> None:
    values[0] = scaled(values[0])

@kernel
def increment(values: FloatArray) -> None:
    values[0] += 1.0
"""
PROGRAM = """
import sys
import numpy as np
from firesim.novel.inner.small import increment, scale

values = np.float32([20])
increment(values)
scale(values)
print(int(values[0]), "numba" in sys.modules)
"""
ALL = "from firesim.backend.precompile import all_kernels; print(len(all_kernels()), False)"


class Outcome(NamedTuple):
    value: int
    imported_numba: bool
    said: list[str]


WARM = Outcome(42, False, [])
COMPILING = "firesim: compiling for this CPU; only the first run that needs a kernel waits for it."


class Machine:
    """An installation with a cache of its own."""

    def __init__(self, root: Path):
        self.root, self.cache = root, root / "cache/kernels"

    def start(self, program=PROGRAM):
        places = {"FIRESIM_CACHE_DIR": "cache", "PYTHONPATH": "site"}
        env = os.environ | {name: str(self.root / place) for name, place in places.items()}
        return subprocess.Popen(
            [sys.executable, "-P", "-c", program],
            # Python's bytecode would hide an `edit`. Unlike -B, this reaches the builders too.
            env=env | {"PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, program=PROGRAM):
        return outcome(self.start(program))

    def files(self):
        return {file.name: file.stat().st_mtime_ns for file in self.cache.iterdir()}

    def edit(self, file, old, new):
        """Neither the file's time nor, if the two are equally long, its size gives it away."""
        path = self.root / "site/firesim" / file
        before = path.stat()
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def outcome(process):
    output, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    value, imported = output.split()
    return Outcome(int(value), imported == "True", errors.splitlines())


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("machine"))
    package = machine.root / "site/firesim"
    for folder in ("backend", "novel/inner"):
        (package / folder).mkdir(parents=True)
    for file in (ROOT / "system.py", ROOT / "notes.py", *ROOT.glob("backend/*.py")):
        shutil.copy(file, package / file.relative_to(ROOT))
    (package / "__init__.py").touch()
    (package / "novel/helper.py").write_text(HELPER)
    (package / "novel/inner/small.py").write_text(KERNELS)
    return machine, machine.run()


@pytest.fixture
def warm(first_run, tmp_path):
    return Machine(shutil.copytree(first_run[0].root, tmp_path / "elsewhere"))


def test_the_first_run_says_so_once_and_needs_no_numba_itself(first_run):
    assert first_run[1] == WARM._replace(said=[COMPILING])
    assert len(first_run[0].files()) == 2


def test_a_warm_cache_is_only_read_wherever_it_is_moved(warm):
    before = warm.files(), warm.cache.stat().st_mtime_ns
    assert warm.run() == WARM
    assert (warm.files(), warm.cache.stat().st_mtime_ns) == before


def test_kernels_are_found_in_any_package(warm):
    assert warm.run(ALL).value == 2


def test_an_edit_in_another_file_recompiles_the_kernel_that_it_reaches_and_no_other(warm):
    before = warm.files()
    warm.edit("novel/helper.py", "2.0", "3.0")
    assert warm.run() == Outcome(63, False, [COMPILING])
    assert len(warm.files().items() - before.items()) == 1
    warm.edit("novel/helper.py", "3.0", "2.0")
    assert warm.run() == WARM


def test_where_the_proof_aborts_numba_does_the_work(warm):
    warm.edit("backend/build.py", "verify(compiled(", "os.abort() or (compiled(")
    warm.edit("novel/helper.py", "2.0", "3.0")
    value, imported_numba, (compiling, why) = warm.run()
    assert (value, imported_numba, compiling) == (63, True, COMPILING)
    assert "the cache could not be built" in why


def test_the_proof_refuses_code_that_does_nothing():
    with pytest.raises(RuntimeError, match="wrong results"):
        build.verify(lambda block: None)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRESIM_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return tmp_path / "cache/kernels"


CODE = bytes(range(99))


def unwanted():
    raise AssertionError("it was made again")


def test_after_a_failure_no_more_builders_start_and_nothing_is_kept(folder, monkeypatch):
    def failing():
        tries.append(1)
        raise OSError("no luck")

    tries = []
    monkeypatch.setattr(builders, "_failures", [])
    monkeypatch.setattr(builders, "_builder", failing)
    for _ in range(2):
        with pytest.raises(cache.Uncached, match="no luck"):
            loader.fetch(unwanted)
    assert tries == [1]
    assert not any(folder.iterdir())


def test_code_built_from_other_source_than_was_imported_is_refused(monkeypatch):
    monkeypatch.setattr(builders, "_failures", [])
    with pytest.raises(cache.Uncached, match="has changed since it was imported"):
        builders.build("firesim.sim.world.shift_rows", "cpu_0")


def test_those_who_want_one_name_make_it_once_and_others_do_not_wait(folder):
    started, finish, found = threading.Event(), threading.Event(), []

    def slowly():
        started.set()
        assert finish.wait(60)
        return CODE

    threads = [
        threading.Thread(target=lambda make=make: found.append(cache.fetch("a", make)))
        for make in (slowly, unwanted, unwanted)
    ]
    for thread in threads:
        thread.start()
        assert started.wait(60)
    assert cache.fetch("b", lambda: CODE) == (folder / "b", CODE)
    finish.set()
    for thread in threads:
        thread.join()
    assert found == [(folder / "a", CODE)] * 3
    assert sorted(file.name for file in folder.iterdir()) == ["a", "b"]


def test_any_damage_is_noticed_and_healed(folder):
    file, _ = cache.fetch("a", lambda: CODE)
    whole = file.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (0, 4, 9, 60)]
    for damaged in [b"", bytes(4), bytes(99), whole[:-1], whole * 2, *flipped]:
        file.write_bytes(damaged)
        assert cache.fetch("a", lambda: CODE) == cache.fetch("a", unwanted) == (file, CODE)


def test_a_folder_that_cannot_be_written_gives_way_to_a_temporary_one(folder, tmp_path):
    folder.parent.touch()
    file, _ = cache.fetch("a", lambda: CODE)
    assert file.parents[2] == tmp_path
    assert cache.fetch("a", unwanted) == (file, CODE)


@posix_only
@pytest.mark.parametrize("kind", ["open", "link"])
def test_a_temporary_folder_that_others_could_have_written_is_not_trusted(folder, tmp_path, kind):
    folder.parent.touch()
    spare = cache.fetch("a", lambda: CODE)[0].parents[1]
    if kind == "open":
        spare.chmod(0o777)
    else:
        spare.symlink_to(spare.rename(tmp_path / "target"))
    assert cache.fetch("a", unwanted) is None
    with pytest.raises(cache.Uncached, match="FIRESIM_CACHE_DIR"):
        loader.fetch(unwanted)


def test_the_oldest_files_are_cleared_away(folder, monkeypatch):
    monkeypatch.setattr(cache, "KEPT", 4)
    folder.mkdir(parents=True)
    for age in range(9):
        (folder / str(age)).touch()
        os.utime(folder / str(age), (1e6 - age,) * 2)
    cache.fetch("new", lambda: CODE)
    assert {file.name for file in folder.iterdir()} == {"new", "0", "1"}  # its lock was the fourth


def test_an_interrupted_build_leaves_nothing(folder):
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.fetch("a", interrupted)
    assert not any(folder.iterdir())
