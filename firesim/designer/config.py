"""Reads a particle file's settings as one emitter, with y up and the same for every runtime."""

import math
from typing import Literal, NamedTuple

from firesim.designer.settings import Settings, Varied
from firesim.designer.syntax import EXPECTED, Listing
from firesim.errors import InputError

Runtime = Literal["Cocos", "71squared", "Starling"]
Colors = tuple[Varied, ...]  # red, green, blue and alpha

FRAME = 1 / 60  # seconds; a runtime emits once a frame
SAME_AS_START = -1  # a Cocos end size or end radius
CHANNELS = "Red", "Green", "Blue", "Alpha"
TELLING_KEYS = "maxParticles", "particleLifespan", "startParticleSize", "emitterType"
# Where the editor showed the emitter, and what happens when a game moves it.
IDLE = ["sourcePositionx", "sourcePositiony", "absolutePosition", "positionType"]


class Flight(NamedTuple):
    """The motion of an emitter in gravity mode."""

    box: tuple[float, float]  # half sizes
    speed: Varied
    gravity: tuple[float, float]
    radial: Varied
    tangential: Varied


class Orbit(NamedTuple):
    """The motion of an emitter in radial mode."""

    radius: Varied
    radius_end: Varied | None
    turning: Varied  # degrees a second


class Config:
    """Angles are in degrees, anticlockwise as seen. An end of None keeps each particle's start."""

    def __init__(self, listing: Listing, label: str, flip_y: bool) -> None:
        settings = Settings(listing.entries, label)
        if not any(name in settings for name in TELLING_KEYS):
            raise InputError(f"{label} describes no particles: it has no maxParticles. {EXPECTED}")
        flag, is_cocos = settings.number("yCoordFlipped"), not listing.is_pex
        self.runtime: Runtime = "Cocos" if is_cocos else "71squared" if flag == 1 else "Starling"
        is_flipped = is_cocos and flag == -1
        self.y_up = (self.runtime != "Starling" and not is_flipped) != flip_y  # in the file
        up = 1 if self.y_up else -1
        if (mode := settings.number("emitterType")) not in (0, 1):
            settings.refuse("emitterType", "0 for gravity or 1 for radial")
        self.capacity = int(settings.needed("maxParticles", 100))
        if self.capacity < 0:
            settings.refuse("maxParticles", "0 or more")
        # In gravity mode a flipped Cocos effect steps backwards along both axes, and not only
        # along y. It travels against its own velocity, and so faces backwards.
        self.is_reversed = is_flipped and not mode
        mirror = -up if self.is_reversed else up
        flight = _flight(settings, mirror, -1 if self.is_reversed else 1)
        orbit = _orbit(settings, up, is_cocos)
        self.motion = orbit if mode else flight
        self.lifetime = settings.varied("particleLifespan", default=1)
        # From the emitter to the particle. Radial mode subtracts the radius from the emitter.
        angle, variance = settings.varied("angle")
        self.angle = Varied(angle * mirror + 180 * (mode or self.is_reversed), variance)
        duration = settings.number("duration", -1, largest=math.inf)
        self.stop = max(duration, FRAME) if duration >= 0 else None
        self.size = settings.varied("startParticleSize", default=32)
        size_end = settings.varied("finishParticleSize", default=self.size.base)
        self.size_end = None if is_cocos and size_end.base == SAME_AS_START else size_end
        self.color = _colors(settings, "start", (Varied(1),) * 4)
        self.rate = _rate(settings, self.capacity, self.lifetime, self.runtime)
        spin = (1 if self.runtime == "71squared" else -1) * (-1 if flip_y else 1)
        self.rotation = settings.varied("rotationStart").times(spin)
        self.rotation_end = settings.varied("rotationEnd").times(spin)
        self.faces_travel = bool(settings.number("rotationIsDir")) and not mode
        self.color_end = _colors(settings, "finish", self.color)
        self.blend = _blend(settings)  # GL factors of the source and the destination
        self.texture_name = settings.text("textureFileName")
        self.texture_data = settings.raw("textureImageData")  # base64, bytes, or None
        self.notes = settings.close(IDLE)


def _rate(settings: Settings, capacity: int, lifetime: Varied, runtime: Runtime) -> float:
    """Gives births a second. However short the lifespan, one frame can only fill the emitter."""
    stated = settings.number("emissionRate")
    count = capacity - 1 if runtime == "Starling" and capacity > 1 else capacity
    return min(stated, capacity / FRAME) if stated > 0 else count / max(lifetime.base, FRAME)


def _flight(settings: Settings, up: int, forward: int) -> Flight:
    wide, tall = (abs(settings.number(f"sourcePositionVariance{axis}")) for axis in "xy")
    tangential = settings.varied("tangentialAcceleration", "tangentialAccelVariance")
    return Flight(
        box=(wide, tall),
        speed=settings.varied("speed"),
        gravity=(settings.number("gravityx") * forward, settings.number("gravityy") * up * forward),
        radial=settings.varied("radialAcceleration", "radialAccelVariance").times(forward),
        tangential=tangential.times(up * forward),
    )


def _orbit(settings: Settings, up: int, is_cocos: bool) -> Orbit:
    parts = [settings.varied(name) for name in ("maxRadius", "minRadius", "rotatePerSecond")]
    if settings.text("configName") and is_cocos:  # cocos2d-x then reads whole numbers
        parts = [part._replace(base=math.trunc(part.base)) for part in parts]
    start, end, turning = parts
    return Orbit(start, None if is_cocos and end.base == SAME_AS_START else end, turning.times(up))


def _colors(settings: Settings, when: str, defaults: Colors) -> Colors:
    return tuple(
        settings.varied(f"{when}Color{channel}", f"{when}ColorVariance{channel}", default.base)
        for channel, default in zip(CHANNELS, defaults, strict=True)
    )


def _blend(settings: Settings) -> tuple[int, int]:
    source, destination = 770, 1 if settings.number("blendAdditive", 1) else 771
    read = settings.number if "blendAdditive" in settings else settings.needed
    return int(read("blendFuncSource", source)), int(read("blendFuncDestination", destination))
