"""Describes a sprite sheet to a game engine, in a file beside the sheet."""

import json
from fractions import Fraction
from itertools import accumulate, pairwise, starmap
from pathlib import Path
from typing import Any, NamedTuple

from firesim.output import files
from firesim.output.clip import Box, delays
from firesim.output.formats import SHEET_META
from firesim.version import __version__

PHASES = ("start", "loop", "end")


class Animation(NamedTuple):
    name: str
    cells: range
    loop: bool


class AtlasLayout(NamedTuple):
    name: str  # of the animation
    columns: int
    rows: int
    cell_width: int
    cell_height: int
    fps: float
    loop: bool
    pivot: tuple[float, float]  # pixels from a cell's top left
    premultiplied: bool
    durations: tuple[float, ...] = ()  # seconds, where cells differ; `fps` is then their mean rate
    phases: tuple[int, ...] = ()  # the number of cells in each of `PHASES`

    def animations(self) -> list[Animation]:
        if not self.phases:
            return [Animation(self.name, range(self.columns * self.rows), self.loop)]
        spans = starmap(range, pairwise(accumulate(self.phases, initial=0)))
        named = zip(PHASES, spans, strict=True)
        return [Animation(name, cells, name == "loop") for name, cells in named if cells]

    def cells(self) -> list[Box]:
        """In playing order: by rows, from the top left."""
        width, height = self.cell_width, self.cell_height
        return [
            Box(column * width, row * height, width, height)
            for row in range(self.rows)
            for column in range(self.columns)
        ]


def write_meta(kind: str, sheet_path: Path, layout: AtlasLayout) -> None:
    writers = {"texturepacker": _texturepacker, "aseprite": _aseprite, "godot": _godot}
    text = writers[kind](sheet_path.name, layout)
    with files.opened(sheet_path.with_suffix(SHEET_META[kind])) as file:
        file.write(text.encode(errors="replace") + b"\n")  # a file's name may not be Unicode


def _texturepacker(image: str, layout: AtlasLayout) -> str:
    """The "JSON (Hash)" atlas, with the `animations` table that PixiJS reads."""
    frames = {
        f"{layout.name}_{number:04}": _atlas_frame(cell, layout)
        for number, cell in enumerate(layout.cells())
    }
    if layout.durations:
        _add_durations(frames, layout)
    names = list(frames)
    animations = {name: [names[cell] for cell in cells] for name, cells, _ in layout.animations()}
    meta = _atlas_meta(image, layout)
    return json.dumps({"frames": frames, "animations": animations, "meta": meta}, indent=2)


def _aseprite(image: str, layout: AtlasLayout) -> str:
    """Phaser finds frames by their number, and makes an animation of each tag."""
    cells = layout.cells()
    frames = {str(number): _atlas_frame(cell, layout) for number, cell in enumerate(cells)}
    _add_durations(frames, layout)
    tags = [
        {"name": name, "from": span[0], "to": span[-1], "direction": "forward"}
        | ({} if loop else {"repeat": "1"})
        for name, span, loop in layout.animations()
    ]
    x, y = map(round, layout.pivot)
    key = {"frame": 0, "bounds": _rectangle(cells[0]), "pivot": {"x": x, "y": y}}
    meta = {
        **_atlas_meta(image, layout),
        "frameTags": tags,
        "layers": [],
        "slices": [{"name": "pivot", "color": "#0000ffff", "keys": [key]}],
    }
    return json.dumps({"frames": frames, "meta": meta}, indent=2)


def _add_durations(frames: dict[str, dict[str, Any]], layout: AtlasLayout) -> None:
    """In milliseconds. None is 0, which Phaser would take for none given."""
    if layout.durations:
        ends = (round(end * 1000) for end in accumulate(layout.durations, initial=0.0))
        times = [end - start for start, end in pairwise(ends)]
    else:
        counts = (len(animation.cells) for animation in layout.animations())
        times = [time for count in counts for time in delays(Fraction(layout.fps), count, 1000)]
    for frame, time in zip(frames.values(), times, strict=True):
        frame["duration"] = max(time, 1)


def _atlas_frame(cell: Box, layout: AtlasLayout) -> dict[str, Any]:
    x, y = layout.pivot
    pivot = {"x": round(x / cell.width, 6), "y": round(y / cell.height, 6)}
    return {
        "frame": _rectangle(cell),
        "rotated": False,
        "trimmed": False,
        "spriteSourceSize": _rectangle(cell._replace(left=0, top=0)),
        "sourceSize": {"w": cell.width, "h": cell.height},
        "pivot": pivot,
        "anchor": pivot,  # the name that PixiJS reads
    }


def _atlas_meta(image: str, layout: AtlasLayout) -> dict[str, Any]:
    return {
        "app": "firesim",
        "version": __version__,
        "image": image,
        "format": "RGBA8888",
        "size": {"w": layout.columns * layout.cell_width, "h": layout.rows * layout.cell_height},
        "scale": "1",
        "fps": layout.fps,
        "loop": layout.loop,
        "premultipliedAlpha": layout.premultiplied,
    }


def _rectangle(box: Box) -> dict[str, int]:
    return {"x": box.left, "y": box.top, "w": box.width, "h": box.height}


def _godot(image: str, layout: AtlasLayout) -> str:
    """A Godot 4 SpriteFrames resource. The image's path is relative, so the pair can be moved."""
    cells = layout.cells()
    textures = [
        f'[sub_resource type="AtlasTexture" id="cell_{number}"]\n'
        'atlas = ExtResource("sheet")\n'
        f"region = Rect2({cell.left}, {cell.top}, {cell.width}, {cell.height})"
        for number, cell in enumerate(cells)
    ]
    animations = ", ".join(_godot_animation(one, layout) for one in layout.animations())
    # The offset that puts a centred sprite's pivot on its node.
    x, y = layout.cell_width / 2 - layout.pivot[0], layout.cell_height / 2 - layout.pivot[1]
    resource = (
        "[resource]\n"
        f"animations = [{animations}]\n"
        f"metadata/offset = Vector2({x:g}, {y:g})\n"
        f"metadata/premultiplied_alpha = {json.dumps(layout.premultiplied)}"
    )
    return "\n\n".join(
        (
            f'[gd_resource type="SpriteFrames" load_steps={len(cells) + 2} format=3]',
            f'[ext_resource type="Texture2D" path={_godot_string(image)} id="sheet"]',
            *textures,
            resource,
        )
    )


def _godot_animation(animation: Animation, layout: AtlasLayout) -> str:
    """A frame's duration counts in frames at the animation's speed."""

    def frame(cell: int) -> str:
        duration = round(layout.durations[cell] * layout.fps, 4) if layout.durations else 1.0
        return f'{{"duration": {duration}, "texture": SubResource("cell_{cell}")}}'

    frames = ",\n".join(map(frame, animation.cells))
    return (
        f'{{\n"frames": [\n{frames}\n],\n'
        f'"loop": {json.dumps(animation.loop)},\n'
        f'"name": &{_godot_string(animation.name)},\n'
        f'"speed": {float(layout.fps)}\n}}'
    )


def _godot_string(text: str) -> str:
    """Godot's parser reads the same escapes as JSON's."""
    return json.dumps(text, ensure_ascii=False)
