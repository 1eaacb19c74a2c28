"""From a save to the preview's frames, beside rendering afresh; an import; and a title."""

import base64
import gzip
import io
import plistlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from PIL import Image

from firesim.preset import bundled
from firesim.preview.stage import Stage
from firesim.preview.subject import Subject

REPEATS = 5


def command(*words: object) -> float:
    """Median seconds, with the start of Python."""
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        line = [sys.executable, "-m", "firesim", *map(str, words)]
        subprocess.run(line, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return median(times)


def saves(file: Path) -> tuple[float, float]:
    """Median seconds from a save to its first frame, and to its whole clip, without a browser."""
    text, firsts, wholes, shown = file.read_text(), [], [], None
    with Stage(Subject(str(file))) as stage:
        for seed in range(REPEATS + 1):
            started = time.perf_counter()
            if seed:
                file.write_text(f"seed = {seed}\n{text}")
            for state in stage.states(1):
                if state["clip"] and state["clip"]["id"] != shown:
                    shown = state["clip"]["id"]
                    firsts.append(time.perf_counter() - started)
                if len(firsts) > seed and state["activity"] == "idle":
                    wholes.append(time.perf_counter() - started)
                    break
    return median(firsts[1:]), median(wholes[1:])


def particle_file() -> bytes:
    tiff = io.BytesIO()
    Image.radial_gradient("L").convert("RGBA").save(tiff, "TIFF")
    texture = base64.b64encode(gzip.compress(tiff.getvalue())).decode()
    keys = {"maxParticles": 500, "particleLifespan": 4, "speed": 90, "radialAcceleration": -30}
    return plistlib.dumps(keys | {"textureImageData": texture})


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        preset, effect = Path(scratch, "campfire.toml"), Path(scratch, "effect.plist")
        preset.write_bytes(bundled()["campfire"].read_bytes())
        effect.write_bytes(particle_file())
        fresh = command("render", preset, "--quality", "draft", "-o", preset.with_suffix(".png"))
        first, whole = saves(preset)
        print(f"Save to first frame: {first:.2f} s, {first / fresh:.2f} of a fresh draft render")
        print(f"Save to whole clip:  {whole:.2f} s")
        imported = command("import", effect, "-q", "-o", effect.with_suffix(".toml"))
        ratio = imported / command("check", preset)
        print(f"firesim import:      {imported:.2f} s, {ratio:.1f} times a check of the campfire")
        title = "render", "title", "--text", "GRAND OPENING", "-o", preset.with_suffix(".png")
        fitted, fixed = command(*title), command(*title, "--set", "camera.fit=false")
        print(f"A title's still:     {fitted:.2f} s, {fitted / fixed:.2f} times one without a fit")


if __name__ == "__main__":
    main()
