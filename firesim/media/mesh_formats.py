"""Reads OBJ, STL and PLY meshes, and cuts the polygons of any mesh into triangles."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from firesim.errors import InputError, quoted
from firesim.fields.color import to_linear
from firesim.media.images import ImageFile
from firesim.media.mesh_links import TEXTURE, located, material_libraries, ply_textures, text_of
from firesim.text import decoded

MOST_CONCAVE_CORNERS = 5000  # clipping ears takes time by their square
REPEAT, CLAMP, MIRROR = 10497, 33071, 33648  # glTF's numbers for how a texture wraps

STL_HEADER = 84  # bytes, ending in the number of facets
STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
PLY_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}


class Texture(NamedTuple):
    image: ImageFile
    uv: np.ndarray  # (triangle, corner, 2), from the top left
    wraps: tuple[int, int] = REPEAT, REPEAT


class Part(NamedTuple):
    places: np.ndarray  # (vertex, 3)
    faces: np.ndarray  # (triangle, 3)
    colors: np.ndarray | None = None  # linear; broadcasts to (triangle, corner, 3)
    texture: Texture | None = None  # multiplies the colours


def triangulated(corners: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Cuts consecutive polygons of these `sizes` into triangles of indices into `corners`."""
    starts, found = np.cumsum(sizes) - sizes, [np.empty((0, 3), int)]
    for size in np.unique(sizes[sizes >= 3]):
        rings = starts[sizes == size, None] + np.arange(size)
        spokes = corners[rings[:, 1:]] - corners[rings[:, :1]]
        areas = np.cross(spokes[:, :-1], spokes[:, 1:])
        normals = areas.sum(axis=1)
        folds = (np.einsum("ptk,pk->pt", areas, normals) < 0).any(axis=1)
        fan = [(0, corner, corner + 1) for corner in range(1, size - 1)]
        found.append(rings[~folds][:, fan].reshape(-1, 3))
        for ring, normal in zip(rings[folds], normals[folds], strict=True):
            found.append(ring[_clipped_ears(corners[ring], normal)])
    return np.concatenate(found)


def _clipped_ears(corners: np.ndarray, normal: np.ndarray) -> np.ndarray:
    if len(corners) > MOST_CONCAVE_CORNERS:
        raise InputError(f"has a concave face of {len(corners):,} corners. Export it triangulated.")
    axis = np.abs(normal).argmax()
    points = corners[:, axis - 2] + 1j * corners[:, axis - 1] * np.sign(normal[axis])
    ring, ears, misses = np.arange(len(points)), list[np.ndarray](), 0
    while len(ring) > 3:
        a, b, c = points[ring[:3]]
        rest = points[ring[3:]]
        inside = (rest != a) & (rest != b) & (rest != c)  # a bridge to a hole repeats its ends
        for start, end in ((a, b), (b, c), (c, a)):
            inside &= ((rest - start) * (end - start).conjugate()).imag >= 0
        is_ear = ((c - b) * (b - a).conjugate()).imag > 0 and not inside.any()
        if misses > len(ring):  # what is left has no area, or crosses itself
            return np.array(ears + [ring[[0, n, n + 1]] for n in range(1, len(ring) - 1)])
        if is_ear:
            ears.append(ring[:3])
            ring = np.delete(ring, 1)
        ring, misses = np.roll(ring, -1), 0 if is_ear else misses + 1
    return np.array([*ears, ring])


PLY_TYPES |= {"float": "f4", "double": "f8"}  # numpy knows the others, such as int32
PLY_UV = ("s", "t"), ("u", "v"), ("texture_u", "texture_v")


def read_obj(file: Path) -> Iterator[Part]:
    text, name = text_of(file), ""
    vertices, uvs = list[list[float]](), [(0.0, 0.0)]  # the first is for corners with none
    groups: dict[str, tuple[list[int], list[tuple[int, int]]]] = {}  # by material: sizes, corners
    for line in re.sub(r"(?m)^#.*|\\\n", " ", text).split("\n"):
        keyword, *words = line.partition("#")[0].split() or [""]
        try:
            if keyword == "v":  # a colour may follow the place
                x, y, z, *more = map(float, words)
                vertices.append([x, y, z, *(more[:3] if len(more) >= 3 else [np.nan] * 3)])
            elif keyword == "vt":
                uvs.append((float(words[0]), float(words[1]) if words[1:] else 0))
            elif keyword == "f":
                sizes, corners = groups.setdefault(name, ([], []))
                sizes.append(len(words))
                for word in words:  # from 1, or back from the latest
                    place, uv, *_ = f"{word}/".split("/")
                    v, t = int(place), int(uv or 0)
                    corners.append((v + len(vertices) if v < 0 else v - 1, t + len(uvs) * (t < 0)))
            elif keyword == "usemtl":
                name = line.strip()[len(keyword) :].strip()
            elif keyword == "surf":
                raise InputError("has free-form surfaces. Export it as polygons.")
        except (ValueError, IndexError):
            raise ValueError(f"the line {quoted(line.strip())} cannot be read") from None
    table, materials = np.reshape(vertices, (-1, 6)), _materials(file, text)
    for name, (sizes, corners) in groups.items():
        indices = np.reshape(corners, (-1, 2)).astype(int)
        triangles = indices[triangulated(_looked_up(table, indices[:, 0])[:, :3], np.array(sizes))]
        used, faces = np.unique(triangles[..., 0], return_inverse=True)
        part = Part(table[used, :3], faces.reshape(-1, 3))
        library, material = materials.get(name, (file, ""))
        image = re.search(TEXTURE, material)
        # Exporters leave any Kd beside a texture, even black, so it only stands in for one.
        if image and triangles[..., 1].any() and (path := located(library, image[2])).is_file():
            scale, offset = (_map_option(image[1], *option) for option in (("s", 1), ("o", 0)))
            uv = _looked_up(np.array(uvs), triangles[..., 1]) * scale + offset
            yield part._replace(texture=Texture(path, uv * (1, -1) + (0, 1)))
        elif np.isfinite(levels := table[used, 3:]).all():
            yield part._replace(colors=_linear(levels)[part.faces])
        elif color := re.search(r"(?im)^[ \t]*Kd((?:[ \t]+[-+.\de]+)+)", material):
            yield part._replace(colors=_linear(np.resize(color[1].split(), 3).astype(float)))
        else:
            yield part


def _materials(obj: Path, text: str) -> dict[str, tuple[Path, str]]:
    """Returns each material's library and statements, by its name."""
    return {
        block.partition("\n")[0].strip(): (library, block)
        for library in reversed(material_libraries(obj, text))
        if library.is_file()
        for block in re.split(r"(?m)^[ \t]*newmtl[ \t]", text_of(library))[1:]
    }


def _map_option(options: str, letter: str, default: float) -> list[float]:
    given = re.search(rf"-{letter}((?:\s+[-+]?[.\d]+)+)", options)
    return [*map(float, given[1].split() if given else ()), default, default][:2]


def _looked_up(table: np.ndarray, indices: np.ndarray) -> np.ndarray:
    if indices.size and not 0 <= indices.min() <= indices.max() < len(table):
        raise ValueError("a face has a vertex that is not in the file")
    found: np.ndarray = table[indices]
    return found


def _linear(levels: np.ndarray) -> np.ndarray:
    """Converts sRGB, as whole numbers of 8 or 16 bits or as fractions, to linear light."""
    top = levels.max(initial=0)
    white = 65535 if top > 255 else 255 if top > 2 or levels.dtype.kind in "iu" else 1
    return to_linear(np.clip(levels / white, 0, 1))


def read_stl(file: Path) -> Iterator[Part]:
    """Reads either kind of STL. The length decides, since a binary one may also begin "solid"."""
    content = file.read_bytes()
    count = int.from_bytes(content[STL_HEADER - 4 : STL_HEADER], "little")
    if count and len(content) >= STL_HEADER + count * STL_FACET.itemsize:
        places = np.frombuffer(content, STL_FACET, count, STL_HEADER)["corners"].reshape(-1, 3)
    else:
        text = decoded(content).lower()
        places = np.array(re.findall(r"\svertex\s+([-+.\dni]\S*)\s+(\S+)\s+(\S+)", text), float)
        if len(places) % 3 or (count and "endsolid" not in text):
            raise ValueError("it is cut short, or is no STL")
    yield Part(places.reshape(-1, 3).astype(float), np.arange(len(places)).reshape(-1, 3))


def read_ply(file: Path) -> Iterator[Part]:
    elements = _ply_elements(file.read_bytes())
    vertex, face = elements["vertex"], elements.get("face", {})
    if not (polygons := face.get("vertex_indices") or face.get("vertex_index")):
        return
    places = np.column_stack([vertex[axis] for axis in "xyz"]).astype(float)
    sizes = np.array([len(polygon) for polygon in polygons])
    indices = np.array([index for polygon in polygons for index in polygon], int)
    corners = triangulated(_looked_up(places, indices), sizes)
    part, owners = Part(places, indices[corners]), np.repeat(np.arange(len(sizes)), sizes)[corners]
    uvs = [np.c_[vertex[u], vertex[v]][part.faces] for u, v in PLY_UV if u in vertex]
    if all(face.get("texcoord", [()])):
        uvs.append(np.concatenate(face["texcoord"]).reshape(-1, 2)[corners])
    if uvs and (images := ply_textures(file)) and all(image.is_file() for image in images):
        numbers = np.array(face.get("texnumber", [0] * len(sizes)))[owners[:, 0]]
        for number in np.unique(numbers):
            texture = Texture(images[int(number)], uvs[-1][numbers == number] * (1, -1) + (0, 1))
            yield Part(places, part.faces[numbers == number], None, texture)
        return
    for element, rows in ((face, owners), (vertex, part.faces)):
        if channels := [name for name in ("red", "green", "blue") if name in element]:
            part = part._replace(colors=_linear(np.array([element[c] for c in channels]).T)[rows])
    yield part


def _ply_elements(content: bytes) -> dict[str, dict[str, Any]]:
    """Reads each element's columns. Text is turned into doubles, and then read as binary is."""
    if not (end := re.search(rb"end_header[ \t]*(\r\n|\n|\r)", content)):
        raise ValueError("its header has no end")
    header, body, offset = decoded(content[: end.start()]), content[end.end() :], 0
    header = re.sub(r"(?m)^(comment|obj_info).*", "", header.replace("\r", "\n"))
    order = ">" if "binary_big_endian" in header else "<"
    if is_text := "binary_" not in header:
        body = np.array(body.split(), "<f8").tobytes()
    elements = {}
    for block in re.split(r"\belement\s", header)[1:]:
        (name, count), *properties = (words.split() for words in re.split(r"\bproperty\s", block))
        kinds = {
            words[-1]: [
                np.dtype(PLY_TYPES.get(word, word)) for word in words[:-1] if word != "list"
            ]
            for words in properties
        }
        codes = {key: ["d" if is_text else one.char for one in kinds[key]] for key in kinds}
        if all(len(code) == 1 for code in codes.values()):
            layout = np.dtype([(key, order + code) for key, (code,) in codes.items()])
            rows = np.frombuffer(body, layout, int(count), offset)
            elements[name] = {key: rows[key].astype(kinds[key][0]) for key in kinds}
            offset += rows.nbytes
            continue
        elements[name] = columns = dict[str, Any]({key: [] for key in kinds})
        for _ in range(int(count)):
            for key, (first, *listed) in codes.items():
                (value,) = struct.unpack_from(order + first, body, offset)
                offset += struct.calcsize(order + first)
                if listed:
                    items = f"{order}{int(value)}{listed[0]}"
                    value = struct.unpack_from(items, body, offset)
                    offset += struct.calcsize(items)
                columns[key].append(value)
    return elements
