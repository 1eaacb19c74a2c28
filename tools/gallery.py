"""Renders every bundled preset's still into docs/gallery, and writes the page that shows them."""

from pathlib import Path

from PIL import Image

import firesim
from firesim.preset import bundled

DOCS = Path(__file__).parent.parent / "docs"
COVER = "fire-pit"  # the README's picture
WIDTH, COLUMNS = 400, 2
HEAD = """# Gallery

Each picture is `firesim render NAME -o NAME.png`, scaled down. `make gallery` makes this page.

|  |  |
|---|---|
"""


def save(name: str, file: Path, width: int) -> None:
    picture = Image.fromarray(firesim.render(name))
    picture.thumbnail((width, width), Image.Resampling.LANCZOS)
    picture.save(file, quality=88, subsampling=0, optimize=True)


def main() -> None:
    (DOCS / "gallery").mkdir(exist_ok=True)
    cells = []
    for name in bundled():
        save(name, DOCS / "gallery" / f"{name}.jpg", WIDTH)
        caption = f"[`{name}`](../presets/{name}.toml): {firesim.load(name).description}"
        cells.append(f"![{name}](gallery/{name}.jpg)<br>{caption}")
    rows = (" | ".join(cells[at : at + COLUMNS]) for at in range(0, len(cells), COLUMNS))
    (DOCS / "gallery.md").write_text(HEAD + "".join(f"| {row} |\n" for row in rows))
    save(COVER, DOCS / "fire.jpg", 800)


if __name__ == "__main__":
    main()
