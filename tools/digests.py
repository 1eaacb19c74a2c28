"""Prints a digest of every file that a wide range of commands writes.

    python tools/digests.py [WORD...] > before.txt

Run it before and after a change that should alter no picture, and compare. The golden pictures
allow for other CPUs; this allows for nothing. With words, it runs only the commands that hold one.
"""

import hashlib
import shlex
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from PIL import Image

import firesim
from firesim.cli.main import run
from firesim.preset import bundled

HEIGHT = 120
PASSES = "emission", "smoke", "mask", "motion", "lightmap", "normal", "depth"
EVERY_PASS = " ".join(f"--pass {name}" for name in PASSES)
CLIP = "--duration 0.2 --fps 15 -o f{frame}.png"
CELLS = "--grid 3x2 --cell 48x48 -o sheet.png"
COMMANDS = [
    f"render campfire --plate ../plate.png {CLIP} -o shot.exr",
    f"render fire-pit --plate ../plate.png --track ../track.csv {CLIP}",
    f"render torch --plate ../plate.png --holdout ../matte.png {EVERY_PASS} -o shot.png",
    "render fire-pit --plate ../plate.png --style toon -o shot.png",
    "render explosion --plate ../plate.png --transparent -o shot.png",
    f"sheet explosion {CELLS} --pace change {EVERY_PASS}",
    f"sheet torch {CELLS} --phases 2,2,2 --meta godot",
    f"sheet fire-pit {CELLS} --loop --style toon",
    f"sheet torch {CELLS} --loop --style pixel",
    "timeline fireworks --times 1,2,1 --panel 48x64 -o strip.png",
    "timeline fire-pit --panel 48x64 -o strip.png",
    f"render candelabra --style toon --size 96x72 {CLIP}",
    "render explosion --style pixel --size 64x48 --zoom 2 -o still.png",
    f"render title --text Fire --sweep left:1 --size 160x90 {CLIP}",
]


def preset_commands(name):
    preset = firesim.load(name)
    size = f"{HEIGHT * preset.image.width // preset.image.height}x{HEIGHT}"
    is_styled = preset.style.kind != "none"
    passes = "--pass mask --pass motion" if is_styled else EVERY_PASS
    yield f"render {name} --size {size} --bits 16 {passes} -o still.png"
    yield f"render {name} --size {size} --at {0.777 * preset.time.duration} -o late.png"


def write_inputs():
    y, x = np.indices((HEIGHT, 160))
    Image.fromarray(np.dstack([x, 200 - y, (x * y) % 90]).astype(np.uint8)).save("plate.png")
    Image.fromarray(np.where(x > 84, 255, 0).astype(np.uint8)).save("matte.png")
    Path("track.csv").write_text("frame,x,y\n0,70,100\n1,74,99\n2,79,97\n")


def main(words):
    commands = [*COMMANDS, *(each for name in bundled() for each in preset_commands(name))]
    with tempfile.TemporaryDirectory() as root, chdir(root):
        write_inputs()
        for command in commands:
            if words and not any(word in command for word in words):
                continue
            with tempfile.TemporaryDirectory(dir=".") as folder, chdir(folder):
                status = run([*shlex.split(command), "-q"])
                print(f"{command}: status {status}")
                for file in sorted(Path().iterdir()):
                    print(f"  {hashlib.sha256(file.read_bytes()).hexdigest()[:16]} {file}")


if __name__ == "__main__":
    main(sys.argv[1:])
