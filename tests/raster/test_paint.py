"""Compares the rasterizer with a plain painter, which blends one dot at a time."""

from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import exposure, exposures, film, flocks, from_srgb, offsets, preset

import firesim
from firesim.backend.threads import Pool
from firesim.job.passes.particles import mask
from firesim.renderer.raster import bins, paint, resolution
from firesim.renderer.raster.depth import NOTHING, DepthBuffer


class Dot(NamedTuple):
    x: float
    y: float
    z: float
    size: float
    color: tuple[int, int, int]
    alpha: float
    blend: str
    aspect: float = 1
    rotation: float = 0

    def keys(self):
        return f"""burst = 1; position = {{ x = {self.x}, y = {self.y}, z = {self.z} }}
            size = {self.size}; color = "#{bytes(self.color).hex()}"; alpha = {self.alpha}
            blend = "{self.blend}"; aspect = {self.aspect}; rotation = {self.rotation}"""


def painted(dots, width, height, display=False, unhidden=lambda z: 1):
    """Far to near, and otherwise in the order given."""
    canvas = np.zeros((height, width, 4))
    right, up = offsets(canvas)
    for dot in sorted(dots, key=lambda dot: dot.z):
        turned = (right - dot.x + 1j * (up - dot.y)) * np.exp(-1j * np.radians(dot.rotation))
        q = (turned.real**2 + (turned.imag / dot.aspect) ** 2) / (dot.size / 2) ** 2
        weight = dot.alpha * (q < 1) * (np.exp(-3 * q) if display else (1 - q) ** 3)
        weight *= unhidden(dot.z)
        color, covers = np.array(dot.color) / 255, dot.blend == "alpha"
        canvas *= 1 - weight[..., None] * covers
        canvas += weight[..., None] * [*(color if display else from_srgb(color)), covers]
        if display:
            canvas = canvas.clip(0, 1)
    return canvas


def scattered(count, width, height, depths=(0,)):
    """Small and large, round and oval, and some partly or wholly outside the picture."""
    random = np.random.default_rng(width)
    return [
        Dot(
            *random.uniform(-0.6, 0.6, 2) * (width + 8, height + 8),
            z=random.choice(depths),
            size=8 * 20 ** random.random() ** 2,
            color=random.integers(256, size=3).tolist(),
            alpha=random.uniform(0.2, 1),
            blend=random.choice(["add", "alpha"]),
            aspect=random.choice([1, 0.5, 6]),
            rotation=random.uniform(0, 360),
        )
        for _ in range(count)
    ]


def scene(dots):
    return "\n".join(f"[emitter.dot{index}]; {dot.keys()}" for index, dot in enumerate(dots))


@pytest.mark.parametrize("size", [(1, 1), (3, 70), (63, 5), (64, 64), (65, 67), (201, 131)])
def test_dots_in_linear_light(size):
    dots = scattered(60, *size)
    assert_allclose(film(scene(dots), size=size), painted(dots, *size), atol=1e-4)


def test_dots_blended_as_display_values_are_clipped_after_each():
    dots, size = scattered(120, 130, 90), (130, 90)
    found = exposure(scene(dots), size=size, image__blend_space="display").picture("premultiplied")
    wanted = painted(dots, *size, display=True)
    assert np.mean(wanted[..., :3] == 1) > 0.02
    assert_allclose(found, wanted * 255, atol=2)


def test_depth_decides_and_then_the_order_in_the_file():
    dots = scattered(120, 130, 90, depths=(-1e6, -3.5, -1e-9, 0, 1e-9, 2, 2.000001, 7e5))
    assert_allclose(
        film(scene(dots), size=(130, 90), space="3d"), painted(dots, 130, 90), atol=1e-4
    )


@pytest.mark.parametrize("softness", [0, 6])
def test_surfaces_hide_splats_pixel_by_pixel(softness, monkeypatch):
    """From the left, tiles that hold a slope with an outline, nothing, and a near wall."""
    size = 3 * paint.TILE - 9, 70
    rows, columns = np.indices(size[::-1], dtype=np.float32)
    regions = [columns < paint.TILE, columns < 2 * paint.TILE]
    near, far = (
        np.select(regions, [rows / 5 - 7.1, NOTHING], 99),
        np.where(rows < 30, NOTHING, -8.5),
    )
    share = np.where(regions[0], np.clip(columns / 40 - 1, 0, 1), 1)

    def unhidden(z):
        sunk = np.clip((z - np.stack([near, far])) / max(softness, 1e-6) + 0.5, 0, 1)
        return np.sum([share, 1 - share] * sunk * sunk * (3 - 2 * sunk), axis=0)

    dots = scattered(90, *size, depths=(-20, -9, -3, 0, 4, 20))
    shot = exposure(scene(dots), size=size, space="3d")
    depth = DepthBuffer(near, far, share, softness, Pool(1))
    monkeypatch.setattr(type(shot.view), "collider_depth", lambda _: depth)
    found = shot.linear(transparent=True)
    assert_allclose(found, painted(dots, *size, unhidden=unhidden), atol=1e-4)
    masks = [mask(shot, f"dot{index}") for index, dot in enumerate(dots) if dot.blend == "alpha"]
    assert_allclose(sum(masks), found[..., 3], atol=1e-4)


CROWD = """burst = 5000; position = { x = [-40, 40], y = [-9, 9], z = [-9, 9] }; size = 6
    blend = "alpha"; alpha = 0.5"""
CROWDS = f'[emitter.a]; {CROWD}; color = "red"; [emitter.b]; {CROWD}; color = "blue"'


def test_a_crowd_is_sorted_by_depth():
    places = flocks(CROWDS, space="3d")
    dots = [
        Dot(*place, 6, color, 0.5, "alpha")
        for name, color in (("a", (255, 0, 0)), ("b", (0, 0, 255)))
        for place in places[name].place
    ]
    assert_allclose(
        film(CROWDS, size=(70, 9), threads=3, space="3d"), painted(dots, 70, 9), atol=1e-4
    )


def test_at_one_depth_the_youngest_is_on_top():
    text = """rate = 30; velocity = { x = 40 }; size = 20; blend = "alpha"
        color_over_life = ["red", "blue"]"""
    wanted = np.zeros((64, 96, 4))
    right, up = offsets(wanted)
    for age in np.arange(29, -1, -1) / 30:
        weight = np.maximum(1 - ((right - 40 * age) ** 2 + up**2) / 100, 0)[..., None] ** 3
        wanted += weight * ([1 - age, 0, age, 1] - wanted)
    assert_allclose(film(text, 2), wanted, atol=1e-4)


def test_painting_a_few_tiles_at_a_time_changes_nothing(monkeypatch):
    whole = film(CROWDS, size=(200, 130), zoom=3, space="3d")
    monkeypatch.setattr(bins, "MOST_ENTRIES", 300)
    assert_array_equal(film(CROWDS, size=(200, 130), zoom=3, threads=2, space="3d"), whole)


@pytest.mark.parametrize("space", ["2d", "3d"])
def test_scattered_splats_are_regrouped_and_painted_the_same(monkeypatch, space):
    def picture():
        return film(CROWDS, size=(900, 400), zoom=12, space=space)

    calls, kernel = [], bins.regroup
    monkeypatch.setattr(bins, "regroup", lambda *given: calls.append(kernel(*given)))
    regrouped = picture()
    assert len(calls) == 1
    monkeypatch.setattr(paint, "SCATTERED", 1000)
    assert_array_equal(picture(), regrouped)
    assert len(calls) == 1


@pytest.mark.parametrize("size", [(16_384, 1), (1, 16_384)])
def test_the_far_ends_of_the_longest_picture(size):
    dots = [Dot(*end * (np.array(size) > 1), 0, 30, (255, 0, 0), 1, "add") for end in (-8190, 8190)]
    assert_allclose(film(scene(dots), size=size), painted(dots, *size), atol=1e-4)


BILLOWS = """[emitter.a]; burst = 5; size = 60; position = { x = [-20, 20], z = [-20, 20] }
    velocity = { x = 3 }; blend = "alpha"; lit = true; puff = { points = 1500, density = 8 }
    [emitter.b]; burst = 400; size = 1.5; intensity = 0.3
    position = { x = [-50, 50], y = [-30, 30], z = [-40, 40] }"""


@pytest.mark.parametrize("zoom", [1.5, 3.3, 7], ids=["half", "quarter", "eighth"])
def test_crowded_tiles_look_and_move_as_they_do_painted_exactly(monkeypatch, zoom):
    def clip():
        view = {"size": (round(90 * zoom), round(60 * zoom)), "zoom": zoom, "space": "3d"}
        return np.array([one.picture() for one in exposures(BILLOWS, [0, 0.1, 0.2], **view)], float)

    quick = clip()
    monkeypatch.setattr(resolution, "CROWDED", np.inf)
    error = quick - clip()
    assert error.any()
    for noise in (error, np.diff(error, axis=0)):
        assert 10 * np.log10(255**2 / np.mean(noise**2)) > 45


def test_a_crowded_clip_has_the_same_bytes_on_any_threads_and_frame_by_frame():
    """With more than one thread, the next step is taken while a frame is painted."""
    size = {"image__width": 300, "image__height": 200, "camera__scale": 3.3, "image__bloom": 0.2}
    stated = preset(BILLOWS, space="3d", time__duration=0.12, time__warmup=0, **size)
    alone, shared = (np.array([*firesim.frames(stated, threads=n)]) for n in (1, 3))
    assert_array_equal(shared, alone)
    assert_array_equal(firesim.render(stated.replace(time=stated.time.replace(at=0.08))), alone[2])


GRIT = (
    BILLOWS.partition("[emitter.b]")[0]
    + """[emitter.b]; burst = 60000; size = 1.2
    blend = "alpha"; color = "tan"; position = { x = [-30, 10], y = [-20, 20], z = 60 }"""
)


def test_smoke_behind_fine_grit_goes_on_a_coarse_grid_and_looks_the_same(monkeypatch):
    def picture():
        return exposure(GRIT, size=(420, 280), zoom=4.6, space="3d").picture()

    def without_last_fine(*given, plans=bins.plans):
        found = plans(*given)
        found[:, -1] = 0xFFFFFFFF
        return found

    quick = picture().astype(float)
    monkeypatch.setattr(bins, "plans", without_last_fine)
    error = quick - picture()
    assert error.any()
    assert 10 * np.log10(255**2 / np.mean(error**2)) > 45


@pytest.mark.parametrize(
    ("text", "zoom"), [(BILLOWS, 3.3), (BILLOWS, 9), (GRIT, 4.6)], ids=range(3)
)
def test_blank_rows_change_no_byte(text, zoom):
    """A clip keeps dead rows that a still never had, so their packets differ."""
    shot = exposure(text, size=(300, 200), zoom=zoom, space="3d")
    splats = shot.draw().splats
    splats.color = np.random.default_rng(0).random((3, len(splats))) * 0.1
    whole = shot.paint(splats)
    gaps = np.random.default_rng(1).integers(len(splats), size=len(splats) // 5)
    spaced = type(splats)(np.ascontiguousarray(np.insert(splats.columns, gaps, 0, axis=1)))
    again = shot.paint(spaced)
    assert_array_equal(again.planes, whole.planes)
    assert_array_equal(again.inked, whole.inked)
    assert np.mean(whole.planes[3] == 1) > 0.1
