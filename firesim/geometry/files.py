"""A mesh file in; its triangles out, standing on the origin, at the prop's size."""

import io
import logging
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from firesim.errors import InputError
from firesim.geometry.mesh import Mesh, cross, dot, unit
from firesim.geometry.solids import patterned
from firesim.paths import shown_path
from firesim.preset.color import to_linear
from firesim.preset.prop import Prop
from firesim.preset.prop_checks import MAX_TRIANGLES
from firesim.text import decoded
from firesim.wording import amount

PLACE, NORMAL, COLOR = slice(0, 3), slice(3, 6), slice(6, 9)  # of a corner
CREASE = 0.85  # the cosine of the angle from its face at which a corner stops being smoothed
LONGEST_EDGE = 12  # pitches; a lamp's shadow map bends straight lines, so triangles must be small
MOST_ADDED = 200_000  # triangles


def check_mesh(file: Path) -> None:
    """Raises `InputError` for a file that cannot be drawn."""
    _read(file)


def _read(file: Path) -> tuple[np.ndarray, bool]:
    status = file.stat()
    return _corners(file, status.st_mtime_ns, status.st_size)


def read_meshes(prop: Prop, pitch: float) -> Iterator[Mesh]:
    assert prop.file
    corners, is_colored = _read(prop.file)
    corners = corners.copy()
    for part in (corners[PLACE], corners[NORMAL]) if prop.is_z_up else ():
        part[1], part[2] = part[2].copy(), -part[1]
    low, high = corners[PLACE].min(axis=(1, 2)), corners[PLACE].max(axis=(1, 2))
    fits = [
        abs(wanted) / side
        for wanted, side in zip(prop.size or (), high - low, strict=False)
        if wanted and side
    ]
    foot = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
    corners[PLACE] -= foot[:, None, None]
    corners[PLACE] *= min(fits, default=2 * prop.reach / (high - low).max())
    corners = _subdivided(corners, LONGEST_EDGE * pitch)
    flat = corners.reshape(len(corners), -1)
    keeps_colors = is_colored and not {"color", "material"} & prop.stated.keys()
    triangles = np.arange(flat.shape[1], dtype=np.uint32).reshape(3, -1)
    yield Mesh(
        prop.material,
        triangles,
        triangles,
        flat[PLACE],
        unit(flat[NORMAL]),
        patterned(prop, flat[PLACE]) / prop.pattern_size,
        prop.pattern_size,
        tint=2 * flat[COLOR] if keeps_colors else 1.0,  # the plain material is half white
    )


@lru_cache(maxsize=4)
def _corners(file: Path, *_version: int) -> tuple[np.ndarray, bool]:
    """(field, corner, triangle), and whether the file gave the colours."""
    name, parts = shown_path(file), _parts(file)
    if (count := sum(len(faces) for _, faces, _ in parts)) > MAX_TRIANGLES:
        limit = f"the limit is {amount(MAX_TRIANGLES)}. Decimate it."
        raise InputError(f"{name} has {amount(count)} triangles, and {limit}")
    found = [np.empty((COLOR.stop, 3, 0))]
    linear = np.array([to_linear(level / 255) for level in range(256)])
    for places, faces, levels in parts:
        if not np.isfinite(places).all():
            raise InputError(f"{name} has a vertex that is not a number. Export it again.")
        colors = np.full(places.shape, 0.5) if levels is None else linear[levels[:, :3]]
        found.append(
            np.vstack([places.T[:, faces.T], _normals(places, faces), colors.T[:, faces.T]])
        )
    corners = np.concatenate(found, axis=2)
    corners = corners[..., corners[NORMAL].any(axis=(0, 1))]  # without those that have no area
    if not corners.size:
        raise InputError(f"{name} has no triangles. Export it with its faces.")
    corners[PLACE] -= corners[
        PLACE, :1, :1
    ].copy()  # so that float32 serves, however far off it lies
    corners[PLACE] /= np.abs(corners[PLACE]).max()
    return corners.astype(np.float32), any(levels is not None for *_, levels in parts)


def _parts(file: Path) -> list[tuple[np.ndarray, np.ndarray, np.ndarray | None]]:
    """Each object's vertices, faces and vertex colours."""
    try:
        import trimesh
    except ImportError:
        raise InputError('a mesh needs the mesh extra: pip install "firesim[mesh]"') from None
    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        content, kind = file.read_bytes(), file.suffix.lower()[1:]
        source = io.BytesIO(decoded(content).encode() if kind == "obj" else content)
        beside = trimesh.resolvers.FilePathResolver(str(file))  # for its materials and buffers
        objects: Any = trimesh.load_scene(source, kind, beside, process=False).dump()
        return [
            (one.vertices[: one.faces.max() + 1], one.faces, _colors(one))
            for one in objects
            if isinstance(one, trimesh.Trimesh) and one.faces.size and len(one.vertices[one.faces])
        ]
    except Exception as error:  # its readers raise whatever the damage leads to
        cause = str(error).partition("\n")[0][:80] or type(error).__name__
        raise InputError(f"{shown_path(file)} is damaged ({cause}). Export it again.") from None


def _colors(mesh: Any) -> np.ndarray | None:
    if not mesh.visual.defined:
        return None
    if mesh.visual.kind != "texture":
        levels = mesh.visual.vertex_colors
    elif (levels := mesh.visual.material.to_color(mesh.visual.uv)) is None:
        levels = mesh.visual.material.main_color
    return np.broadcast_to(levels, (len(mesh.vertices), 4))[: mesh.faces.max() + 1]


def _normals(places: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Smooth where faces meet gently, whether or not the file shares their vertices."""
    a, b, c = places.T[:, faces.T].swapaxes(0, 1) / (np.ptp(places) or 1)
    own = cross(b - a, c - a)
    shared = np.unique(places, axis=0, return_inverse=True)[1].reshape(-1)[faces.T]
    sums = np.array([np.bincount(shared.ravel(), np.tile(axis, 3)) for axis in own])
    smooth, own = unit(sums)[:, shared], unit(own)[:, None]
    return np.where(dot(smooth, own) > CREASE, smooth, own)


def _subdivided(corners: np.ndarray, longest: float) -> np.ndarray:
    """Halves each triangle across its longest edge, until none is too long."""
    done, room = [], MOST_ADDED
    while corners.size:
        edges = np.roll(corners[PLACE], -1, axis=1) - corners[PLACE]
        squares = dot(edges, edges)
        long = squares.max(axis=0) > longest * longest
        if (room := room - int(long.sum())) < 0:
            break
        done.append(corners[..., ~long])
        first, rows = squares[:, long].argmax(axis=0), long.nonzero()[0]
        a, b, c = (corners[:, (first + step) % 3, rows] for step in range(3))
        middle = (a + b) / 2
        corners = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)], axis=2)
    return np.concatenate([*done, corners], axis=2)
