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


class Config(NamedTuple):
    """Angles are in degrees, anticlockwise as seen. An end of None keeps each particle's start."""

    runtime: Runtime  # the one that the file was made for
    y_up: bool  # how the file's own y was read
    capacity: int
    rate: float
    stop: float | None
    lifetime: Varied
    angle: Varied  # from the emitter to the particle
    motion: Flight | Orbit
    size: Varied
    size_end: Varied | None
    rotation: Varied
    rotation_end: Varied
    faces_travel: bool
    is_reversed: bool  # it travels against its own velocity, and so faces backwards
    color: Colors
    color_end: Colors
    blend: tuple[int, int]  # GL factors of the source and the destination
    texture_name: str
    texture_data: object  # base64, or a binary plist's bytes; None if there is none


def config(listing: Listing, label: str, flip_y: bool) -> tuple[Config, list[str]]:
    settings = Settings(listing.entries, label)
    if not any(name in settings for name in TELLING_KEYS):
        raise InputError(f"{label} describes no particles: it has no maxParticles. {EXPECTED}")
    flag = settings.number("yCoordFlipped")
    runtime: Runtime = "Cocos" if not listing.is_pex else "71squared" if flag == 1 else "Starling"
    is_cocos = runtime == "Cocos"
    is_flipped = is_cocos and flag == -1
    y_up = (runtime != "Starling" and not is_flipped) != flip_y
    up = 1 if y_up else -1
    if (mode := settings.number("emitterType")) not in (0, 1):
        settings.refuse("emitterType", "0 for gravity or 1 for radial")
    if (capacity := int(settings.needed("maxParticles", 100))) < 0:
        settings.refuse("maxParticles", "0 or more")
    # In gravity mode a flipped Cocos effect steps backwards along both axes, and not only along y.
    is_reversed = is_flipped and not mode
    mirror = -up if is_reversed else up
    flight = _flight(settings, mirror, -1 if is_reversed else 1)
    orbit = _orbit(settings, up, is_cocos)
    lifetime, angle = settings.varied("particleLifespan", default=1), settings.varied("angle")
    duration = settings.number("duration", -1, largest=math.inf)
    size = settings.varied("startParticleSize", default=32)
    size_end = settings.varied("finishParticleSize", default=size.base)
    color = _colors(settings, "start", (Varied(1),) * 4)
    spin = (1 if runtime == "71squared" else -1) * (-1 if flip_y else 1)
    found = Config(
        runtime=runtime,
        y_up=y_up,
        capacity=capacity,
        rate=_rate(settings, capacity, lifetime, runtime),
        stop=max(duration, FRAME) if duration >= 0 else None,
        lifetime=lifetime,
        # Radial mode subtracts the radius from the emitter's place.
        angle=Varied(angle.base * mirror + 180 * (mode or is_reversed), angle.variance),
        motion=orbit if mode else flight,
        size=size,
        size_end=None if is_cocos and size_end.base == SAME_AS_START else size_end,
        rotation=settings.varied("rotationStart").times(spin),
        rotation_end=settings.varied("rotationEnd").times(spin),
        faces_travel=bool(settings.number("rotationIsDir")) and not mode,
        is_reversed=is_reversed,
        color=color,
        color_end=_colors(settings, "finish", color),
        blend=_blend(settings),
        texture_name=settings.text("textureFileName"),
        texture_data=settings.raw("textureImageData"),
    )
    return found, settings.close(IDLE)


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
