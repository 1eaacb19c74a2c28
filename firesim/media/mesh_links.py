"""Finds the other files that a mesh is read from: materials, buffers and textures."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from firesim.text import decoded

# Options, such as `-s 2 2 1` or `-clamp on`, stand before a texture's name.
TEXTURE = r"(?im)^[ \t]*map_Kd[ \t]+((?:-\w+(?:[ \t]+(?:[-+.\d]+|on|off))+[ \t]+)*)(.*\S)"


def linked_files(mesh: Path) -> list[Path]:
    """Lists the files, even missing ones. Damage is not reported until the mesh is read."""
    kind, found = mesh.suffix.lower(), list[Path]()
    try:
        if kind == ".obj":
            for library in material_libraries(mesh, text_of(mesh)):
                textures = re.findall(TEXTURE, text_of(library)) if library.is_file() else []
                found += [library, *(located(library, name) for _, name in textures)]
        elif kind == ".ply":
            found += ply_textures(mesh)
        elif kind in (".gltf", ".glb"):
            document = gltf_document(mesh)
            entries = document.get("buffers", []) + document.get("images", [])
            uris = [entry.get("uri", "data:") for entry in entries]
            found += [located(mesh, unquote(uri)) for uri in uris if not uri.startswith("data:")]
    except (OSError, ValueError, TypeError, AttributeError):
        pass
    return list(dict.fromkeys(found))


def located(source: Path, name: str) -> Path:
    """Finds a linked file where it is said to be, or else under the same name beside `source`."""
    written = source.parent / name.strip('"').replace("\\", "/")
    beside = source.parent / written.name
    return beside if os.access(beside, os.F_OK) and not os.access(written, os.F_OK) else written


def text_of(file: Path) -> str:
    return decoded(file.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")


def material_libraries(obj: Path, text: str) -> list[Path]:
    """Lists the .mtl files. A space separates two only after ".mtl", since names may hold one."""
    lines = re.findall(r"mtllib(?<![^\n \t]mtllib)(?<!# mtllib)[ \t]+(.*\S)", text)
    return [located(obj, name) for line in lines for name in re.split(r"(?i)(?<=\.mtl)\s+", line)]


def ply_textures(ply: Path) -> list[Path]:
    with ply.open("rb") as stream:
        header = decoded(stream.read(1 << 16).partition(b"end_header")[0])
    return [located(ply, name) for name in re.findall(r"(?im)^comment TextureFile (.*\S)", header)]


def gltf_document(file: Path) -> Any:
    """Parses the JSON of a .gltf, or of a .glb's first chunk."""
    import json

    with file.open("rb") as stream:
        start = stream.read(20)
        if start.startswith(b"glTF"):
            return json.loads(decoded(stream.read(int.from_bytes(start[12:16], "little"))))
        return json.loads(decoded(start + stream.read()))
