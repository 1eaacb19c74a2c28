"""Renders the manual's pictures: a still of every bundled preset, and each guide's examples.

An example is a block of `firesim` commands with a picture from docs/pictures right under it. The
commands run in a copy of docs/inputs, and their output with the picture's name becomes the picture.
To render only some pictures, name them: `python tools/gallery.py torch launch`.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

import firesim
from firesim.preset import bundled

DOCS = Path(__file__).parent.parent / "docs"
THUMBNAIL_WIDTH, EXAMPLE_WIDTH, COLUMNS = 400, 800, 2
BACKDROP = "#20222c"  # shows behind a transparent picture
EXAMPLE = re.compile(r"```sh\n([^`]*)```\n\n!\[[^\]]*\]\((?:docs/)?pictures/([\w-]+)\.jpg\)")
HEAD = """# Gallery

Each picture is `firesim render NAME -o NAME.png`, scaled down. `make gallery` makes this page.

|  |  |
|---|---|
"""


def save(picture: Image.Image, file: Path, width: int) -> None:
    backdrop = Image.new("RGBA", picture.size, BACKDROP)
    flat = Image.alpha_composite(backdrop, picture.convert("RGBA")).convert("RGB")
    flat.thumbnail((width, width), Image.Resampling.LANCZOS)
    flat.save(file, quality=88, subsampling=0, optimize=True)


def examples() -> dict[str, str]:
    """The commands of each example, by its picture's name."""
    pages = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
    found = (EXAMPLE.findall(page.read_text(encoding="utf-8")) for page in pages)
    return {name: commands for page in found for commands, name in page}


def render_example(name: str, commands: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(DOCS / "inputs", folder, dirs_exist_ok=True)
        for line in commands.replace("\\\n", " ").splitlines():
            if line.startswith("firesim ") and not line.startswith("firesim preview"):
                words = shlex.split(line, comments=True)
                subprocess.run([sys.executable, "-m", *words], cwd=folder, check=True)
        (output,) = (f for f in Path(folder).glob(f"{name}.*") if f.suffix in (".png", ".jpg"))
        with Image.open(output) as picture:
            save(picture, DOCS / "pictures" / f"{name}.jpg", EXAMPLE_WIDTH)


def write_gallery_page() -> None:
    cells = []
    for name in bundled():
        caption = f"[`{name}`](../presets/{name}.toml): {firesim.load(name).description}"
        cells.append(f"![{name}](gallery/{name}.jpg)<br>{caption}")
    rows = (" | ".join(cells[at : at + COLUMNS]) for at in range(0, len(cells), COLUMNS))
    page = HEAD + "".join(f"| {row} |\n" for row in rows)
    (DOCS / "gallery.md").write_text(page, encoding="utf-8")


def main(only: list[str]) -> None:
    for name in bundled():
        if name in only or not only:
            still = Image.fromarray(firesim.render(name))
            save(still, DOCS / "gallery" / f"{name}.jpg", THUMBNAIL_WIDTH)
    for name, commands in examples().items():
        if name in only or not only:
            render_example(name, commands)
    write_gallery_page()


if __name__ == "__main__":
    main(sys.argv[1:])
