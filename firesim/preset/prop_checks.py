"""Finds the mistakes in a preset's props, and makes notes about them."""

from collections.abc import Iterator
from pathlib import Path

from firesim.errors import InputError
from firesim.paths import check_presence, shown_path
from firesim.preset.finding import Finding, finding
from firesim.preset.prop import SHAPES, Prop
from firesim.preset.schema import Preset
from firesim.wording import amount, either, quoted

MESH_SUFFIXES = (".obj", ".stl", ".ply", ".gltf", ".glb")
MAX_MESH_BYTES = 100_000_000
MAX_TRIANGLES = 1_000_000  # in one mesh file
MAX_VERTICES = 12_000_000  # in a scene, by `Shape.vertices`
OPTIONAL_KEYS = {key for shape in SHAPES.values() for key in shape.keys.split()}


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
