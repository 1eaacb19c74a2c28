"""Converts an imported emitter to the keys of an `[emitter]` table, and notes each change."""

import math
from typing import NamedTuple

from firesim.designer.config import Colors, Config, Flight, Orbit, Varied
from firesim.errors import amount
from firesim.preset.emitter import ALWAYS
from firesim.preset.kinds.numbers import COMPASS
from firesim.preset.values import Color

ZERO, ONE, ALPHA, REST_OF_ALPHA = 0, 1, 770, 771
# The screen is opaque, so factors that read its alpha are constants.
ON_OPAQUE = {772: ONE, 773: ZERO, 776: ZERO}
LIGHTENING = ONE, 769, 774  # destination factors that are nearer to adding than to covering
FAINTEST = 0.01  # the alpha below which dividing by it is not tried
STOPS = 17
Keys = dict[str, object]
Range = float | list[float]

MOST_ALIVE = 1_000_000
MOST_DEGREES = 36_000
CHANNEL_LIMITS = -1, 2


class Blending(NamedTuple):
    color: Colors
    color_end: Colors
    covers: bool
    intensity_over_life: list[tuple[float, float]]


def blending(config: Config) -> tuple[Blending, list[str]]:
    """Converts a pair of GL blend factors to a preset's colours and blend, with notes.

    A preset has two blends, add and alpha, and both weigh colour by alpha. A texture's own alpha
    always shapes its colour once, as when it is premultiplied.
    """
    source, destination = (ON_OPAQUE.get(factor, factor) for factor in config.blend)
    covers, notes = destination not in LIGHTENING, []
    if source not in (ZERO, ONE, ALPHA) or destination not in (ONE, REST_OF_ALPHA):
        pair, kind = "/".join(map(str, config.blend)), "alpha" if covers else "additive"
        notes.append(f"the blend {pair} has no equal here, and is drawn as {kind} blending.")
    start, end, curve = config.color, config.color_end, []
    if source == ZERO:
        start, end = ((*[Varied(0)] * 3, color[3]) for color in (start, end))
    elif source == ONE and not covers:
        start, end = ((*color[:3], Varied(1)) for color in (start, end))
    elif source == ONE and destination == REST_OF_ALPHA and config.blend[0] != ONE:
        # The runtimes multiply colour by alpha for the very pair 1/771, and for no other.
        if start[3].variance or end[3].variance:
            notes.append("the variance of alpha is dropped, since this blend's colour ignores it.")
        first, last = (min(max(color[3].base, FAINTEST), 1) for color in (start, end))
        start, end = (*start[:3], Varied(first)), (*end[:3], Varied(last))
        curve = _reciprocal(first, last)
    return Blending(start, end, covers, curve), notes


def _reciprocal(first: float, last: float) -> list[tuple[float, float]]:
    """Builds the curve of 1 / alpha over a life, within 2%, from stops at equal ratios."""
    if first == last:
        return [] if first == 1 else [(0, 1 / first)]
    alphas = [first * (last / first) ** (stop / (STOPS - 1)) for stop in range(STOPS)]
    return [(abs((alpha - first) / (last - first)), 1 / alpha) for alpha in alphas]


def emitter_keys(config: Config, blending: Blending) -> tuple[list[Keys], list[str]]:
    """Returns the keys for timing, motion and look, without those at their default."""
    writer = _KeyWriter(config)
    groups = [writer.timing(), writer.motion(), writer.look(blending)]
    stated = [{key: value for key, value in keys.items() if value is not None} for keys in groups]
    return stated, list(dict.fromkeys(writer.notes))


class _KeyWriter:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.notes: list[str] = []

    def timing(self) -> Keys:
        """Gives the timing keys. Particles that would draw a life of 0 or less are never born."""
        config, life = self.config, self.config.lifetime
        capacity = min(config.capacity, MOST_ALIVE)
        if capacity < config.capacity:
            self.notes.append(f"maxParticles is lowered to the limit of {amount(MOST_ALIVE)}.")
        rate = config.rate * _positive_share(life) * capacity / max(config.capacity, 1)
        if rate * min(config.stop or ALWAYS, ALWAYS) < 1:
            self.notes.append("its count, lifespan or duration leaves no particle to be seen.")
        return {
            "rate": _rounded_up(rate),
            "capacity": capacity or None,
            "stop": _rounded_up(config.stop) if config.stop and config.stop < ALWAYS else None,
            "lifetime": self.within("the lifespan", max(life.low, 0), max(life.high, 0), ALWAYS),
        }

    def motion(self) -> Keys:
        angle, motion = self.config.angle, self.config.motion
        if angle.variance > 180 and angle.variance % 180:
            self.notes.append(
                f"an angle variance of {angle.variance:g} overlaps itself, and is spread evenly."
            )
        aim: Keys = {
            "direction": _direction(angle.base) if angle.variance < 180 else None,
            "spread": min(2 * angle.variance, 360) or None,
        }
        return aim | (self.flight(motion) if isinstance(motion, Flight) else self.orbit(motion))

    def flight(self, flight: Flight) -> Keys:
        box = {axis: [-half, half] for axis, half in zip("xy", flight.box, strict=True) if half}
        across, upward = flight.gravity
        return {
            "position": box or None,
            "speed": _range(flight.speed) or None,
            "gravity" if upward < 0 else "buoyancy": abs(upward) or None,
            "wind": {"x": across} if across else None,
            "radial": _range(flight.radial) or None,
            "tangential": _range(flight.tangential) or None,
        }

    def orbit(self, orbit: Orbit) -> Keys:
        return {
            "distance": _range(orbit.radius),
            "distance_end": _range(orbit.radius_end) if orbit.radius_end else None,
            "vortex": self.degrees("rotatePerSecond", orbit.turning) or None,
        }

    def look(self, blending: Blending) -> Keys:
        config = self.config
        start, end = config.rotation, config.rotation_end
        if config.faces_travel:
            self.notes.append("rotationIsDir follows the travel all through life, not at birth.")
            # `align` points the image's top along the velocity, and Cocos its right side.
            side = -90 if config.is_reversed else 90
            change = Varied(side + end.base - start.base, math.hypot(start.variance, end.variance))
            start, end = Varied(side), change
        return {
            "size": self.size(config.size),
            "size_end": self.size(config.size_end) if config.size_end else None,
            "rotation": self.degrees("the rotation", start) or None,
            "rotation_end": self.degrees("the rotation", end) if _differ(start, end) else None,
            "color": self.color(blending.color),
            "color_end": self.color(blending.color_end),
            "intensity_over_life": [[*stop] for stop in blending.intensity_over_life] or None,
            "blend": "alpha" if blending.covers else "add",
        }

    def size(self, size: Varied) -> Range:
        """A runtime raises a negative draw to 0. A range from 0 can have the same mean area."""
        if size.low >= 0:
            return _range(size)
        if size.high <= 0:
            return 0
        self.notes.append("sizes that vary to below 0 became a range with the same mean area.")
        return [0, size.high * math.sqrt(_positive_share(size))]

    def color(self, channels: Colors) -> Keys:
        keys: Keys = {}
        for name, channel in zip(Color._fields, channels, strict=True):
            if self.config.runtime != "Cocos" and (channel.low < 0 or channel.high > 1):
                self.notes.append("colours are held within 0 to 1 before they fade, as in Cocos.")
            if channel.variance == 0 or channel.high <= 0 or channel.low >= 1:
                keys[name] = min(max(channel.base, 0), 1)
            else:
                least, most = CHANNEL_LIMITS
                keys[name] = self.within("a colour", channel.low, channel.high, most, least)
        return keys

    def degrees(self, what: str, angle: Varied) -> Range:
        return self.within(what, angle.low, angle.high, MOST_DEGREES, -MOST_DEGREES)

    def within(self, what: str, low: float, high: float, most: float, least: float = 0) -> Range:
        if low < least or high > most:
            self.notes.append(f"{what} is held within {amount(least)} to {amount(most)}.")
        low, high = (min(max(end, least), most) for end in (low, high))
        return low if low == high else [low, high]


def _range(value: Varied) -> Range:
    return [value.low, value.high] if value.variance else value.base


def _differ(start: Varied, end: Varied) -> bool:
    """Tells whether the end can differ from the start, as even two equal ranges can."""
    return start != end or start.variance > 0


def _positive_share(value: Varied) -> float:
    if value.high <= 0:
        return 0
    return 1 if value.low >= 0 else value.high / (2 * value.variance)


def _rounded_up(number: float) -> float:
    """Rounds up to six digits, so that no birth at the very last moment is lost."""
    nearest = float(f"{number:.6g}")
    return nearest if nearest >= number else nearest + 10 ** (math.floor(math.log10(number)) - 5)


def _direction(degrees: float) -> object:
    x, y = (round(part(math.radians(degrees)), 6) for part in (math.cos, math.sin))
    return next((word for word, way in COMPASS.items() if way[:2] == (x, y)), {"x": x, "y": y})
