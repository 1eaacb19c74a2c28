import pytest

import firesim
from firesim.backend.kernel import Kernel
from firesim.backend.threads import Pool


@pytest.mark.parametrize("preset", ["classic", "campfire"])
def test_a_first_run_compiles_what_the_picture_calls_and_no_more(monkeypatch, preset):
    def loaded(kernel, load=Kernel._loaded):
        called.add(kernel.name)
        return load(kernel)

    expected, called = set(), set()
    monkeypatch.setattr(Pool, "expect", lambda _, kernels: expected.update(k.name for k in kernels))
    monkeypatch.setattr(Kernel, "_loaded", loaded)
    firesim.render(firesim.load(preset, {"quality": "draft"}), size=(160, 120))
    assert expected - called <= {"firesim.sim.world.shift_rows"}  # a still may never need it
    assert called <= expected
