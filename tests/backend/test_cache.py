"""The cache of machine code, on a copy of the back end whose whole engine is one small kernel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from firesim.backend import cache, sources

pytestmark = pytest.mark.skipif(sys.platform not in ("linux", "darwin"), reason="it has no cache")

OURS = "FIRESIM_", "XDG_"
HELPER = """
from firesim.backend.kernel import inline

@inline
def scaled(x):
    return x * 2.0
"""
KERNEL = """
from firesim.backend.arguments import FloatArray
from firesim.backend.kernel import kernel
from firesim.maths.helper import scaled

@kernel
def scale(values: FloatArray) -> None:
    values[0] = scaled(values[0])
"""
PROGRAM = """
import sys
import numpy as np
from firesim.sim.small import scale

values = np.float32([21])
scale(values)
print(int(values[0]), "numba" in sys.modules)
"""


class Outcome(NamedTuple):
    value: int
    imported_numba: bool
    said: list[str]


WARM = Outcome(42, False, [])
COLD = Outcome(42, False, ["firesim: compiling for this CPU; only the first run waits for this."])


class Machine:
    """An installation with a home and a temporary folder of its own."""

    def __init__(self, root: Path):
        self.root, self.cache = root, root / "home/.cache/firesim"
        self.spare = root / f"tmp/firesim-{os.getuid()}"

    def start(self, **variables):
        kept = {name: value for name, value in os.environ.items() if not name.startswith(OURS)}
        places = {"HOME": "home", "TMPDIR": "tmp", "PYTHONPATH": "site", **variables}
        environment = kept | {name: str(self.root / place) for name, place in places.items()}
        return subprocess.Popen(
            [sys.executable, "-B", "-P", "-c", PROGRAM],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, **variables):
        return outcome(self.start(**variables))

    def edit(self, file, old, new):
        """Neither the file's time nor, if the two are equally long, its size gives it away."""
        path = self.root / "site/firesim" / file
        before = path.stat()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def outcome(process):
    output, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    value, imported = output.split()
    return Outcome(int(value), imported == "True", errors.splitlines())


@pytest.fixture(scope="module")
def first_runs(tmp_path_factory):
    """Eight processes at once, on a machine that has never compiled."""
    machine = Machine(tmp_path_factory.mktemp("machine"))
    package = machine.root / "site/firesim"
    for folder in (machine.root / "tmp", *(package / name for name in sources.PACKAGES)):
        folder.mkdir(parents=True)
    for file in (sources.ROOT / "errors.py", *sources.ROOT.glob("backend/*.py")):
        shutil.copy(file, package / file.relative_to(sources.ROOT))
    (package / "__init__.py").touch()
    (package / "maths/helper.py").write_text(HELPER)
    (package / "sim/small.py").write_text(KERNEL)
    return machine, [outcome(process) for process in [machine.start() for _ in range(8)]]


@pytest.fixture
def warm(first_runs, tmp_path):
    return Machine(shutil.copytree(first_runs[0].root, tmp_path / "elsewhere"))


def test_eight_processes_on_a_cold_cache_compile_once_between_them(first_runs):
    machine, outcomes = first_runs
    assert sorted(outcomes) == [WARM] * 7 + [COLD]
    assert sorted(file.name[:8] for file in machine.cache.iterdir()) == ["kernels-", "lock"]


def test_a_warm_cache_is_only_read_and_needs_no_numba(warm):
    (warm.cache / "lock").unlink()
    (file,) = warm.cache.iterdir()
    file.chmod(0o444)
    warm.cache.chmod(0o555)
    before = file.stat().st_mtime_ns, warm.cache.stat().st_mtime_ns  # root could write regardless
    assert warm.run() == WARM
    assert (file.stat().st_mtime_ns, warm.cache.stat().st_mtime_ns) == before
    assert not warm.spare.exists()


def test_an_edit_to_a_helper_in_another_file_is_never_missed(warm):
    warm.edit("maths/helper.py", "2.0", "3.0")
    assert warm.run() == COLD._replace(value=63)
    warm.edit("maths/helper.py", "3.0", "2.0")
    assert warm.run() == WARM


def test_a_damaged_cache_heals(warm):
    (file,) = warm.cache.glob("kernels-*")
    file.write_bytes(file.read_bytes()[:-99])
    assert [warm.run(), warm.run()] == [COLD, WARM]


def test_with_nowhere_to_write_numba_does_the_work(warm):
    """A file stands in the way of each folder, which stops root too."""
    warm.spare.touch(0o600)
    value, imported_numba, (line,) = warm.run(HOME="site/firesim/errors.py")
    assert (value, imported_numba) == (42, True)
    assert "FIRESIM_CACHE_DIR" in line


def test_code_that_cannot_stand_alone_is_left_to_numba(warm):
    warm.edit("maths/helper.py", "return x * 2.0", "return math.gamma(x - 16.0)\nimport math")
    value, imported_numba, said = warm.run()
    assert (value, imported_numba) == (24, True)
    assert "the cache could not be built" in said[-1]
    assert len(list(warm.cache.iterdir())) == 2


OBJECTS = {"kernel": bytes(range(99))}


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """The folders that a stand-in for the compiler has been run in."""
    monkeypatch.setenv("FIRESIM_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(cache, "_compile", lambda scratch: seen.append(scratch.parent) or OBJECTS)
    seen = []
    return seen


def fetch():
    return cache.fetch(lambda _: None)


def test_any_damage_is_noticed(builds):
    file, _ = fetch()
    whole = file.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (0, 4, 9, 60)]
    for count, damaged in enumerate([b"", bytes(4), bytes(99), whole[:-1], whole * 2, *flipped], 2):
        file.write_bytes(damaged)
        assert fetch() == fetch() == (file, OBJECTS)
        assert len(builds) == count


def test_a_home_that_cannot_be_written_leaves_a_private_folder(builds, tmp_path):
    (tmp_path / "cache").touch()
    assert fetch() == fetch()
    assert builds == [tmp_path / f"firesim-{os.getuid()}"]
    assert builds[0].stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("kind", ["open", "link"])
def test_a_spare_folder_that_others_could_have_written_is_not_trusted(builds, tmp_path, kind):
    (tmp_path / "cache").touch()
    spare = fetch()[0].parent
    if kind == "open":
        spare.chmod(0o777)
    else:
        spare.symlink_to(spare.rename(tmp_path / "target"))
    assert fetch() is None


def test_old_versions_and_abandoned_work_are_cleared_away(builds, tmp_path):
    (folder := tmp_path / "cache").mkdir()
    (folder / "compiling-1").mkdir()
    for age in range(20):
        (folder / f"kernels-{age}.bin").touch()
        os.utime(folder / f"kernels-{age}.bin", (1e6 - age,) * 2)
    (folder / "notes.txt").touch()
    newest = [f"kernels-{age}.bin" for age in range(cache.KEPT - 1)]
    wanted = {fetch()[0].name, "lock", "notes.txt", *newest}
    assert {file.name for file in folder.iterdir()} == wanted


def test_an_interrupted_build_leaves_nothing(builds, tmp_path, monkeypatch):
    def interrupted(scratch):
        (scratch / "half").touch()
        raise KeyboardInterrupt

    monkeypatch.setattr(cache, "_compile", interrupted)
    with pytest.raises(KeyboardInterrupt):
        fetch()
    assert [file.name for file in (tmp_path / "cache").iterdir()] == ["lock"]


@pytest.mark.parametrize(
    ("fact", "other"),
    [
        ("llvmlite.binding.get_host_cpu_name", lambda: "another"),
        ("llvmlite.__version__", "0"),
        ("numpy.__version__", "0"),
        ("sys.version", "0"),
    ],
)
def test_another_cpu_or_compiler_has_another_key(monkeypatch, fact, other):
    key = sources.key()
    monkeypatch.setattr(fact, other)
    assert sources.key() != key
