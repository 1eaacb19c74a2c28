"""Every kernel of a GPU's compiles, with no driver, to PTX in single precision."""

import re

import pytest
from gpu.trials import device_kernels

from firesim.backend.arguments import Columns
from firesim.backend.cuda.kernel import DEVICE_KERNELS, ENTRY, OLDEST, device_kernel
from firesim.errors import RenderError

DOUBLE = re.compile(r"\.f64\b")  # a type; %f64 is only the name of a register
SMALL = "firesim.gpu.variants.copy_kept"


@pytest.fixture
def compiler():
    from firesim.backend.cuda import compiler

    return compiler


@pytest.fixture
def card():
    from firesim.backend.cuda import card

    return card


@pytest.mark.parametrize("name", device_kernels())
def test_a_kernel_compiles_without_float64(compiler, name):
    kernel = device_kernels()[name]
    ptx = compiler.ptx(kernel, OLDEST)
    assert not DOUBLE.search(ptx)
    assert re.search(r"\b(st|atom|red)\.", ptx), "it was optimised away"
    parameters = re.findall(rf"^\s*\.param \.(\w+) {ENTRY}_param_\d+", ptx, re.MULTILINE)
    assert parameters == ["u64"] * (kernel.block.size // 8)
    assert compiler.cubin(ptx, OLDEST).startswith(b"\x7fELF")


def test_a_float64_would_be_seen(compiler):
    @device_kernel
    def widening(columns: Columns, first: int, last: int) -> None:
        columns[0, first] = columns[0, first] * last + 0.1

    del DEVICE_KERNELS[widening.name]
    assert DOUBLE.search(compiler.ptx(widening, OLDEST))


def test_a_cubin_is_kept_for_each_gpu_and_made_again_if_damaged(
    compiler, card, tmp_path, monkeypatch
):
    monkeypatch.setenv("FIRESIM_CACHE_DIR", str(tmp_path))
    kernel = device_kernels()[SMALL]
    code = card.machine_code(kernel, 90)
    (file,) = tmp_path.glob("*/*")
    file.write_bytes(file.read_bytes()[:-9])
    assert card.machine_code(kernel, 90) == code != card.machine_code(kernel, 120)
    monkeypatch.delattr(compiler, "ptx")
    assert card.machine_code(kernel, 90) == code


def test_a_gpu_that_the_compiler_does_not_know_gets_one_line(card, tmp_path, monkeypatch):
    monkeypatch.setenv("FIRESIM_CACHE_DIR", str(tmp_path))
    with pytest.raises(RenderError, match=r"^[^\n]*--device cpu\.$"):
        card.machine_code(device_kernels()[SMALL], 990)
