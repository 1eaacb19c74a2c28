"""Tests that on every kind of particle, each key changes the picture or gets a note."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scenes import film, preset

from firesim.errors import InputError
from firesim.preset.emitter import Emitter, FlameSheet, Puff, Sprite, Sway
from firesim.scene import resolve

ART = (Path(__file__).parents[2] / "presets" / "art").as_posix()
WORLD = """camera.scale = 0.5; time.steps_per_second = 8; [flow.air]; rise = 9
    [collider.roof]; position.y = 900; normal = "down"; [emitter.p]; enabled = false; [emitter.a]"""
BASE = {"rate": 16, "lifetime": 0.6, "speed": 30, "size": 6, "shape": "ring", "radius": 8}
KINDS = {
    "dot": {"aspect": 0.5},
    "sprite": {"sprite.image": f"{ART}/glint.png"},
    "trail": {"trail": 0.2, "aspect": 0.5},
    "sheet": {"sheet.points": 8, "sheet.tear": 40},
    "puff": {"puff.points": 16},
}

SECOND = {"/emitter.p": {"enabled": True, "burst": 3, "lifetime": 0.3, "speed": 20, "color": "red"}}
PARENT, ROOF = SECOND | {"parent": "p"}, {"/collider.roof.position.y": 12}
RINGS, WOBBLE = {"sheet.rings": 3, "shape": "disc"}, {"sheet.wobble": 2}
# Each key's value, and the other keys that it needs. A slash leads one outside the emitter.
CASES = {
    "enabled": (False, SECOND),
    "visible": (False, SECOND),
    "rate": (24, {}),
    "burst": (4, {"rate": 0, "burst": 2, "start": 0.3}),
    "start": (0.2, {}),
    "stop": (0.3, {}),
    "ignite": (2, {}),
    "die_down": (0.6, {"stop": 0.6}),
    "sweep": ("left:2", {}),
    "parent": ("p", SECOND),
    "on": ("death", PARENT | {"rate": 0, "burst": 4}),
    "chance": (0.01, PARENT),
    "capacity": (2, {}),
    "generations": (1, PARENT | {"/emitter.p.generations": 1}),
    "steps_per_second": (30, {"gravity": 90}),
    "lifetime": (0.3, {}),
    "position": ({"x": 5}, {}),
    "move": ([[0, {}], [1, {"x": 20}]], {}),
    "shape": ("line", {"extent": {"x": 20}}),
    "radius": (4, {}),
    "extent": ({"x": 20}, {"shape": "box", "extent": {"x": 9, "y": 9}}),
    "path": ([{}, {"x": 9}], {"shape": "path", "path": [{}, {"x": -9}]}),
    "image": (f"{ART}/logo.png", {"shape": "image", "image": f"{ART}/glint.png", "extent.x": 20}),
    "direction": ("right", {}),
    "spread": (90, {}),
    "speed": (10, {}),
    "distance": (5, {}),
    "distance_end": (20, {}),
    "outward": (20, {}),
    "velocity": ({"x": 20}, {}),
    "inherit_velocity": (1, PARENT),
    "inherit_color": (True, PARENT),
    **dict.fromkeys(["gravity", "buoyancy", "radial", "tangential", "attraction"], (200, {})),
    "wind": ({"x": 90}, {}),
    "sway.strength": (90, {}),
    "sway.frequency": (3, {"sway.strength": 90}),
    "sway.wavelength": (30, {"sway.strength": 90}),
    "sway.phase": (90, {"sway.strength": 90}),
    "sway_over_life": ([1, 0], {"sway.strength": 90}),
    "turbulence": (200, {}),
    "turbulence_frequency": (2, {"turbulence": 200}),
    "zigzag": (1, {}),
    "drag": (3, {}),
    "flow": ("air", {}),
    **dict.fromkeys(["turn", "vortex", "rotation", "spin"], (70, {})),
    "center": ({"x": 20}, {"vortex": 70}),
    "axis": ({"z": -1}, {"vortex": 70}),
    "centripetal": (1, {}),
    "reach": (5, {"attraction": 200}),
    "collide": ("die", ROOF),
    "bounce": (1, ROOF | {"collide": "bounce"}),
    "friction": (1, ROOF | {"collide": "bounce", "velocity": {"x": 30}}),
    "size": (12, {}),
    "color": ("red", {}),
    "alpha": (0.5, {}),
    "intensity": (3, {}),
    "temperature": (1500, {}),
    "ramp": ("gas", {"temperature": 1500}),
    "firelight": (2, {}),
    "flicker": (1, {}),
    "flicker_frequency": (2, {"flicker": 1}),
    "blend": ("alpha", {}),
    "lit": (True, {"blend": "alpha"}),
    "aspect": (3, {}),
    "trail": (0.4, {}),
    "trail_taper": (0, {}),
    "sheet.points": (5, {}),
    "sheet.rings": (3, {}),
    "sheet.ring_radius": (3, RINGS),
    "sheet.taper": (0.8, RINGS),
    "sheet.close": (1, RINGS),
    "sheet.wobble": (2, {}),
    **dict.fromkeys(["sheet.tongues", "sheet.mottle", "sheet.ragged"], (0.4, {"alpha_end": 0})),
    "sheet.fray": (0.8, {"alpha_end": 0, "sheet.tongues": 0.4}),
    "sheet.noise_size": (5, WOBBLE),
    "sheet.noise_frequency": (9, WOBBLE),
    "sheet.tear": (10, {}),
    "sheet.flicker": (1, {}),
    "sheet.flicker_frequency": (2, {"sheet.flicker": 1}),
    "sheet.shutter": (0.3, {}),
    "puff.points": (32, {}),
    "puff.overlap": (3, {}),
    "puff.flatness": (0.6, {}),
    "puff.density": (2, {}),
    "puff.fray": (0.5, {}),
    "puff.fray_over_life": ([1, 5], {}),
    "puff.skin": (0.1, {"temperature": 1500}),
    "puff.skin_over_life": ([1, 0], {"temperature": 1500}),
    "sprite.image": (f"{ART}/logo.png", {}),
    "sprite.filter": ("nearest", {}),
    "sprite.columns": (2, {}),
    "sprite.rows": (2, {}),
    "sprite.cell": ("life", {"sprite.columns": 2}),
    "sprite.align": (True, {"velocity": {"x": 20}}),
}
ELSEWHERE = {"prop", "sites", "fluid"}  # tests/props, burn and fluid have them, with their needs
TABLES = {"sway": Sway, "sheet": FlameSheet, "puff": Puff, "sprite": Sprite}
KEYS = [key for key in Emitter.entries if key not in TABLES and key not in ELSEWHERE]
KEYS += [f"{name}.{key}" for name, table in TABLES.items() for key in table.entries]


def case(key: str) -> tuple[object, dict]:
    """`x_end` and `x_over_life` follow from `x`."""
    if key in CASES:
        return CASES[key]
    value, needs = CASES[start := key.removesuffix("_end").removesuffix("_over_life")]
    if key.endswith("_end"):
        return value, needs
    return ["white", "blue"] if start == "color" else [1, 0.2], needs | {start: value}


def overrides(keys: dict) -> dict:
    every = (BASE | keys).items()
    return {key[1:] if key[0] == "/" else f"emitter.a.{key}": value for key, value in every}


@cache
def picture(written: str) -> np.ndarray:
    return film(WORLD, 0.55, size=(24, 24), **json.loads(written))


@pytest.mark.parametrize("kind", KINDS)
def test_every_key_changes_the_picture_or_is_spoken_of(kind):
    silent, refused = [], []
    for key in KEYS:
        if (table := key.rpartition(".")[0]) in KINDS and table != kind:
            continue
        value, needs = case(key)
        before, after = (overrides(KINDS[kind] | needs | more) for more in ({}, {key: value}))
        try:
            changes = np.abs(picture(json.dumps(after)) - picture(json.dumps(before))).max() > 1e-3
        except InputError:
            refused.append(key)
            continue
        noted = not changes and any(f"a.{key} " in n for n in resolve(preset(WORLD, **after)).notes)
        silent += [] if changes or noted else [key]
    assert not silent
    expected = {"sheet": ["capacity", "collide", "bounce", "friction", "trail"], "puff": ["trail"]}
    assert refused == expected.get(kind, [])
