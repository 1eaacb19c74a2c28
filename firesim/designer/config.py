"""Reads a particle file's settings as one emitter, with y up and the same for every runtime."""

import math
import re
from typing import Literal, NamedTuple

from firesim.designer.syntax import EXPECTED, Entry, Listing
from firesim.errors import InputError, amount, either, printable, quoted

LARGEST = 1e8
MOST_NAMED = 8  # keys in one note
DECIMAL_COMMA = r"(?![-+]?[1-9]\d{0,2},\d{3}$)[-+]?\d+,\d+"  # but 1,000 may be a thousand
FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0"}

Runtime = Literal["Cocos", "71squared", "Starling"]

FRAME = 1 / 60  # seconds; a runtime emits once a frame
SAME_AS_START = -1  # a Cocos end size or end radius
CHANNELS = "Red", "Green", "Blue", "Alpha"
TELLING_KEYS = "maxParticles", "particleLifespan", "startParticleSize", "emitterType"
# Where the editor showed the emitter, and what happens when a game moves it.
IDLE = ["sourcePositionx", "sourcePositiony", "absolutePosition", "positionType"]


class Varied(NamedTuple):
    """Each particle takes base + variance * u, with u drawn from -1 to 1."""

    base: float
    variance: float = 0.0  # never negative

    @property
    def low(self) -> float:
        return self.base - self.variance

    @property
    def high(self) -> float:
        return self.base + self.variance

    def times(self, sign: int) -> "Varied":
        return Varied(self.base * sign, self.variance)


class Settings:
    """Names match in any letter case. Mistakes are kept, so that `close` reports all at once."""

    def __init__(self, entries: list[Entry], label: str) -> None:
        self._label, self._entries = label, {entry.name.lower(): entry for entry in entries}
        self._read: set[str] = set()
        self._assumed: dict[str, str] = {}
        self._mistakes: dict[str, int] = {}
        self._repeated = [
            entry.name
            for entry in entries
            if isinstance(entry.value, str | float | int)
            and entry.value != self._entries[entry.name.lower()].value
        ]

    def __contains__(self, name: str) -> bool:
        return self.raw(name) is not None

    def raw(self, name: str) -> object:
        """Returns a value as stored, or None if it is missing or blank."""
        self._read.add(name.lower())
        value = entry.value if (entry := self._entries.get(name.lower())) else None
        return (value.strip() or None) if isinstance(value, str) else value

    def text(self, name: str) -> str:
        return value if isinstance(value := self.raw(name), str) else ""

    def number(self, name: str, default: float = 0.0, largest: float = LARGEST) -> float:
        if (value := self.raw(name)) is None:
            if name.lower() in self._entries:  # but left blank
                self._assume(name, default)
            return default
        number = _number(value)
        if not math.isfinite(number):
            self.refuse(name, "a number, such as 1.5 or 1000")
        elif abs(number) > largest:
            self.refuse(name, f"from {amount(-largest)} to {amount(largest)}")
        else:
            return number
        return default

    def needed(self, name: str, default: float) -> float:
        """Reads a number that every editor writes, and notes it if it is missing."""
        if name not in self:
            self._assume(name, default)
        return self.number(name, default)

    def _assume(self, name: str, default: float) -> None:
        self._assumed[name] = f"{name} = {default:g}"

    def varied(self, name: str, variance: str = "", default: float | None = None) -> Varied:
        base = self.number(name) if default is None else self.needed(name, default)
        return Varied(base, abs(self.number(variance or f"{name}Variance")))

    def refuse(self, name: str, wanted: str) -> None:
        spelt, value, line = self._entries[name.lower()]
        place = f"{self._label}:{line}" if line else self._label
        shown = quoted(value) if isinstance(value, str | float | int) else "a list, table or data"
        self._mistakes[printable(f"{place}: {spelt} must be {wanted}, not {shown}.")] = line

    def close(self, idle: list[str]) -> list[str]:
        """Raises the mistakes, or returns notes. `idle` keys have no bearing on the picture."""
        if self._mistakes:
            raise InputError("\n".join(sorted(self._mistakes, key=self._mistakes.__getitem__)))
        known = self._read | {name.lower() for name in idle}
        notes = []
        if unknown := [entry.name for key, entry in self._entries.items() if key not in known]:
            notes.append(f"dropped, as unknown: {_some(unknown)}.")
        if self._repeated:
            notes.append(f"stated twice, and the last value is used: {_some(self._repeated)}.")
        if self._assumed:
            notes.append(f"missing, and assumed: {', '.join(self._assumed.values())}.")
        return notes


def _number(value: object) -> float:
    """Parses a number, or returns NaN."""
    if isinstance(value, str):
        is_comma = re.fullmatch(DECIMAL_COMMA, value)
        value = value.replace(",", ".") if is_comma else FLAGS.get(value.lower(), value)
    try:
        return float(value) if isinstance(value, str | float | int) else math.nan
    except (ValueError, OverflowError):
        return math.nan


def _some(names: list[str]) -> str:
    more = f", and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return either(names[:MOST_NAMED], "and") + more


Colors = tuple[Varied, ...]  # red, green, blue and alpha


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
