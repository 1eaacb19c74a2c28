"""A scene and the frames wanted of it in; a notice, if they take minutes or gigabytes, out.

The costs are those of one core of an ordinary machine. They serve for the order of magnitude.
"""

from collections.abc import Iterator
from typing import NamedTuple

from firesim.preset import lineage
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset
from firesim.scene import Part, Scene
from firesim.scene.firelight import survey_times
from firesim.scene.population import live_particles, loop_seconds

PATIENCE = 120  # seconds of work that go unannounced
# Seconds each.
STEP, STEP_IN_FLOW, STEP_OF_SHEET = 5e-9, 2e-8, 1e-7  # of one particle
STEP_OF_FAMILY = 1.5e-4  # for each emitter, where parents make it go a step at a time
SPLAT, PIXEL, COVERED = 2.5e-7, 4e-8, 3e-10  # the last is a pixel under one dot
BYTES, BYTES_OF_SHEET = 270, 560  # a particle, at most
VIEW, PIXEL_OF_VIEW, BYTES_OF_VIEW = 1.0, 1.5e-6, 230  # for props: seconds, and then for each pixel
ROOMY = 4e9  # bytes that go unannounced


class Cost(NamedTuple):
    seconds: float
    cause: str  # continues "most of it is"
    memory: float = 0  # bytes


def notice(scene: Scene, first: float, last: float, frames: int, pixels: float) -> list[str]:
    """For `frames` from the time `first` to `last`, with that many pixels in all."""
    costs = [Cost(pixels * PIXEL, f"the pixels of {frames:,} frames. Lower the size or the frames")]
    for part in scene.parts:
        costs += _costs(part, first - part.start, last - part.start, frames, scene.preset)
    if scene.preset.props:
        costs.append(_props(scene, frames, pixels / frames))
    notes = []
    if (total := sum(cost.seconds for cost in costs)) >= PATIENCE:
        notes.append(
            f"this may take about {_spoken(total)} on one core. Most of it is {max(costs).cause}."
        )
    if (memory := sum(cost.memory for cost in costs)) >= ROOMY:
        notes.append(f"this may need up to {memory / 1e9:.0f} GB of memory.")
    return notes


def _costs(part: Part, first: float, last: float, frames: int, outermost: Preset) -> Iterator[Cost]:
    preset, reach = part.preset, lineage.reach(part.preset)
    if preset.time.loop:
        first, last = first + loop_seconds(preset), last + loop_seconds(preset)
    elif (end := lineage.last_death(preset)) < last:
        frames, last = round(frames * max(end - first, 0) / max(last - first, 1e-9)), end
    if last < max(first, 0):
        return
    children, image = lineage.children(preset), outermost.image
    scale = part.placement.at(part.start + last).scale * outermost.camera.scale
    rate = max([preset.time.steps_per_second] + [_own_rate(preset, name) for name in children])
    for name, live in live_particles(preset, last).items():
        emitter, path = preset.emitters[name], f"emitter.{part.prefix}{name}"
        in_family = bool(emitter.parent or children[name])
        steps = rate if in_family else _own_rate(preset, name) or preset.time.steps_per_second
        # Only what is alive in a frame is simulated, from its birth.
        life = min(max(reach.values()) if in_family else reach[name], last)
        steps *= min(life / 2 * frames, min(life, max(first, 0)) / 2 + last - first)
        moved = live / emitter.puff.points if emitter.puff else live
        seconds = steps * (moved * _step_cost(emitter) + in_family * STEP_OF_FAMILY)
        hint = "Lower its rate or lifetime, the warm-up, or steps_per_second"
        yield Cost(seconds, f"moving {moved:,.0f} particles of {path}. {hint}")
        covered = min((emitter.size.start.middle * scale) ** 2, image.width * image.height)
        yield _drawing(emitter, path, live, frames, covered)


def _drawing(emitter: Emitter, path: str, live: float, frames: int, covered: float) -> Cost:
    """`covered` is the pixels under one particle, if it is a dot."""
    is_dot = not (emitter.sheet or emitter.puff)
    times = f"{frames:,} times" if frames > 1 else "once"
    return Cost(
        live * frames * (SPLAT + is_dot * covered * COVERED),
        f"drawing {path} {times}. Lower its rate or size, the quality, or the frames",
        live * (BYTES_OF_SHEET if emitter.sheet else BYTES),
    )


def _props(scene: Scene, frames: int, pixels: float) -> Cost:
    """They are drawn once, unless something that their picture depends on moves."""
    preset = scene.preset
    moves = preset.camera.orbit or any(
        t.keyframes for t in (preset.camera, *preset.lights.values())
    )
    travels = not survey_times(scene) and any(one.lights_props for one in preset.emitters.values())
    views = frames if moves or travels else 1
    cause = f"drawing the props for {views:,} views. Lower the size or the quality"
    return Cost(views * (VIEW + pixels * PIXEL_OF_VIEW), cause, pixels * BYTES_OF_VIEW)


def _own_rate(preset: Preset, name: str) -> float:
    return preset.emitters[name].steps_per_second or 0


def _step_cost(emitter: Emitter) -> float:
    return STEP_OF_SHEET if emitter.sheet else STEP_IN_FLOW if emitter.flow else STEP


def _spoken(seconds: float) -> str:
    units = ("days", 86_400), ("hours", 3600), ("minutes", 60)
    unit, length = next(one for one in units if seconds >= 2 * one[1])
    return f"{float(f'{seconds / length:.2g}'):,.0f} {unit}"
