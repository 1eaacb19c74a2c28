"""Turns a mesh file into triangles that stand on the origin, at the prop's size."""

import struct
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from firesim.errors import InputError, amount
from firesim.fields.color import to_linear
from firesim.geometry.mesh import Mesh, cross, dot, patterned, unit
from firesim.media import images
from firesim.media.gltf import read_gltf
from firesim.media.mesh_formats import CLAMP, MIRROR, Part, Texture, read_obj, read_ply, read_stl
from firesim.media.mesh_links import linked_files
from firesim.paths import shown_path, stamp
from firesim.preset.checks import MAX_TRIANGLES
from firesim.preset.prop import Prop

READERS = {
    ".obj": read_obj,
    ".stl": read_stl,
    ".ply": read_ply,
    ".gltf": read_gltf,
    ".glb": read_gltf,
}
PLAIN = 0.5  # the plain material is half white
PLACE, NORMAL, COLOR = slice(0, 3), slice(3, 6), slice(6, 9)  # of a corner
CREASE = 0.85  # the cosine of the angle from its face at which a corner stops being smoothed
LONGEST_EDGE = 12  # pitches; a lamp's shadow map bends straight lines, so triangles must be small
MOST_ADDED = 200_000  # triangles


def _read(prop: Prop) -> tuple[np.ndarray, bool]:
    assert prop.file
    versions = map(stamp, [prop.file, *linked_files(prop.file)])
    return _corners(prop.file, not {"color", "material"} & prop.stated.keys(), *versions)


def read_meshes(prop: Prop, pitch: float) -> Iterator[Mesh]:
    corners, is_colored = _read(prop)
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
    triangles = np.arange(flat.shape[1], dtype=np.uint32).reshape(3, -1)
    yield Mesh(
        prop.material,
        triangles,
        triangles,
        flat[PLACE],
        unit(flat[NORMAL]),
        patterned(prop, flat[PLACE]) / prop.pattern_size,
        prop.pattern_size,
        tint=flat[COLOR] / PLAIN if is_colored else 1.0,
    )


@lru_cache(maxsize=4)
def _corners(file: Path, wants_colors: bool, *_versions: object) -> tuple[np.ndarray, bool]:
    """(field, corner, triangle), and whether the file gave the colours."""
    name, found, is_colored = shown_path(file), [np.empty((COLOR.stop, 3, 0))], False
    texels = cache(lambda image: np.asarray(images.open_rgba(image)))
    for places, faces, colors, texture in _parts(file):
        if not np.isfinite(places).all():
            raise InputError(f"{name} has a vertex that is not a number. Export it again.")
        image = texture.image if texture and wants_colors else None
        if texture and (isinstance(image, bytes) or (image and image.is_file())):
            try:
                colors = _sampled(texels(image), texture) * (1 if colors is None else colors)
            except InputError as error:
                raise InputError(f"a texture of {name} cannot be used: {error}") from None
        is_colored |= wants_colors and colors is not None
        colors = np.broadcast_to(PLAIN if colors is None else colors, (len(faces), 3, 3))
        found.append(np.vstack([places.T[:, faces.T], _normals(places, faces), colors.T]))
    corners = np.concatenate(found, axis=2)
    corners = corners[..., corners[NORMAL].any(axis=(0, 1))]  # without those that have no area
    if not corners.size:
        raise InputError(f"{name} has no triangles. Export it with its faces.")
    corners[PLACE] -= corners[PLACE, :1, :1].copy()  # so that float32 serves, however far off
    corners[PLACE] /= np.abs(corners[PLACE]).max()
    return corners.astype(np.float32), is_colored


def _parts(file: Path) -> Iterator[Part]:
    count = 0
    try:
        for part in READERS[file.suffix.lower()](file):
            if (count := count + len(part.faces)) > MAX_TRIANGLES:
                limit = f"the limit is {amount(MAX_TRIANGLES)}. Decimate it."
                raise InputError(f"has at least {amount(count)} triangles, and {limit}")
            if part.faces.size and part.faces.max() >= len(part.places):
                raise ValueError("a face has a vertex that is not in the file")
            if part.faces.size:
                yield part._replace(places=part.places[: part.faces.max() + 1])
    except InputError as error:
        raise InputError(f"{shown_path(file)} {error}") from None
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        struct.error,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:120]
        cause = "it is cut short" if "buffer" in cause and "size" in cause else cause
        raise InputError(f"{shown_path(file)} is damaged ({cause}). Export it again.") from None


def _sampled(texels: np.ndarray, texture: Texture) -> np.ndarray:
    """Linear colours from just inside each corner, so that an edge at 1 does not wrap to 0."""
    uv = np.nan_to_num(0.9999 * texture.uv + 0.0001 * texture.uv.mean(axis=1, keepdims=True))
    column, row = (
        (size * {CLAMP: along, MIRROR: 1 - abs(along % 2 - 1)}.get(wrap, along % 1)).clip(
            0, size - 1
        )
        for along, wrap, size in zip(
            uv.transpose(2, 0, 1), texture.wraps, texels.shape[1::-1], strict=True
        )
    )
    return to_linear(texels[row.astype(int), column.astype(int), :3] / 255)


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
