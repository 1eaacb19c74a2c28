"""Finds the mistakes that involve several keys of a merged preset."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

from firesim.errors import InputError, KeyPath, amount, either, quoted, suggestion
from firesim.paths import check_presence, shown_path
from firesim.preset import lineage
from firesim.preset.emitter import Emitter
from firesim.preset.lineage import feeders, rides_fluid
from firesim.preset.origin import Finding, finding
from firesim.preset.prop import SHAPES, Prop
from firesim.preset.record import REQUIRED, Table
from firesim.preset.schema import Preset
from firesim.preset.table import Named

LOOKS = ("sprite", "sheet", "puff", "trail", "fluid")
SHAPE_OF = {"radius": "disc", "extent": "box", "path": "path", "image": "image"}
MESH_SUFFIXES = (".obj", ".stl", ".ply", ".gltf", ".glb")
MAX_MESH_BYTES = 100_000_000
MAX_TRIANGLES = 1_000_000  # in one mesh file
MAX_VERTICES = 12_000_000  # in a scene, by `Shape.vertices`
OPTIONAL_KEYS = {key for shape in SHAPES.values() for key in shape.keys.split()}


def overcrowding(preset: Preset) -> Iterator[Finding]:
    """Finds too many named tables. The other checks are quick only within these limits."""
    for field in preset.fields.values():
        if (
            isinstance(field, Named)
            and len(tables := getattr(preset, field.name)) > field.max_count
        ):
            message = f"there are {len(tables)} {field.name}, and the limit is {field.max_count}."
            yield Finding([(field.key, list(tables)[field.max_count])], message)


def contradictions(preset: Preset) -> Iterator[Finding]:
    if preset.camera.position == preset.camera.target:
        message = "looks at itself. Move its position away from its target."
        yield finding(("camera",), "position target", message)
    for name, light in preset.lights.items():
        if not _is_placed(light.emitter, preset):
            yield from _unknown(
                ("light", name), "emitter", light.emitter, "emitter", preset.emitters
            )
    if preset.fluid.size and min(preset.fluid.size) <= 0:
        yield finding(("fluid",), "size", "needs a size whose x, y and z are all above 0.")
    yield from _effects(preset)
    yield from _cycles(preset)
    yield from prop_faults(preset)
    for name, emitter in preset.emitters.items():
        if not emitter.enabled:
            continue
        path = ("emitter", name)
        for parent in emitter.parent:
            yield from _unknown(path, "parent", parent, "emitter", preset.emitters)
        if rides_fluid(emitter, preset):
            yield from _riding(path, name, preset)
        else:
            yield from _unknown(path, "flow", emitter.flow, "flow", preset.flows)
        yield from _unknown(path, "prop", emitter.prop, "prop", preset.props)
        yield from _parents(path, emitter, preset)
        for keys, message in (*_timing(emitter), *_form(emitter), *_flame_sheet(emitter)):
            yield finding(path, keys, message)
        if preset.time.loop and emitter.lifetime.high == math.inf:
            yield Finding(
                [("time", "loop"), (*path, "lifetime")],
                f'a loop cannot hold emitter.{name}, whose lifetime is "forever". '
                "Give it a lifetime in seconds, or turn the loop off (--no-loop).",
            )
        yield from _missing(path, emitter)


def _missing(path: KeyPath, outer: Table) -> Iterator[Finding]:
    for inner, table in outer.tables(path):
        for key, entry in table.entries.items():
            if entry.default is REQUIRED and key not in table.stated:
                yield finding(inner, key, f"needs {key}: {entry.kind.description}.")


def _is_placed(emitter: str | None, preset: Preset) -> bool:
    """Whether this is a placed effect's emitter, or may be one of an effect that is not loaded."""
    effect, dot, _ = (emitter or "").partition(".")
    if not (emitter and dot and effect in preset.effects):
        return False
    return effect not in preset.placed or preset.origin.states("emitter", emitter)


def _effects(preset: Preset) -> Iterator[Finding]:
    for name, effect in preset.effects.items():
        path: KeyPath = "effect", name
        if "." in name or not name:
            yield Finding([path], f"an effect cannot be named {quoted(name)}. Use a plain word.")
        if effect.enabled:
            yield from _missing(path, effect)
        if effect.stop is not None and effect.stop < effect.start:
            yield finding(path, "stop start", _stops_early(effect.stop, effect.start))
    for path, _ in preset.tables():
        owner, dot, _ = "".join(path[1:2]).partition(".")
        if len(path) == 2 and dot and owner in preset.effects and path[0] != "effect":
            key = quoted(f"{path[0]}.{path[1].partition('.')[2]}.KEY")
            hint = f"To change that effect, give it set = {{ {key} = VALUE }}."
            message = f"{'.'.join(path)} has a name that is kept for effect.{owner}. {hint}"
            yield Finding([("effect", owner)], message)


def _stops_early(stop: float, start: float) -> str:
    return f"stops at {stop:g} s, before it starts at {start:g} s. Make stop the later time."


def _unknown(
    table: KeyPath, key: str, name: str | None, noun: str, known: Mapping[str, object]
) -> Iterator[Finding]:
    if name is not None and name not in known:
        hint = suggestion(name, known, "" if known else f"Add a table [{noun}.{name}].")
        yield finding(table, key, f"names the {noun} {quoted(name)}, and there is none. {hint}")


def _cycles(preset: Preset) -> Iterator[Finding]:
    """Finds the cycles of parents in which no emitter has `generations`."""
    uncounted = {
        name: below
        for name, below in lineage.children(preset).items()
        if preset.emitters[name].generations is None and preset.emitters[name].enabled
    }
    for cycle in lineage.cycles(uncounted):
        yield Finding(
            [("emitter", name, key) for key in ("parent", "generations") for name in cycle],
            f"the cycle of parents through {either(cycle, 'and')} would never end. "
            "Give one of its emitters a limit, such as generations = 4.",
        )


def _parents(path: KeyPath, emitter: Emitter, preset: Preset) -> Iterator[Finding]:
    for name in emitter.parent:
        parent = preset.emitters.get(name)
        if parent is None or not parent.enabled:
            continue
        if parent.sheet is not None:
            yield Finding(
                [(*path, "parent"), ("emitter", name, "sheet")],
                f"emitter.{path[1]} has the parent {quoted(name)}, but a sheet cannot be a parent. "
                "Name an emitter of plain particles.",
            )
        elif emitter.on == "hit" and parent.collide is None:
            yield Finding(
                [(*path, "on"), ("emitter", name, "collide")],
                f"emitter.{path[1]} waits for a hit, but its parent never collides. "
                f'Add collide = "bounce" to emitter.{name}.',
            )


def _riding(path: KeyPath, name: str, preset: Preset) -> Iterator[Finding]:
    """The fluid carries particles, and particles feed it, but none may do both."""
    line = {name} | lineage.descendants(lineage.children(preset), [name])
    if not feeders(preset):
        hint = "Give another emitter fluid = { heat = 1, soot = 1 }, or add a table [flow.fluid]."
        yield finding(path, "flow", f"rides the fluid, which nothing feeds. {hint}")
    elif line & feeders(preset).keys():
        yield finding(
            path, "flow", "cannot ride the fluid that it or its children feed. Remove flow."
        )
    elif preset.emitters[name].sheet:
        yield finding(path, "flow sheet", "is a sheet, which cannot ride the fluid. Name a [flow].")


def _timing(emitter: Emitter) -> Iterator[tuple[str, str]]:
    if emitter.on != "birth":
        event = f"has on = {quoted(emitter.on)}"
        if not emitter.parent:
            yield "on parent", f'{event} but no parent. Add parent = "NAME".'
        if emitter.rate > 0:
            yield "rate on", f"{event}, which takes a burst and no rate. Remove the rate."
        elif emitter.burst.high == 0:
            yield "on burst rate", f"{event} but no burst. Add one, such as burst = 20."
    if emitter.parent and emitter.steps_per_second is not None:
        hint = "Set steps_per_second on the emitter that has no parent."
        yield "steps_per_second parent", f"steps with its parent. {hint}"
    if emitter.capacity and (emitter.parent or emitter.sheet or emitter.burst.high > 0):
        hint = "Remove capacity, and lower the rate or burst."
        yield "capacity", f"has a capacity, which is for a plain rate with no parent. {hint}"
    if emitter.stop is not None and emitter.stop < emitter.start:
        yield "stop start", _stops_early(emitter.stop, emitter.start)
    if emitter.capacity and "rate" in emitter.keyframes:
        yield "rate capacity", "has a capacity, which needs a steady rate. Remove one of the two."
    if emitter.stop is None and emitter.die_down > 0:
        yield "die_down stop", "has die_down but never stops. Add stop = SECONDS."


def _form(emitter: Emitter) -> Iterator[tuple[str, str]]:
    if emitter.shape == "path" and len(emitter.path) < 2:
        example = "path = [{ x = -50 }, { x = 50 }]"
        yield "path shape", f'has shape = "path", which needs two or more points: {example}'
    if emitter.shape in ("image", "outline") and emitter.image is None:
        yield "shape image", f'has shape = {quoted(emitter.shape)}. Add image = "FILE".'
    for key, shape in SHAPE_OF.items():
        if key in emitter.stated and getattr(emitter, key) and "shape" not in emitter.stated:
            yield key, f'has {key}, which does nothing without a shape. Add shape = "{shape}".'
    speed, final, _ = emitter.speed
    if final and "speed" in emitter.keyframes:
        yield "speed_end speed", "has keyframes on speed, and so no speed_end. Use speed_over_life."
    if final and (final.high < 0 < speed.low or speed.high < 0 < final.low):
        hint = "To go back the way it came, use speed_over_life = [1, -1]."
        yield "speed_end speed", f"has a speed_end of the other sign than its speed. {hint}"
    looks = [look for look in LOOKS if getattr(emitter, look)]
    if len(looks) > 1 and looks != ["sprite", "trail"]:
        hint = "Keep one; `false` clears an inherited table, and 0 a trail."
        yield " ".join(reversed(looks)), f"has a {' and a '.join(looks)}. {hint}"
    if emitter.lit and emitter.blend != "alpha":
        yield "lit blend", 'is lit, so it must cover what is behind it. Add blend = "alpha".'


def _flame_sheet(emitter: Emitter) -> Iterator[tuple[str, str]]:
    if emitter.sheet is None:
        return
    if emitter.burst.high > 0 and emitter.rate > 0:
        yield "burst sheet", "is a sheet, which cannot take both. Remove the rate or the burst."
    elif emitter.rate == emitter.burst.high == 0:
        yield "rate sheet burst", "is a sheet, which needs rows a second, such as rate = 120."
    if emitter.lifetime.high == math.inf:
        yield "lifetime sheet", "is a sheet, which cannot live forever. Give its life in seconds."
    if emitter.collide is not None:
        hint = "Remove collide; a flow carries it around colliders."
        yield "collide sheet", f"is a sheet, which cannot collide. {hint}"
    opens = emitter.spread or any(emitter.outward) or emitter.prop
    if emitter.sheet.rings == 0 and emitter.shape == "point" and not opens:
        hint = 'Set a shape such as "ring" or "line", a spread, or sheet.rings above 0.'
        yield "shape sheet", f"is a sheet with no line to start from. {hint}"


def prop_faults(preset: Preset) -> Iterator[Finding]:
    for name, prop in preset.props.items():
        if prop.enabled:
            yield from (finding(("prop", name), *fault) for fault in _faults(prop))
    for name, emitter in preset.emitters.items():
        prop_name = emitter.prop if emitter.enabled else None
        if prop_name in preset.props and emitter.sheet and not emitter.sheet.rings:
            message = "is a sheet on a prop, which needs rings. Set sheet.rings above 0."
            yield finding(("emitter", name), "prop sheet", message)


def too_many_pieces(preset: Preset) -> Iterator[Finding]:
    """For the whole scene, placed effects and all."""
    sizes = {
        name: max(prop.piece_count, 1) * SHAPES[prop.shape].vertices
        for name, prop in preset.props.items()
        if prop.enabled
    }
    if (total := sum(sizes.values())) > MAX_VERTICES:
        over = f"takes the props to about {amount(total)} vertices"
        hint = f"and the limit is {amount(MAX_VERTICES)}. Lower its count, or use fewer props."
        yield finding(("prop", max(sizes, key=sizes.__getitem__)), "count shape", f"{over}, {hint}")


def prop_notes(preset: Preset) -> Iterator[str]:
    for name, prop in preset.props.items():
        for key in sorted(OPTIONAL_KEYS.difference(SHAPES[prop.shape].keys.split())):
            if key in prop.stated:
                yield f"prop.{name}.{key} has no effect on the shape {quoted(prop.shape)}."
        if prop.shape == "mesh" and prop.file and prop.enabled:
            if not (prop.size and any(prop.size)):
                yield f"prop.{name} has no size, so its mesh's longest side is {2 * prop.reach:g}."
            if prop.up is None and prop.is_z_up:
                yield f'prop.{name} takes z for up, as is usual in STL. If not, set up = "y".'


def _faults(prop: Prop) -> Iterator[tuple[str, str]]:
    shape = SHAPES[prop.shape]
    if shape.most and prop.piece_count > shape.most:
        yield (
            "count",
            f"has {amount(prop.piece_count)} {prop.shape}, and the limit is {amount(shape.most)}.",
        )
    if prop.shape == "mesh" and prop.file is None:
        yield "shape file", 'has shape = "mesh". Add file = "FILE".'
    elif prop.file and "shape" not in prop.stated:
        yield "file", 'has a file, which does nothing without a shape. Add shape = "mesh".'
    elif prop.file and prop.shape == "mesh":
        try:
            _check_file(prop.file)
        except InputError as error:
            yield "file", f"has no mesh: {error}"


def _check_file(file: Path) -> None:
    check_presence(file, "a mesh, such as an OBJ")
    if file.suffix.lower() not in MESH_SUFFIXES:
        raise InputError(f"{shown_path(file)} must end in {either(MESH_SUFFIXES)}. Export it so.")
    if file.stat().st_size > MAX_MESH_BYTES:
        limit = f"the limit of {amount(MAX_MESH_BYTES)} bytes"
        raise InputError(f"{shown_path(file)} is over {limit}. Decimate it.")
