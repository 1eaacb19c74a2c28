"""Reads the default scene of a glTF 2.0 or GLB file, in its rest pose."""

import re
from base64 import b64decode
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from firesim.errors import InputError
from firesim.media.images import ImageFile
from firesim.media.mesh_formats import REPEAT, Part, Texture
from firesim.media.mesh_links import gltf_document, located
from firesim.paths import shown_path

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
TRIANGLES, STRIP, FAN = 4, 5, 6  # lower modes are points and lines
# The extensions that are read, or that change neither shape nor base colour.
UNDERSTOOD = r"(KHR|EXT)_(materials_|texture_|lights_|mesh_quantization)"
INSTANCING = "EXT_mesh_gpu_instancing"


def read_gltf(file: Path) -> Iterator[Part]:
    gltf = Document(file)
    if not str(version := gltf.json["asset"]["version"]).startswith("2"):
        raise InputError(f"is glTF {version}. Export it as glTF 2.0.")
    instancing = {INSTANCING} & {*gltf.json.get("extensionsUsed", ())}
    for name in [*gltf.json.get("extensionsRequired", ()), *instancing]:
        if not re.match(UNDERSTOOD, name):
            raise InputError(f"needs {name}, which cannot be read. Export it without that.")
    nodes = gltf.json.get("nodes", [])
    orphans = {*range(len(nodes))} - {child for one in nodes for child in one.get("children", ())}
    scene = (gltf.json.get("scenes") or [{"nodes": sorted(orphans)}])[gltf.json.get("scene", 0)]
    worlds, waiting = {}, [(index, np.eye(4)) for index in scene.get("nodes", ())]
    for index, parent in waiting:  # it grows as children are met
        if index in worlds:
            raise ValueError(f"node {index} has two parents")
        worlds[index] = parent @ _local_matrix(nodes[index])
        waiting += [(child, worlds[index]) for child in nodes[index].get("children", ())]
    for index, world in worlds.items():
        node = nodes[index]
        mesh = gltf.json["meshes"][node["mesh"]] if "mesh" in node else {"primitives": ()}
        for primitive in mesh["primitives"]:
            attributes = primitive["attributes"]
            if primitive.get("mode", TRIANGLES) < TRIANGLES or "POSITION" not in attributes:
                continue
            places = gltf.accessor(attributes["POSITION"])
            morphs = node.get("weights", mesh.get("weights", ())), primitive.get("targets", ())
            for weight, target in zip(*morphs, strict=False):
                places += weight * gltf.accessor(target["POSITION"]) if "POSITION" in target else 0
            matrix = gltf.skinning(node["skin"], attributes, worlds) if "skin" in node else world
            places = (matrix[..., :3, :3] @ places[..., None])[..., 0] + matrix[..., :3, 3]
            faces = gltf.faces(primitive, len(places))[:, :: -1 if np.linalg.det(world) < 0 else 1]
            yield Part(places, faces, *gltf.paint(primitive, faces))


def _local_matrix(node: Any) -> np.ndarray:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    *axis, w = node.get("rotation", (0, 0, 0, 1))
    skew, matrix = np.cross(np.eye(3), axis), np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * skew + 2 * skew @ skew) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


class Document:
    def __init__(self, file: Path) -> None:
        self.file, self.json = file, gltf_document(file)
        self.buffer = cache(self._buffer)

    def source(self, uri: str) -> ImageFile:
        is_embedded = uri.startswith("data:")
        return b64decode(uri.partition(",")[2]) if is_embedded else located(self.file, unquote(uri))

    def _buffer(self, index: int) -> memoryview:
        if (uri := self.json["buffers"][index].get("uri")) is None:  # a GLB's second chunk
            content = memoryview(self.file.read_bytes())
            return content[28 + int.from_bytes(content[12:16], "little") :]
        if isinstance(source := self.source(uri), Path) and not source.is_file():
            raise InputError(f"has its vertices in {shown_path(source)}, which does not exist.")
        return memoryview(source.read_bytes() if isinstance(source, Path) else source)

    def view(self, index: int) -> memoryview:
        view = self.json["bufferViews"][index]
        return self.buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def array(self, entry: Any, component: int, shape: tuple[int, int]) -> np.ndarray:
        kind = np.dtype(COMPONENTS[component])
        if (index := entry.get("bufferView")) is None:
            return np.zeros(shape, kind)
        stride = self.json["bufferViews"][index].get("byteStride") or shape[1] * kind.itemsize
        offset = entry.get("byteOffset", 0)
        return np.ndarray(shape, kind, self.view(index), offset, (stride, kind.itemsize))

    def accessor(self, index: int) -> np.ndarray:
        entry = self.json["accessors"][index]
        component, width = entry["componentType"], WIDTHS[entry["type"]]
        values = self.array(entry, component, (entry["count"], width)).astype(float)
        if sparse := entry.get("sparse"):
            indices, count = sparse["indices"], sparse["count"]
            rows = self.array(indices, indices["componentType"], (count, 1))[:, 0]
            values[rows] = self.array(sparse["values"], component, (count, width))
        if entry.get("normalized"):
            values = np.maximum(values / np.iinfo(COMPONENTS[component]).max, -1)
        return values

    def faces(self, primitive: Any, count: int) -> np.ndarray:
        order = self.accessor(primitive["indices"]) if "indices" in primitive else np.arange(count)
        order, n = order.ravel().astype(int), np.arange(len(order) - 2)
        corners = {STRIP: (n, n + 1 + n % 2, n + 2 - n % 2), FAN: (n + 1, n + 2, 0 * n)}
        mode = primitive.get("mode")
        return order[np.transpose(corners[mode])] if mode in corners else order.reshape(-1, 3)

    def skinning(self, index: int, attributes: Any, worlds: dict[int, np.ndarray]) -> Any:
        """Returns a matrix for each vertex, which takes the place of the node's own."""
        skin = self.json["skins"][index]
        joints = np.array([worlds[joint] for joint in skin["joints"]])
        if (binds := skin.get("inverseBindMatrices")) is not None:
            joints = joints @ self.accessor(binds).reshape(-1, 4, 4).swapaxes(1, 2)[: len(joints)]
        which, weights = (
            np.hstack([self.accessor(attributes[key]) for key in sorted(attributes) if kind in key])
            for kind in ("JOINTS_", "WEIGHTS_")
        )
        return np.einsum("vj,vjrc->vrc", weights, joints[which.astype(int)])

    def paint(self, primitive: Any, faces: np.ndarray) -> tuple[np.ndarray | None, Texture | None]:
        attributes, colors = primitive["attributes"], None
        if "COLOR_0" in attributes:
            colors = self.accessor(attributes["COLOR_0"])[faces, :3]
        if "material" not in primitive:
            return colors, None
        material = self.json["materials"][primitive["material"]]
        older = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness")
        pbr, key = (
            older or material.get("pbrMetallicRoughness", {}),
            ("baseColor", "diffuse")[bool(older)],
        )
        colors = np.array(pbr.get(f"{key}Factor", (1, 1, 1))[:3]) * (
            1 if colors is None else colors
        )
        if not (use := pbr.get(f"{key}Texture")):
            return colors, None
        texture = self.json["textures"][use["index"]]
        sources = [one.get("source") for one in (texture, *texture.get("extensions", {}).values())]
        moved = use | use.get("extensions", {}).get("KHR_texture_transform", {})
        sources = [source for source in sources if source is not None]
        if not sources or (uvs := attributes.get(f"TEXCOORD_{moved.get('texCoord', 0)}")) is None:
            return colors, None
        cos, sin = np.cos(moved.get("rotation", 0)), np.sin(moved.get("rotation", 0))
        uv = self.accessor(uvs)[faces] * moved.get("scale", 1) @ [[cos, -sin], [sin, cos]]
        image = self.json["images"][sources[0]]
        file = (
            self.source(image["uri"]) if "uri" in image else bytes(self.view(image["bufferView"]))
        )
        sampler = self.json["samplers"][texture["sampler"]] if "sampler" in texture else {}
        wraps = sampler.get("wrapS", REPEAT), sampler.get("wrapT", REPEAT)
        return colors, Texture(file, uv + moved.get("offset", 0), wraps)
