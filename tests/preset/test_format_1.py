"""Tests presets as the first release wrote them. The files in format-1/ must never change."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import firesim

FOLDER = Path(__file__).absolute().with_name("format-1")


def test_what_new_wrote_is_still_the_default_preset():
    starter, default = firesim.load(FOLDER / "starter.toml"), firesim.load()
    assert (starter.emitters, starter.adjust) == (default.emitters, default.adjust)


@pytest.mark.filterwarnings("ignore:.* has no effect")
def test_a_preset_with_every_key_keeps_its_picture():
    with Image.open(FOLDER / "every-key.png") as stored:
        error = np.abs(firesim.render(FOLDER / "every-key.toml").astype(int) - np.asarray(stored))
    assert error.mean() < 0.5
    assert np.quantile(error, 0.99) <= 4
