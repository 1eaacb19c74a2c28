"""Tests a sprite sheet's passes, used as a game's shader would use them."""

import json
from pathlib import Path

import numpy as np
import pytest


def premultiplied(sheet):
    colors = sheet / 255
    colors[..., :3] *= colors[..., 3:]
    return colors


def sampled(texture, u, v):
    """Bilinear, as a GPU's sampler is."""
    height, width = texture.shape[:2]
    x, y = (u * width - 0.5).clip(0, width - 1.001), (v * height - 0.5).clip(0, height - 1.001)
    left, top = x.astype(int), y.astype(int)
    across, down = (x - left)[..., None], (y - top)[..., None]
    upper = texture[top, left] * (1 - across) + texture[top, left + 1] * across
    lower = texture[top + 1, left] * (1 - across) + texture[top + 1, left + 1] * across
    return upper * (1 - down) + lower * down


def halfway(colors, motion, scale_uv, cells):
    """In one row: each cell pushed on by its vectors, and the next pulled back by its own."""
    height, width = colors.shape[:2]
    v, u = (np.indices((height, width - width // cells)) + 0.5) / [[[height]], [[width]]]
    halves = []
    for start, way in ((u, -0.5), (u + 1 / cells, 0.5)):
        shift = (sampled(motion, start, v)[..., :2] / 255 * 2 - 1) * scale_uv * way
        halves.append(sampled(colors, start + shift[..., 0], v + shift[..., 1]))
    return np.mean(halves, axis=0)


def decibels(picture, truth):
    return -10 * np.log10(np.mean((picture - truth) ** 2))


@pytest.mark.parametrize(("preset", "start", "fps"), [("torch", 3, 30), ("explosion", 0.3, 24)])
def test_motion_vectors_blend_cells_far_better_than_a_cross_fade(firesim, preset, start, fps):
    line = f"sheet {preset} --quality draft --warmup {start} --cell 128x128"
    (finer,) = firesim.report(f"{line} --grid 8x1 --fps {2 * fps} -o finer.png")["outputs"]
    line += f" --grid 5x1 --fps {fps} --fit '{finer['camera']}' --pass motion --motion-scale auto"
    truth = premultiplied(np.hstack(np.split(firesim.read("finer.png"), 8, axis=1)[1::2]))
    for green, rows in (("down", 1), ("up", -1)):  # in Unity, v counts from the bottom row
        colors = premultiplied(firesim.picture(f"{line} --motion-y {green}"))[::rows]
        motion = firesim.read("scratch.motion.png")[::rows]
        facts = json.loads(Path("scratch.motion.json").read_text())
        blended, faded = (
            decibels(halfway(colors, motion, scale, 5), truth[::rows])
            for scale in (facts["scale_uv"], 0)
        )
        assert blended > faded + 4
        assert (facts["green"], np.abs(motion[..., :2] - 128.0).max()) == (green, 127)


def linear(levels):
    return np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def test_smoke_relit_from_its_maps_is_near_a_true_render(firesim):
    line = "sheet smoke-plume --quality draft --grid 1x1 --cell 96x96 --fit 0.14,40,90"
    line += " --set image.tone=none --set camera.tilt=0 --set emitter.smoke.color=#bcbcbc"
    firesim.ok(f"{line} --pass lightmap -o s.png")
    a, b = (firesim.read(f"s.lightmap-{part}.png") / 255 for part in "ab")
    assert np.array_equal(a[..., 3], firesim.read("s.png")[..., 3] / 255)
    assert not b[..., 3].any()
    solid = a[..., 3] > 0.97

    def rendered(x, y, z):
        sun = f"--set light.sun.direction={{x={x},y={y},z={z}}} --set light.sun.color=white"
        sun += " --set light.sun.intensity=1 --set light.sky.intensity=0"
        return linear(firesim.picture(f"{line} {sun}")[..., 1][solid] / 255)

    def error(truth, x, y, z):
        """The shader weighs each map by the square of the light's part along its axis."""
        way, albedo = np.array([x, y, -z]), 0.5
        relit = np.where(way > 0, a[solid, :3], b[solid, :3]) @ way**2 * 1.5 * albedo
        return np.abs(relit - truth).mean() / truth.mean()

    for along_an_axis in ((1, 0, 0), (0, -1, 0), (0, 0, 1)):
        assert error(rendered(*along_an_axis), *along_an_axis) < 0.03
    for x, y, z in ((0.7, 0.5, 0.5), (-0.6, 0.62, 0.5)):
        truth = rendered(x, y, z)
        mirrored = error(truth, -x, y, z), error(truth, x, -y, z), error(truth, x, y, -z)
        assert error(truth, x, y, z) < min(0.35, *mirrored)


def test_maps_from_half_the_dots_of_fine_puffs_stay_close(firesim):
    line = "sheet smoke-plume --grid 1x1 --cell 96x96 --fit 0.14,40,90 --set image.tone=none"
    line += " --set emitter.smoke.color=#bcbcbc --set light.sun.direction={x=1,y=0,z=0}"
    line += " --set light.sun.color=white --set light.sun.intensity=1 --set light.sky.intensity=0"
    color = firesim.picture(f"{line} --pass lightmap") / 255
    solid = color[..., 3] > 0.97
    relit = firesim.read("scratch.lightmap-a.png")[solid, 0] / 255 * 1.5 * 0.5
    truth = linear(color[solid, 1])
    assert np.abs(relit - truth).mean() < 0.1 * truth.mean()


def test_emission_is_in_the_second_map(firesim):
    line = "sheet dot.toml --grid 1x1 --cell 32x32 --fit 2,32,16 --pass lightmap -o s.png"
    assert "has neither" in firesim.ok(f"{line} --set emitter.dot.intensity=3").err
    a, b = (firesim.read(f"s.lightmap-{part}.png") for part in "ab")
    assert (a[16, 16].tolist(), b[16, 16, :3].any()) == ([0, 0, 0, 255], False)
    assert b[16, 16, 3] == pytest.approx(255 * 3 / 4, abs=2)


def test_normals_and_depth_are_those_of_a_ball_and_of_a_puff(firesim):
    Path("both.toml").write_text(
        """
        space = "3d"
        time.warmup = 0
        prop.ball = { shape = "sphere", radius = 20, position = { x = -30, z = 10 } }
        [emitter.puff]
        burst = 1
        position = { x = 30, z = -20 }
        size = 44
        puff = { points = 3000, density = 20 }
        blend = "alpha"
        lit = true
        """
    )
    line = "sheet both.toml --grid 1x1 --cell 128x64 --duration 0.1 --fit 1,64,32 --feather 0"
    firesim.ok(f"{line} --pass normal --pass depth -o s.png")
    color, normal, depth = (firesim.read(f"s{name}.png") for name in ("", ".normal", ".depth"))
    assert np.array_equal(normal[..., 3], color[..., 3])
    assert np.array_equal(depth[..., 3], color[..., 3])
    normal, units = normal[..., :3] / 127.5 - 1, (depth[..., 0] / 255 - 0.5) * 128
    assert np.linalg.norm(normal, axis=2) == pytest.approx(1, abs=0.02)
    assert normal[21, 43] == pytest.approx([9.5 / 20, 10.5 / 20, 0.706], abs=0.06)
    assert units[21, 43] == pytest.approx(10 + 20 * 0.706, abs=1)
    puff = normal[12:52, 74:114]
    assert puff[:, :10, 0].mean() < -0.2 < 0.2 < puff[:, -10:, 0].mean()
    assert puff[-10:, :, 1].mean() < -0.2 < 0.2 < puff[:10, :, 1].mean()
    assert -20 + 8 < units[28:36, 90:98].mean() < -20 + 24
