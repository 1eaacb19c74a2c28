"""Prints a digest of each preset's still, of a late frame, and of every pass of both.

    python tools/digests.py [PRESET...] > before.txt

Run it before and after a change that should alter no picture, and compare. The goldens allow for
other CPUs; this allows for nothing.
"""

import hashlib
import sys
import tempfile
from pathlib import Path

import firesim
from firesim.cli.render import command as render
from firesim.preset import bundled

HEIGHT = 120
PASSES = [f"--pass={name}" for name in ("emission", "smoke", "mask", "motion")]

for name in sys.argv[1:] or bundled():
    preset = firesim.load(name)
    size = f"--size={HEIGHT * preset.image.width // preset.image.height}x{HEIGHT}"
    with tempfile.TemporaryDirectory() as folder:
        for moment, at in (("still", preset.time.at), ("late", 0.777 * preset.time.duration)):
            options = size, f"--at={at}", "--bits=16", "--threads=1", "-q", *PASSES
            render([name, *options, "-o", f"{folder}/{moment}.png"], standalone_mode=False)
        for file in sorted(Path(folder).iterdir()):
            print(Path(name).stem, file.name, hashlib.sha256(file.read_bytes()).hexdigest()[:16])
