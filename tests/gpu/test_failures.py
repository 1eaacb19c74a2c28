"""Without a usable GPU there is one line, status 1 and no file. The CPU never touches CUDA."""

import os
import re
import subprocess
import sys

import pytest

import firesim
from firesim.cli.main import run
from firesim.errors import InputError, RenderError

LINE = "render classic --size 40x30 --duration 0.2 --device cuda --json -o a.gif"


@pytest.fixture
def complaint(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def fail():
        status, (out, err) = run(LINE.split()), capsys.readouterr()
        err = re.sub(r"firesim: compiling .*\n", "", err)  # the encoder's, if the cache is empty
        assert (status, out, err.count("\n"), [*tmp_path.iterdir()]) == (1, "", 1, [])
        assert "--device cpu" in err
        return err

    return fail


def test_without_numba_cuda(complaint, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    assert 'pip install "firesim[cuda]"' in complaint()


def test_without_cupy(complaint, monkeypatch):
    monkeypatch.delitem(sys.modules, "firesim.backend.cuda.card", raising=False)
    monkeypatch.setitem(sys.modules, "cupy", None)
    assert 'pip install "firesim[cuda]"' in complaint()


@pytest.mark.parametrize(("version", "said"), [(0, "none was found"), (12_040, "has CUDA 12")])
def test_without_a_recent_driver(complaint, monkeypatch, version, said):
    monkeypatch.setattr("firesim.backend.cuda.card.runtime.driverGetVersion", lambda: version)
    assert said in complaint()


def test_without_a_gpu(complaint, imitated):
    from cupy.cuda.runtime import CUDARuntimeError

    def no_device():
        raise CUDARuntimeError(100)

    imitated.cuda.Device = no_device
    assert "no CUDA-capable device" in complaint()


def test_with_too_old_a_gpu(complaint, imitated):
    imitated.cuda.Device().compute_capability = "61"
    assert "has 6.1" in complaint()


def test_with_too_little_memory(complaint, imitated):
    imitated.room = 60_000  # the particles fit, and the film does not
    assert "too little free memory" in complaint()
    with pytest.raises(RenderError, match="too little free memory"):
        firesim.render("classic", device="cuda")


@pytest.mark.parametrize(("status", "said"), [(2, "too little free"), (700, "IllegalAddress")])
def test_a_failure_of_the_gpu_midway(complaint, imitated, status, said):
    from cupy.cuda.runtime import CUDARuntimeError

    fetch = imitated.asnumpy

    def failing(array):
        if imitated.downloaded > 2 * 40 * 30 * 3:
            raise CUDARuntimeError(status)
        return fetch(array)

    imitated.asnumpy = failing
    assert said in complaint()


def test_an_unknown_device_is_refused_at_once():
    with pytest.raises(InputError, match="device"):
        firesim.frames("classic", device="gpu")


def test_the_cpu_imports_nothing_of_cuda():
    script = "import sys, firesim; firesim.render('campfire', size=(8, 8)); print(*sys.modules)"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    loaded = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert "firesim.renderer.raster.paint" in loaded
    assert not {"cuda", "cupy", "numba_cuda", "gpu"} & set(loaded.replace(".", " ").split())
