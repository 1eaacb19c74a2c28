"""The passes and the LUT rebuild the picture, by the manual's formula."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scenes import from_srgb, to_srgb

OpenEXR = pytest.importorskip("OpenEXR")

PASSES = "--layers " + " ".join(
    f"--pass {name}" for name in ["emission", "smoke", "props", "shadow", "light"]
)


def layers(file):
    channels = OpenEXR.File(file, separate_channels=True).channels()
    return lambda layer, names="RGB": np.dstack(
        [channels[f"{layer}.{one}"].pixels for one in names]
    )


def through_lut(file, light):
    """A plain reading of the format: a 1D table, then a trilinear 3D table with red fastest."""
    lines = [line.split() for line in Path(file).read_text().splitlines()[1:]]
    header = {line[0]: [*map(float, line[1:])] for line in lines[:4]}
    rows, count, side = (
        np.array(lines[4:], float),
        int(header["LUT_1D_SIZE"][0]),
        int(header["LUT_3D_SIZE"][0]),
    )
    at = np.interp(light, np.linspace(*header["LUT_1D_INPUT_RANGE"], count), rows[:count, 0]) * (
        side - 1
    )
    low, table = np.minimum(at.astype(int), side - 2), rows[count:].reshape(side, side, side, 3)
    found = 0
    for corner in np.ndindex(2, 2, 2):
        red, green, blue = np.moveaxis(low + corner, -1, 0)
        found += table[blue, green, red] * (1 - np.abs(low + corner - at)).prod(-1, keepdims=True)
    return found


def rebuilt(plate):
    layer = layers("fire.exr")
    effect = from_srgb(through_lut("look.cube", layer("emission") + layer("smoke")))
    clear = 1 - layer("emission", "A") - layer("smoke", "A")
    behind = np.maximum(from_srgb(plate / 255), 1e-4) * layer("light") * layer("shadow")
    return to_srgb((effect + clear * behind).clip(0, 1)) * 255


def landscape(brightness):
    y, x = np.indices((120, 160))
    sky, grass = (
        np.dstack([120 + y, 170 + y // 2, 240 + 0 * x]),
        np.dstack([70 + x // 4, 130 + 0 * y, 50 + y // 4]),
    )
    plate = (np.where((y < 50)[..., None], sky, grass) * brightness).astype(np.uint8)
    Image.fromarray(plate).save("plate.png")
    return plate


@pytest.mark.parametrize(
    ("preset", "brightness"), [("fire-pit", 1), ("campfire", 0.25), ("torch", 1)]
)
def test_the_formula_gives_the_finished_picture_within_two_levels(firesim, preset, brightness):
    plate, options = landscape(brightness), f"render {preset} --plate plate.png --quality draft"
    finished = firesim.picture(options)
    firesim.ok(f"{options} --transparent {PASSES} -o fire.exr -o look.cube")
    assert np.abs(finished - plate.astype(int)).max() > 100
    assert np.abs(rebuilt(plate) - finished).max() <= 2


def test_the_layers_of_a_burn_add_up_to_its_light(firesim):
    landscape(1)
    firesim.ok(f"burn plate.png --quality draft --transparent {PASSES} -o fire.exr")
    layer = layers("fire.exr")
    whole = OpenEXR.File("fire.exr", separate_channels=True).channels()["R"].pixels
    assert whole.max() > 1
    assert (layer("emission") + layer("smoke"))[..., 0] == pytest.approx(whole, abs=0.01)


def test_it_holds_over_a_background_too(firesim):
    options = "render torch --size 90x120 --quality draft --set image.background=skyblue"
    finished = firesim.picture(options)
    firesim.ok(f"{options} --transparent {PASSES} -o fire.exr -o look.cube")
    assert np.abs(rebuilt(np.array([135, 206, 235])) - finished).max() <= 2


def test_each_pass_holds_its_own_part(firesim):
    landscape(0.4)
    firesim.ok(
        f"render fire-pit --plate plate.png --height 20% --quality draft {PASSES} -o fire.exr"
    )
    layer = layers("fire.exr")
    assert (layer("shadow")[:, :8] == 1).all()
    assert (layer("light")[:, :8] == 1).all()
    assert layer("shadow")[104:108, 58:102].min() < 0.5
    assert layer("light")[85:, :, 0].max() > 1.2
    assert layer("emission", "A").max() > 0.5
    assert layer("props", "A")[100, 74:86].min() > 0.7
    assert layer("props", "A")[:70].max() == 0 < layer("smoke", "A")[:70].max()
    assert (layer("props") <= layer("smoke") + 0.01).all()
