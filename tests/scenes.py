"""Runs tiny presets through the engine, for the engine's tests to share."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firesim import pipeline
from firesim.backend.threads import Pool
from firesim.effect.clock import moment
from firesim.effect.compile import compiled
from firesim.pipeline import Shot
from firesim.prepare import prepare
from firesim.renderer.draw.camera import Framing
from firesim.renderer.frame import FrameRenderer
from firesim.scene import resolve
from firesim.scene.loader import load, parse
from firesim.sim.schedule import parents_in
from firesim.sim.simulation import Simulation
from firesim.systems import SYSTEMS

SIZE = 96, 64
# The presets of particles alone. tests/fluid holds those with a fluid to the same, on small grids.
BUNDLED = sorted(
    file.stem
    for file in Path(__file__).parents[1].glob("presets/*.toml")
    if "[fluid]" not in file.read_text()
)

SHEET = """
[flow.heat]
position = { y = -24 }
rise = 40
lift = 60
pull = 0.5
puff = 0.5
height = 30
eddies = [{ size = 30, speed = 8 }]

[emitter.flame]
rate = 90
lifetime = 0.6
position = { y = -24 }
shape = "disc"
radius = 14
flow = "heat"
temperature = 1800
intensity = 0.3
alpha_over_life = [0, 1, 1, 0]
sheet = { rings = 8, points = 24, ring_radius = 6, wobble = 1, tongues = 0.2, mottle = 0.4 }
"""

PUFFS = """
[emitter.smoke]
rate = 3
lifetime = [1, 1.5]
position = { x = [-9, 9], y = -10 }
speed = 18
size = 26
spin = 60
color = "#999"
alpha_over_life = [0, 1, 0]
blend = "alpha"
lit = true
puff = { points = 900 }
"""

FAMILY = """
[collider.floor]
position = { y = -28 }

[emitter.spark]
rate = 9
lifetime = [0.6, 1.1]
speed = [30, 60]
spread = 120
gravity = 200
turbulence = 40
collide = "bounce"
size = 4
color = ["red", "#4cf"]
trail = 0.3

[emitter.chip]
parent = ["spark", "chip"]
on = "death"
generations = 2
burst = [1, 3]
start = 0.05
lifetime = [0.1, 0.3]
speed = 25
spread = 360
inherit_color = true
size = 5
blend = "alpha"

[emitter.dust]
parent = "spark"
on = "hit"
burst = 2
lifetime = 0.4
velocity = { x = [-20, 20], y = 12 }
flicker = 0.5
size = 3
"""

EVERYTHING = 'space = "3d"\ncamera = { tilt = 15, shutter = 0.02 }\n' + SHEET + PUFFS + FAMILY


def toml(keys: str) -> str:
    """A preset. Semicolons part lines, and keys before any table belong to an emitter `a`."""
    text = keys.replace(";", "\n")
    return text if "emitter." in text else f"[emitter.a]\n{text}"


def preset(text: str, **overrides: object):
    """`time__loop=True` overrides `time.loop`."""
    return parse(toml(text), overrides=_dotted(overrides))


def _dotted(overrides: dict[str, object]) -> dict[str, object]:
    return {key.replace("__", "."): value for key, value in overrides.items()}


class Flock(NamedTuple):
    """An emitter's living particles, in the order that they are drawn."""

    place: np.ndarray  # (particles, 3)
    velocity: np.ndarray
    age: np.ndarray  # seconds
    lifetime: np.ndarray
    key: np.ndarray


def history(text: str, times, **overrides: object) -> Iterator[dict[str, Flock]]:
    """The flocks by name at each time, which must be a whole number of steps."""
    simulation = Simulation(compiled(resolve(preset(text, **overrides)), SYSTEMS), Pool(1))
    for time in times:
        simulation.advance(time)
        simulation.world.manager.verify()
        yield {name: _flock(simulation, name, time) for name in simulation.effect.sources}


def flocks(text: str, time: float = 0, **overrides: object) -> dict[str, Flock]:
    return next(history(text, [time], **overrides))


def flock(text: str, time: float = 0, **overrides: object) -> Flock:
    return flocks(text, time, **overrides)["a"]


def _flock(simulation: Simulation, name: str, time: float) -> Flock:
    source, world = simulation.effect.sources[name], simulation.world
    now, rate = moment(source.clock, time), source.clock.rate
    assert now.back == 0
    parts = [Flock(np.zeros((0, 3)), np.zeros((0, 3)), *np.zeros((3, 0)))]
    for run in world.runs(source.group):
        particles, age, end, _ = parents_in(world.particles(run), now.step, is_root=False)
        place, key = particles.body.position.T, particles.identity.key_low
        everyone = place, particles.velocity.own.T, age / rate, end / rate, key
        parts.append(Flock(*(field[(age >= 0) & (age + 1e-4 < end)] for field in everyone)))
    return Flock(*map(np.concatenate, zip(*parts, strict=True)))


def rendered(stated, shots, pool) -> Iterator[FrameRenderer]:
    return pipeline.frames(prepare(stated, pool), shots, pool)


def exposures(
    text: str, times, size=SIZE, zoom=1.0, threads=1, **overrides
) -> Iterator[FrameRenderer]:
    """One unit is `zoom` pixels, and the origin is in the middle."""
    stated = preset(text, **{"image__width": SIZE[0], "image__height": SIZE[1], **overrides})
    shots = [Shot(time, Framing(*size, zoom)) for time in times]
    return rendered(stated, shots, Pool(threads))


def exposure(text: str, time: float = 0, **options) -> FrameRenderer:
    return next(exposures(text, [time], **options))


def films(text: str, times, **options) -> list[np.ndarray]:
    """Premultiplied linear RGBA. A warning from numpy would reach the user, so it is a failure."""
    with warnings.catch_warnings(action="error"):
        return [one.linear(transparent=True) for one in exposures(text, times, **options)]


def film(text: str, time: float = 0, **options) -> np.ndarray:
    return films(text, [time], **options)[0]


def shots(name: str, times, size=(80, 60), threads=1, **overrides) -> Iterator[FrameRenderer]:
    """A bundled preset's own view of itself, as a draft unless `quality` is given."""
    stated = load(name, overrides=_dotted({"quality": "draft", **overrides}))
    framing = Framing(*size, size[1] / stated.image.height)
    return rendered(stated, [Shot(time, framing) for time in times], Pool(threads))


def still_time(name: str) -> float:
    stated = load(name)
    return resolve(stated).warmup + stated.time.at


def red(text: str, time: float = 0, **options) -> np.ndarray:
    return film(text, time, **options)[..., 0].astype(float)


def offsets(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each pixel's centre from the picture's: to the right, and up."""
    rows, columns = np.indices(plane.shape[:2]) + 0.5
    return columns - plane.shape[1] / 2, plane.shape[0] / 2 - rows


def centroid(plane: np.ndarray) -> np.ndarray:
    return np.array([np.average(axis, weights=plane) for axis in offsets(plane)])


def covariance(plane: np.ndarray) -> np.ndarray:
    return np.cov([axis.ravel() for axis in offsets(plane)], aweights=plane.ravel(), ddof=0)


def from_srgb(levels: np.ndarray) -> np.ndarray:
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def to_srgb(light: np.ndarray) -> np.ndarray:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def assert_uniform(shares: np.ndarray) -> None:
    """Kolmogorov and Smirnov's test against [0, 1], which a fair sample fails once in 1500."""
    gap = np.abs(np.sort(shares) - (np.arange(len(shares)) + 0.5) / len(shares)).max()
    assert gap < 2 / np.sqrt(len(shares))
