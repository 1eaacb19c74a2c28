"""Writes one description of an effect, under a plist's names, in each of the format's forms."""

import base64
import gzip
import io
import json
import plistlib
import re
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from PIL import Image
from preset.conftest import in_empty_folder, write

__all__ = ["in_empty_folder", "write"]

CHANNELS = "Red", "Green", "Blue", "Alpha"


class Editor:
    """Stands in for Particle Designer."""

    def effect(self, **changes):
        """One white square at a time, standing still for 2 s. A change of None removes a key."""
        keys = {
            "emitterType": 0.0,
            "maxParticles": 1.0,
            "duration": -1.0,
            "particleLifespan": 2.0,
            "startParticleSize": 12.0,
            "finishParticleSize": 12.0,
            **self.color("startColor", 1, 1, 1, 1),
            **self.color("finishColor", 1, 1, 1, 1),
            "blendFuncSource": 770,
            "blendFuncDestination": 1,
            "textureFileName": "square.png",
            "textureImageData": self.embedded(self.image()),
        }
        return {key: value for key, value in (keys | changes).items() if value is not None}

    @staticmethod
    def color(name, *levels):
        return {name + channel: level for channel, level in zip(CHANNELS, levels, strict=True)}

    @staticmethod
    def image(picture=None, format="PNG"):
        stream = io.BytesIO()
        (picture or Image.new("RGBA", (8, 8), "white")).save(stream, format)
        return stream.getvalue()

    @staticmethod
    def embedded(data, pack=gzip.compress):
        return base64.b64encode(pack(data)).decode()

    def save(self, name, keys):
        """.pex, .plist, .json, or .bplist for a binary plist."""
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        forms = {
            ".pex": lambda: self.pex(keys).encode(),
            ".plist": lambda: plistlib.dumps(keys),
            ".bplist": lambda: plistlib.dumps(keys, fmt=plistlib.FMT_BINARY),
            ".json": lambda: json.dumps(keys).encode(),
        }
        path.write_bytes(forms[path.suffix]())
        return name

    @staticmethod
    def pex(keys):
        elements = {}
        texture = {"textureFileName": "name", "textureImageData": "data"}
        for key, value in keys.items():
            parts = re.fullmatch(r"(.+Color.*)(Red|Green|Blue|Alpha)|(grav.*|source.*)([xy])", key)
            if key in texture:
                tag, attribute = "texture", texture[key]
            else:
                tag, attribute = filter(None, parts.groups()) if parts else (key, "value")
            elements.setdefault(tag, []).append(f"{attribute.lower()}={quoteattr(str(value))}")
        lines = [f"  <{tag} {' '.join(attributes)}/>" for tag, attributes in elements.items()]
        text = "\n".join(["<particleEmitterConfig>", *lines, "</particleEmitterConfig>\n"])
        return text.replace("<particleLifespan ", "<particleLifeSpan ")


@pytest.fixture
def editor():
    return Editor()
