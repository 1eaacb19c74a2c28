"""Whatever changes a kernel's code changes its fingerprint, and little else does."""

import dis
import subprocess
import sys
from types import ModuleType

import pytest

from firesim.backend import fingerprint as module
from firesim.backend.fingerprint import fingerprint
from firesim.backend.helpers import HELPERS
from firesim.backend.precompile import all_kernels

SOURCE = '''
from enum import IntEnum
from typing import Annotated, NamedTuple
import numpy as np
from firesim.backend.arguments import FloatArray, IntArray, Record
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import floor, sqrt

GAIN, UNUSED, TABLE = 1.5, 7, np.float32([1, 2])
other.OFFSET, other.SPARE = 11, 12

class Mode(IntEnum):
    SLOW = 21

class Pair(NamedTuple):
    low: float
    high: float = 31.0

RANGE = Pair(41.0)

class Inner(Record):
    depth: float

class Outer(Record):
    inner: Inner
    table: Annotated[object, (np.float32, 3)]

class Buffers(NamedTuple):
    front: FloatArray

def maker(step):
    @inline
    def made(x):
        return x + step
    return made

stepped = maker(51)

@inline
def deep(x, power=61):
    """Says what it does."""
    return sqrt(x) * GAIN * 0.25 + TABLE[0] + other.OFFSET + Mode.SLOW + RANGE.low + power

@subroutine
def shallow(x):
    return Pair(stepped(deep(x))).high

def body(outer: Outer, buffers: Buffers, count: int) -> None:
    buffers.front[0] = shallow(outer.inner.depth)
'''


def of(source, name="scratch", target="cpu"):
    scope = {"__name__": name, "other": ModuleType("other")}
    known = set(HELPERS)
    exec(compile(source, f"{name}.py", "exec"), scope)
    try:
        return fingerprint(scope["body"], target)
    finally:
        for helper in set(HELPERS) - known:
            del HELPERS[helper]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.25", "0.26"),
        ("* GAIN", "+ GAIN"),
        ("1.5, 7", "1.6, 7"),
        ("[1, 2]", "[1, 3]"),
        ("np.float32([", "np.int32(["),
        ("11, 12", "13, 12"),
        ("= 21", "= 22"),
        ("31.0", "32.0"),
        ("41.0", "42.0"),
        ("(51)", "(52)"),
        ("=61", "=62"),
        ("floor, sqrt", "floor as sqrt"),
        ("@subroutine", "@inline"),
        ("depth: float", "depth: int"),
        ("depth: float", "ahead: float\n    depth: float"),
        ("float32, 3", "float32, 4"),
        ("front: FloatArray", "front: IntArray"),
        ("front: FloatArray", "back: FloatArray\n    front: FloatArray"),
        ("count: int", "count: float"),
    ],
)
def test_a_change_to_anything_that_it_reaches_is_seen(old, new):
    assert SOURCE.count(old) == 1
    assert of(SOURCE.replace(old, new)) != of(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [("1.5, 7", "1.5, 8"), ("11, 12", "11, 13"), ("Says", "Tells"), ("\n@", "\n# Note.\n@")],
)
def test_other_changes_compile_nothing(old, new):
    assert of(SOURCE.replace(old, new), name="moved") == of(SOURCE)


@pytest.mark.parametrize("version", ["llvmlite.__version__", "numpy.__version__", "sys.version"])
def test_another_cpu_or_compiler_has_another_fingerprint(monkeypatch, version):
    before = of(SOURCE)
    assert of(SOURCE, target="another") != before
    monkeypatch.setattr(module, "_compiler", module._compiler.__wrapped__)
    monkeypatch.setattr(version, "0")
    assert of(SOURCE) != before


def test_globals_are_read_as_dis_reads_them():
    all_kernels()
    wide = eval(f"lambda: ({','.join(f'name{number}' for number in range(300))})")
    for function in (*HELPERS, wide):
        wanted = [one.argval for one in dis.get_instructions(function) if "GLOBAL" in one.opname]
        assert list(module._globals_read(function.__code__)) == list(dict.fromkeys(wanted))


def test_all_that_the_compiler_imports_is_counted_as_its_source():
    script = (
        "import sys, firesim.backend.codegen, firesim.backend.linker\n"
        "for name, module in sys.modules.items():\n"
        "    if name.startswith('firesim.'): print(module.__file__)"
    )
    files = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    others = set(files) - set(map(str, module.compiler_files()))
    harmless = "errors.py", "version.py", "backend/shipped.py"  # the last only chooses the target
    assert others == {str(module.BACKEND.parent / name) for name in harmless}
