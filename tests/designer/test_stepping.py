"""Compares imported effects with the format's equations, stepped as a game would."""

import math
from pathlib import Path
from random import Random

import numpy as np
import pytest
from PIL import Image
from scenes import centroid, flocks

import firesim
from firesim.designer import translated

pytestmark = pytest.mark.filterwarnings(r"ignore:a\.p(ex|list)")

CHANNELS = "Red", "Green", "Blue", "Alpha"
VARIANCES = {
    "radialAcceleration": "radialAccelVariance",
    "tangentialAcceleration": "tangentialAccelVariance",
}
# The file's name, what it adds, and which way its y points on the screen.
RUNTIMES = {
    "Cocos": ("a.plist", {}, 1),
    "flipped Cocos": ("a.plist", {"yCoordFlipped": -1}, 1),
    "71squared": ("a.pex", {"yCoordFlipped": 1}, 1),
    "Starling": ("a.pex", {}, -1),
}
FLIGHT = {
    "angle": 30,
    "speed": 70,
    "gravityx": -25,
    "gravityy": 20,
    "radialAcceleration": -30,
    "tangentialAcceleration": 35,
    "maxRadius": 99,  # unused in this mode
}
ORBIT = {
    "emitterType": 1,
    "angle": 30,
    "maxRadius": 100,
    "minRadius": 20,
    "rotatePerSecond": 140,
    "speed": 99,  # unused in this mode, as are the next two
    "gravityy": 99,
    "sourcePositionVariancex": 99,
}


class Particle:
    def __init__(self, keys, draws):
        def drawn(name, variance=None):
            variance = variance or VARIANCES.get(name, f"{name}Variance")
            return keys.get(name, 0) + keys.get(variance, 0) * draws.uniform(-1, 1)

        def color(when):
            levels = [drawn(f"{when}Color{c}", f"{when}ColorVariance{c}") for c in CHANNELS]
            return np.clip(levels, 0, 1)

        self.keys, self.age, self.life = keys, 0.0, drawn("particleLifespan")
        self.angle, speed = math.radians(drawn("angle")), drawn("speed")
        self.x, self.y = (drawn("", f"sourcePositionVariance{axis}") for axis in "xy")
        self.vx, self.vy = speed * math.cos(self.angle), speed * math.sin(self.angle)
        self.radial, self.tangential = map(drawn, VARIANCES)
        self.radii = drawn("maxRadius"), drawn("minRadius")
        self.turning = math.radians(drawn("rotatePerSecond"))
        self.sizes = max(drawn("startParticleSize"), 0), max(drawn("finishParticleSize"), 0)
        self.colors = color("start"), color("finish")

    def step(self, dt):
        self.age += dt
        flip = self.keys.get("yCoordFlipped", 1)
        if self.keys["emitterType"] == 1:
            self.angle += self.turning * dt
            radius = self.now(self.radii)
            self.x, self.y = -radius * math.cos(self.angle), -radius * math.sin(self.angle) * flip
            return
        distance = math.hypot(self.x, self.y) or math.inf
        x, y = self.x / distance, self.y / distance
        self.vx += (self.keys.get("gravityx", 0) + self.radial * x - self.tangential * y) * dt
        self.vy += (self.keys.get("gravityy", 0) + self.radial * y + self.tangential * x) * dt
        self.x, self.y = self.x + self.vx * dt * flip, self.y + self.vy * dt * flip

    def now(self, ends):
        return ends[0] + (ends[1] - ends[0]) * self.age / self.life


def one_particle(keys, age):
    particle = Particle(keys, Random(0))
    for _ in range(4000):
        particle.step(age / 4000)
    return particle


def crowd(keys, seconds, dt=1 / 120):
    """Emission waits while the emitter is full."""
    draws, alive, owed, cap = Random(1), [], 0.0, int(keys["maxParticles"])
    rate = cap / max(keys["particleLifespan"], 0.01)
    for step in range(round(seconds / dt)):
        if len(alive) < cap and not 0 <= keys["duration"] <= step * dt:
            owed += rate * dt
        while owed >= 1 and len(alive) < cap:
            alive.append(Particle(keys, draws))
            owed -= 1
        alive = [one for one in alive if one.age + dt < one.life]
        for one in alive:
            one.step(dt)
    return alive


def picture(file, time, **overrides):
    """From 0 to 1, one pixel to a unit, with the emitter in the middle."""
    view = {"image.width": 320, "image.height": 320, "camera.scale": 1, "camera.target": {}}
    moment = {"time.warmup": 0, "time.at": time, "image.background": "black"}
    return firesim.render(firesim.load(file, view | moment | overrides), bits=16) / 65535


def lone(file, age, **overrides):
    """One particle with a life of 2 s is due every 2 s."""
    return picture(file, 2 + age, **overrides)


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("motion", [FLIGHT, ORBIT], ids=["gravity", "radial"])
def test_a_particle_follows_the_path_size_and_colour(editor, runtime, motion):
    name, flag, up = RUNTIMES[runtime]
    fade = editor.color("startColor", 1, 0.5, 0.2, 0.9) | editor.color(
        "finishColor", 0, 1, 0.6, 0.3
    )
    keys = editor.effect(finishParticleSize=30, sourcePositionx=160, **motion, **fade, **flag)
    for age in (0.25, 1.0, 1.8):
        expected, seen = one_particle(keys, age), lone(editor.save(name, keys), age)
        *color, alpha = expected.now(expected.colors)
        assert centroid(seen.sum(2)) == pytest.approx([expected.x, expected.y * up], abs=0.3)
        assert seen.max((0, 1)) == pytest.approx(np.multiply(color, alpha), abs=0.004)
        side = math.sqrt(seen.sum() / seen.max((0, 1)).sum())
        assert side == pytest.approx(expected.now(expected.sizes), rel=0.02)


@pytest.mark.parametrize("motion", [FLIGHT, ORBIT], ids=["gravity", "radial"])
def test_flipping_y_mirrors_the_path(editor, write, motion):
    keys = editor.effect(**motion)
    text = translated(editor.pex(keys), "a.pex", Path(), flip_y=True).text()
    expected = one_particle(keys, 1.5)
    seen = lone(write("a.toml", text), 1.5)
    assert centroid(seen.sum(2)) == pytest.approx([expected.x, expected.y], abs=0.3)


@pytest.mark.parametrize(
    ("runtime", "more", "age", "degrees"),
    [
        ("Cocos", {}, 1, -60),
        ("flipped Cocos", {}, 1, -60),
        ("flipped Cocos", {"rotationIsDir": True, "angle": 50, "speed": 0.1}, 0.01, 50),
        ("71squared", {}, 1, 60),
        ("Starling", {}, 1, -60),
        ("Cocos", {"rotationIsDir": True, "angle": 50, "speed": 0.1}, 0.01, 50),
    ],
)
def test_a_texture_turns_as_its_runtime_turns_it(editor, runtime, more, age, degrees):
    name, flag, _ = RUNTIMES[runtime]
    right_half = Image.new("RGBA", (32, 32))
    right_half.paste("white", (16, 0, 32, 32))
    keys = editor.effect(rotationStart=20, rotationEnd=100, startParticleSize=120, **flag, **more)
    keys["textureImageData"] = editor.embedded(editor.image(right_half))
    x, y = centroid(lone(editor.save(name, keys), age).sum(2))
    assert math.degrees(math.atan2(y, x)) == pytest.approx(degrees, abs=1)


@pytest.mark.parametrize(("runtime", "rows"), [("Cocos", 40), ("71squared", 40), ("Starling", 20)])
def test_only_starling_keeps_the_shape_of_a_texture(editor, runtime, rows):
    name, flag, _ = RUNTIMES[runtime]
    wide = editor.embedded(editor.image(Image.new("RGBA", (16, 8), "white")))
    keys = editor.effect(startParticleSize=40, finishParticleSize=40, textureImageData=wide, **flag)
    lit = lone(editor.save(name, keys), 1)[..., 0] > 0.5
    assert (lit.any(0).sum(), lit.any(1).sum()) == (40, rows)


@pytest.mark.parametrize(
    ("source", "destination"),
    [(770, 1), (1, 1), (770, 771), (1, 771), (770, 772), (772, 771), (772, 1), (1, 772), (0, 771)],
)
def test_blend_pairs_give_what_the_graphics_card_would(editor, source, destination):
    fade = editor.color("startColor", 0.3, 0.2, 0.1, 0.9) | editor.color(
        "finishColor", 0, 0, 0.3, 0.2
    )
    keys = editor.effect(blendFuncSource=source, blendFuncDestination=destination, **fade)
    particle, behind = one_particle(keys, 1.3), np.array([0.2, 0.4, 0.6])
    *color, alpha = particle.now(particle.colors)
    if (source, destination) == (1, 771):  # for which the runtimes premultiply
        color = np.multiply(color, alpha)
    factors = {0: 0, 1: 1, 770: alpha, 771: 1 - alpha, 772: 1}
    expected = np.multiply(color, factors[source]) + behind * factors[destination]
    seen = lone(editor.save("a.plist", keys), 1.3, **{"image.background": "#336699"})
    assert seen[160, 160] == pytest.approx(expected, abs=0.005)


def test_an_end_of_minus_one_keeps_the_start_in_cocos(editor):
    keys = editor.effect(**ORBIT) | {"finishParticleSize": -1, "minRadius": -1}
    seen = lone(editor.save("a.plist", keys), 1.5)[..., 0]
    assert math.hypot(*centroid(seen)) == pytest.approx(100, abs=0.3)
    assert seen.sum() == pytest.approx(12**2, rel=0.03)


VARIED = {
    "maxParticles": 1500,
    "particleLifespan": 0.5,
    "particleLifespanVariance": 0.2,
    "angleVariance": -40,
    "speedVariance": -50,
    "sourcePositionVariancey": 15,
    "radialAccelVariance": 200,
    "tangentialAccelVariance": -150,
    "maxRadiusVariance": 30,
    "minRadiusVariance": -20,
    "rotatePerSecondVariance": 200,
    "startParticleSize": 6,
    "startParticleSizeVariance": 9,
    "finishParticleSizeVariance": -4,
    "startColorVarianceRed": 0.8,
    "finishColorBlue": 0.1,
    "finishColorVarianceBlue": -0.7,
    "finishColorVarianceAlpha": 0.5,
}


@pytest.mark.parametrize(
    "changes",
    [
        FLIGHT,
        ORBIT,
        FLIGHT | {"duration": 0.7},
        ORBIT | {"particleLifespan": 0, "particleLifespanVariance": 0.6},
        FLIGHT | {"particleLifespan": 0.1, "particleLifespanVariance": 0.5},
    ],
    ids=["gravity", "radial", "one shot", "lifespan 0", "lives below 0"],
)
def test_a_crowd_has_the_same_count_spread_and_light(editor, changes):
    keys = editor.effect(**VARIED | changes)
    file, expected = editor.save("a.plist", keys), crowd(keys, 1)
    seen = flocks(f'extends = "{file}"; [emitter.particles]', 1)["particles"]
    assert len(seen.place) <= keys["maxParticles"]
    assert len(seen.place) == pytest.approx(len(expected), rel=0.06)
    places = np.array([(one.x, one.y) for one in expected])
    error = 6 * places.std(0).max() / math.sqrt(len(places))
    assert seen.place[:, :2].mean(0) == pytest.approx(places.mean(0), abs=error)
    assert seen.place[:, :2].std(0) == pytest.approx(places.std(0), abs=error)
    light = sum(
        one.now(one.colors)[:3] * one.now(one.colors)[3] * one.now(one.sizes) ** 2
        for one in expected
    )
    dimmed = picture(file, 1, **{"emitter.particles.intensity": 0.002})  # so that nothing clips
    assert dimmed.sum((0, 1)) / 0.002 == pytest.approx(light, rel=0.1)
