"""Lists the bundled presets, and renders each one's thumbnail when it is first seen."""

import hashlib
import io
import threading
from functools import cache, partial

from PIL import Image

from firesim import api
from firesim.backend import cache as disk
from firesim.preset import DEFAULT, Preset, bundled
from firesim.scene.inputs import input_files
from firesim.scene.loader import load
from firesim.scene.titles import has_image
from firesim.version import __version__

THUMBNAIL = 288, 216
_rendering = threading.Lock()  # one at a time, on one thread, to leave room for the picture


@cache
def bundled_preset(name: str) -> Preset:
    return load(name, {"quality": "draft"})


def listing() -> list[dict[str, object]]:
    return [
        {
            "name": name,
            "description": bundled_preset(name).description,
            "is_title": has_image(bundled_preset(name)),
        }
        for name in dict.fromkeys([DEFAULT, *bundled()])
    ]


@cache
def thumbnail(name: str) -> bytes:
    """A JPEG, which is kept in the cache for later runs."""
    preset = bundled_preset(name)
    contents = (file.read_bytes() for file in input_files(preset))
    digest = hashlib.sha256(
        b"".join([f"{__version__} {THUMBNAIL}".encode(), *contents])
    ).hexdigest()
    kept = disk.fetch(f"thumbnail-{digest[:16]}", partial(_rendered, preset))
    return kept[1] if kept else _rendered(preset)


def _rendered(preset: Preset) -> bytes:
    opaque, file = preset.replace(image=preset.image.replace(transparent=False)), io.BytesIO()
    with _rendering:
        pixels = api.render(opaque, size=THUMBNAIL, threads=1)
    Image.fromarray(pixels).save(file, "JPEG", quality=90)
    return file.getvalue()
