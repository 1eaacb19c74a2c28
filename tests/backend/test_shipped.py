"""The wheel's kernels are used only on a processor that can run them, and by their own source."""

import shutil
import sys

import numpy as np
import pytest

from firesim.backend import shipped

AVX2 = ["SSE3", "AVX", "F16C", "FMA3", "AVX2"]


@pytest.mark.parametrize(
    ("extensions", "level"),
    [
        ({"baseline": ["X86_V2"], "found": ["X86_V3", "X86_V4", "AVX512_ICL"]}, "x86-64-v4"),
        ({"baseline": ["X86_V2"], "found": ["X86_V3"], "not found": ["X86_V4"]}, "x86-64-v3"),
        ({"baseline": ["X86_V2"], "not found": ["X86_V3", "X86_V4"]}, None),
        ({"baseline": ["X86_V2", "X86_V3"]}, "x86-64-v3"),
        ({"found": [*AVX2, "AVX512F", "AVX512CD", "AVX512_SKX"]}, "x86-64-v4"),
        ({"found": [*AVX2, "AVX512F", "AVX512CD", "AVX512_KNL"]}, "x86-64-v3"),
        ({"found": ["AVX", "AVX2"], "not found": ["F16C", "FMA3"]}, None),
        ({"baseline": ["NEON", "ASIMD"]}, "armv8-a"),
        ({"baseline": ["VSX", "VSX2"]}, None),
    ],
)
def test_the_level_is_the_best_that_numpy_found(monkeypatch, extensions, level):
    monkeypatch.setattr(np, "show_config", lambda _: {"SIMD Extensions": extensions})
    assert shipped.cpu_level.__wrapped__() == level


def test_a_librarys_name_follows_the_source_and_nothing_else(tmp_path):
    def name(package):
        return shipped.library_file(package, "linux", "x86-64-v3").name

    source = tmp_path / "a/inner/deep.py"
    source.parent.mkdir(parents=True)
    source.write_text("GAIN = 2")
    before = name(tmp_path / "a")
    copy = shutil.copytree(tmp_path / "a", tmp_path / "b")
    (copy / "__pycache__").mkdir()
    (copy / "inner/notes.toml").write_text("seed = 1")
    assert name(copy) == before
    source.write_text("GAIN = 3")
    assert name(tmp_path / "a") != before


@pytest.mark.parametrize("level", ["x86-64-v3", None])
def test_only_a_capable_processor_opens_a_library_and_a_bad_one_is_ignored(
    tmp_path, monkeypatch, level
):
    def refuse(name):
        opened.append(name)
        raise OSError

    opened = []
    (tmp_path / shipped.FOLDER).mkdir(parents=True)
    monkeypatch.setattr(shipped, "PACKAGE", tmp_path)
    monkeypatch.setattr(shipped, "cpu_level", lambda: level)
    monkeypatch.setattr(shipped.ctypes, "CDLL", refuse)
    monkeypatch.setitem(shipped.SUFFIXES, sys.platform, ".so")
    assert shipped.library.__wrapped__() is None
    assert len(opened) == (1 if level else 0)
