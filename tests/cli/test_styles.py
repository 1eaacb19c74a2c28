import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from firesim.scene.style import FIRE, SMOKE

PALETTE = ["1a1c2c", "5d275d", "b13e53", "ef7d57", "ffcd75", "f4f4f4", "94b0c2", "566c86", "38b764"]
TORCH = "toon-torch --quality draft"


def rgba(name):
    with Image.open(name) as image:
        return np.asarray(image.convert("RGBA"))


def colors_in(pixels):
    return {tuple(color) for color in pixels[pixels[..., 3] == 255][:, :3].tolist()}


def strays(pixels):
    """Pixels, clear or not, that touch none of their own colour."""
    words = np.pad(np.where(pixels[..., 3], pixels.view(np.uint32)[..., 0], 0), 1)
    steps = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]
    return np.all([np.roll(words, step, (0, 1)) != words for step in steps], axis=0).sum()


@pytest.mark.parametrize("effect", [f"{TORCH} --loop", "toon-blast --set style.outline=true"])
def test_pixel_art_is_indexed_clean_and_in_the_palette(firesim, effect):
    Path("game.hex").write_text("\n".join(PALETTE))
    line = f"sheet {effect} --style pixel --palette game.hex --grid 6x1 --cell 32x48 -o s.png"
    (entry,) = firesim.report(line)["outputs"]
    assert all(axis == round(axis) for axis in entry["pivot"])
    with Image.open("s.png") as image:
        assert image.mode == "P"
        assert bytes(image.getpalette()).hex().startswith("".join(PALETTE))
    pixels = rgba("s.png")
    assert set(np.unique(pixels[..., 3])) == {0, 255}
    assert {bytes(color).hex() for color in colors_in(pixels)} <= set(PALETTE)
    assert len(colors_in(pixels)) >= 4
    assert strays(pixels) == 0
    for cell in np.split(pixels[..., 3], 6, axis=1):
        assert cell.any()
        assert cell[1:-1, 1:-1].sum() == cell.sum()


def test_zoom_repeats_each_pixel_and_a_gif_holds_the_same_colours(firesim):
    line = f"render {TORCH} --style pixel --size 24x32 --duration 0.12 --transparent"
    firesim.ok(f"{line} -o '{{frame}}.png'")
    firesim.ok(f"{line} --zoom 3 -o big.gif")
    with Image.open("big.gif") as gif:
        frames = [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(gif)]
    assert len(frames) == 3
    for number, frame in enumerate(frames):
        wanted = rgba(f"{number}.png").repeat(3, axis=0).repeat(3, axis=1)
        assert np.array_equal(frame * (frame[..., 3:] > 0), wanted)


def test_a_zoomed_sheet_scales_its_metadata(firesim):
    line = f"sheet {TORCH} --style pixel --grid 2x1 --cell 16x24 --gutter 1 --meta texturepacker"
    small, big = (firesim.report(f"{line} --zoom {n} -o {n}.png")["outputs"][0] for n in (1, 2))
    assert np.array_equal(rgba("2.png"), rgba("1.png").repeat(2, axis=0).repeat(2, axis=1))
    assert big["pivot"] == [2 * axis for axis in small["pivot"]]
    assert json.loads(Path("2.json").read_text())["meta"]["size"] == {"w": 64, "h": 48}


def test_a_frame_alone_is_the_clips_and_bands_do_not_pump(firesim):
    line = f"render {TORCH} --size 90x120 --transparent"
    firesim.ok(f"{line} --duration 0.4 --fps 50 -o '{{frame}}.png' --threads 2")
    frames = [rgba(f"{number}.png") for number in range(20)]
    assert np.array_equal(firesim.picture(f"{line} --at 0.3 --threads 1"), frames[15])
    areas = np.array([[(f[..., :3] == color).all(axis=2).sum() for color in FIRE] for f in frames])
    assert areas.min() > 20
    assert (np.abs(np.diff(areas, axis=0)).max(axis=0) < 0.3 * areas.mean(axis=0)).all()


def test_a_blast_cools_from_fire_to_smoke(firesim):
    line = "render toon-blast --size 64x64 --transparent --at"
    early, late = (colors_in(firesim.picture(f"{line} {time}")) for time in (0.1, 0.95))
    assert FIRE[-1] in early
    assert set(SMOKE) <= late
    assert not late & set(FIRE)


def test_colours_follow_adjust_color_and_style_colors(firesim):
    line = f"render {TORCH} --style pixel --size 32x40 --transparent -o f.png --set"
    firesim.ok(f"{line} adjust.color=gas")
    assert all(blue > red for red, _, blue in colors_in(rgba("f.png")))
    firesim.ok(f'{line} \'style.colors=["red", "lime"]\'')
    assert colors_in(rgba("f.png")) == {(255, 0, 0), (0, 255, 0)}


def test_each_placed_effect_has_its_own_colours(firesim):
    Path("two.toml").write_text(
        """
        style.kind = "pixel"
        effect.a = { preset = "toon-torch", position = { x = -200, y = -200 } }
        effect.b = { preset = "toon-torch", position = { x = 200 }, adjust.color = "gas" }
        """
    )
    firesim.ok("render two.toml --quality draft --size 64x48 --transparent -o f.png")
    left, right = map(colors_in, np.split(rgba("f.png"), 2, axis=1))
    assert left == set(FIRE)
    assert len(right) >= 3
    assert not left & right


def test_props_are_drawn_in_flat_colours_in_front_of_the_flame(firesim):
    wall = 'prop.wall = { shape = "box", color = "#00ff00", position = { y = 50, z = 200 } }'
    Path("wall.toml").write_text(f'extends = "toon-torch"\n{wall}')
    pixels = firesim.picture("render wall.toml --quality draft --size 100x100 --transparent")
    assert pixels[74, 50, :3].tolist() in ([0, 255, 0], [0, 143, 0])
    assert set(FIRE[:3]) <= colors_in(pixels[:64])  # the core is behind the wall


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("glow.toml --style toon", 0, "glows by dots"),
        ("glow.toml --style toon --set emitter.fire.enabled=false", 0, "only thin smoke"),
        ("glow.toml --zoom 2", 0, "style.zoom has no effect without a style"),
        ("glow.toml --style toon --pass normal", 2, "Add --style none"),
    ],
)
def test_what_a_style_cannot_serve_is_said(firesim, line, status, message):
    outcome = firesim(f"render {line} -o f.png")
    assert (outcome.status, message in outcome.err) == (status, True)


def test_a_batch_takes_the_options_of_styles_and_sheets(firesim):
    Path("p.hex").write_text("\n".join(PALETTE))
    job = {
        "preset": "glow.toml",
        "style": "pixel",
        "palette": "p.hex",
        "zoom": 2,
        "output": "a.png",
    }
    job |= {"grid": "4x1", "cell": "16x16", "phases": [1, 2, 1], "fit": [0.5, 8, 12], "feather": 1}
    Path("jobs.jsonl").write_text(json.dumps(job))
    firesim.ok("batch --from jobs.jsonl --jobs 1")
    line = "--grid 4x1 --cell 16x16 --phases 1,2,1 --fit 0.5,8,12 --feather 1"
    firesim.ok(f"sheet glow.toml --style pixel --palette p.hex --zoom 2 {line} -o b.png")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_flicker_does_not_reach_the_bands(firesim):
    line = f"render {TORCH} --size 40x40 --set emitter.flame.sheet.flicker"
    assert np.array_equal(firesim.picture(f"{line}=1"), firesim.picture(f"{line}=0"))
