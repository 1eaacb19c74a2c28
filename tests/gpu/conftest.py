"""`pool` is an imitation of a GPU, or with FIRESIM_TEST_GPU=real the real one."""

import os
from importlib.util import find_spec

import pytest

from firesim import pipeline
from firesim.backend.cuda.pool import _device
from firesim.backend.threads import Pool

IS_REAL = os.environ.get("FIRESIM_TEST_GPU") == "real"


@pytest.fixture(autouse=True)
def _extra():
    if not (IS_REAL or find_spec("numba_cuda")):
        pytest.skip("needs the cuda extra")
    _device.cache_clear()
    yield
    _device.cache_clear()


@pytest.fixture
def imitated(monkeypatch):
    from gpu import imitation

    return imitation.install(monkeypatch)


@pytest.fixture
def pool(request):
    if not IS_REAL:
        request.getfixturevalue("imitated")
    with pipeline.engine("cuda", Pool(1)) as opened:
        yield opened
