"""Runs the steps from a particle file to a preset's text, which `import` saves."""

import binascii
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import NamedTuple

from firesim.designer.config import Config
from firesim.designer.emitter import Keys, blending, emitter_keys
from firesim.designer.stage import stage
from firesim.designer.syntax import listing
from firesim.designer.texture import texture
from firesim.errors import written
from firesim.preset.kinds.colors import PNG_URL

EMITTER = "particles"  # never the file's name, since an emitter's name seeds its particles


class Translation(NamedTuple):
    name: str
    config: Config
    tables: dict[str, Keys]
    emitter: list[Keys]  # in paragraphs, with no sprite
    png: bytes | None
    texture_file: Path | None
    notes: list[str]  # what was dropped or approximated

    @property
    def axis(self) -> str:
        """Which way y was taken to point."""
        return f"y was taken to point {'up' if self.config.y_up else 'down'}"

    def text(self, sprite: str | None = None) -> str:
        """`sprite` names the file where `png` was saved. With none, the text holds the image."""
        remarks = [f"Read as a {self.config.runtime} effect; {self.axis}.", *self.notes]
        head = [f"# {remark[0].upper()}{remark[1:]}" for remark in remarks]
        name = "".join(letter if letter.isprintable() else "?" for letter in self.name)
        paragraphs = [[*head, *_lines({"description": f"Imported from {name}"})]]
        paragraphs += ([f"[{table}]", *_lines(keys)] for table, keys in self.tables.items())
        timing, motion, look = map(_lines, self.emitter)
        if self.png is not None:
            encoded = binascii.b2a_base64(self.png, newline=False).decode()
            image = f"'{PNG_URL}{encoded}'" if sprite is None else written(sprite)
            value = f"{{ image = {image}, align = true }}" if self.config.faces_travel else image
            look.append(f"sprite = {value}")
        paragraphs += [f"[emitter.{EMITTER}]", *timing], motion, look
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def translated(data: bytes | str, label: str, folder: Path, flip_y: bool = False) -> Translation:
    """`label` names the file in messages, and its texture is looked for in `folder`."""
    found = Config(listing(data, label), label, flip_y)
    blend, blend_notes = blending(found)
    image, file, image_notes = texture(found, folder, PurePath(label).stem)
    keys, key_notes = emitter_keys(found, blend)
    tables, stage_notes = stage(found, blend, image)
    notes = [*image_notes, *blend_notes, *key_notes, *stage_notes, *found.notes]
    return Translation(PurePath(label).name, found, tables, keys, image.png, file, notes)


def _lines(keys: Keys) -> list[str]:
    return [f"{key} = {written(_tidy(value))}" for key, value in keys.items()]


def _tidy(value: object) -> object:
    """Editors store float32, so digits past the sixth are noise."""
    if isinstance(value, Mapping):
        return {key: _tidy(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_tidy(item) for item in value]
    return round(float(f"{value:.6g}"), 9) + 0.0 if isinstance(value, float) else value
