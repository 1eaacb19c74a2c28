"""Parts in; one preset out, with all their tables under names such as `left.flame`."""

from collections.abc import Sequence
from typing import TypeVar

from firesim.preset.keyframes import Keyframes
from firesim.preset.record import Table
from firesim.preset.schema import Light, Preset
from firesim.preset.table import Named
from firesim.preset.values import FROM_BELOW
from firesim.scene.parts import Part

TableT = TypeVar("TableT", bound=Table)
REFERENCES = ("flow", "prop", "emitter")  # the keys that name another table, beside `parent`


def flattened(parts: Sequence[Part]) -> Preset:
    """Lengths stay in each part's own space."""
    outermost = parts[0].preset
    if len(parts) == 1 and not any(light.emitter for light in outermost.lights.values()):
        return outermost
    tables = {
        attribute: {
            part.prefix + name: _renamed(table, part.prefix)
            for part in parts
            for name, table in getattr(part.preset, attribute).items()
        }
        for attribute, field in Preset.fields.items()
        if isinstance(field, Named)
    }
    tables["lights"] = {
        name: light
        for name, light in _lights(parts).items()
        if light.emitter is None or light.emitter in tables["emitters"]
    }
    is_deep = any(part.preset.space == "3d" or _leaves_the_plane(part) for part in parts)
    return outermost.replace(space="3d" if is_deep else "2d", **tables)


def _renamed(table: TableT, prefix: str) -> TableT:
    if not prefix:
        return table
    names = {key: table.stated.get(key) for key in REFERENCES}
    changes: dict[str, object] = {key: f"{prefix}{name}" for key, name in names.items() if name}
    if parents := getattr(table, "parent", ()):
        changes["parent"] = tuple(prefix + parent for parent in parents)
    return table.restated(changes)


def _leaves_the_plane(part: Part) -> bool:
    positions = [link.position for link in part.placement.links]
    times = [key.time for one in positions if isinstance(one, Keyframes) for key in one.keys]
    return any(part.placement.at(time).position.z for time in (0, *times))


def _lights(parts: Sequence[Part]) -> dict[str, Light]:
    """A light that follows no emitter counts once, and only if no preset around it has a light."""
    lights: dict[str, Light] = {}
    seen: set[Light] = set()
    for part in parts:
        is_lit = any(outer.preset.lights for outer in part.around())
        fresh = {
            name: light
            for name, light in part.preset.lights.items()
            if light.emitter or not (is_lit or light in seen)
        }
        seen.update(fresh.values())
        lights |= {part.prefix + name: _placed(light, part) for name, light in fresh.items()}
    return lights


def _placed(light: Light, part: Part) -> Light:
    pose = part.placement.at(part.start)
    if pose.rotation and (direction := light.direction or (light.emitter and FROM_BELOW)):
        light = light.replace(direction=pose.direction(direction))
    return _renamed(light, part.prefix).delayed(part.start)
