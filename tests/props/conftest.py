import pytest
from scenes import rendered

from firesim import pipeline
from firesim.backend.threads import Pool
from firesim.renderer.draw.camera import Framing
from firesim.scene.loader import parse


@pytest.fixture
def exposed(tmp_path):
    """Top-level lines of a 3D preset in; its first moment out, 64 pixels a side."""

    def expose(*lines, time=0.0):
        preset = parse("\n".join(['space = "3d"', *lines]), folder=tmp_path)
        shot = pipeline.Shot(time, Framing(64, 64))
        return next(rendered(preset, [shot], Pool(1)))

    return expose


@pytest.fixture
def linear(exposed):
    return lambda *lines, **options: exposed(*lines, **options).linear(transparent=True)
