"""Draws a batch's contact sheet: each job's first output, with what sets it apart."""

import math
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from firesim.batch import jobs
from firesim.batch.jobs import OTHER_FILES
from firesim.batch.manifest import Record
from firesim.errors import InputError, printable
from firesim.fields.color import levels_of
from firesim.media.reader import examined
from firesim.output.formats import Format
from firesim.output.stills import Still, write_still
from firesim.paths import numbered

MOST_TILES = 400
WIDEST = 12  # columns that are spent on the values of one axis
TILE = 256  # pixels on a picture's longer side
NARROWEST = 128  # pixels, which leave a label room
GAP, LINE, FONT_SIZE = 8, 16, 12  # pixels
PAPER, BACKING, INK, ALARM = "#202020", "#101010", "#e0e0e0", "#ff7060"

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


class ContactSheet:
    def __init__(self, path: Path, format: Format, columns: int | None = None) -> None:
        self.path, self.format = path, format
        self.columns = columns if columns and columns <= WIDEST else None
        self.records: dict[int, Record] = {}
        self.is_partial = False

    def add(self, record: Record) -> None:
        self.records[record["index"]] = record
        if len(self.records) > MOST_TILES:
            del self.records[max(self.records)]
            self.is_partial = True

    def write(self, note: Callable[[str], None]) -> None:
        if self.is_partial:
            note(f"the contact sheet shows only the first {MOST_TILES} jobs.")
        records = [record for _, record in sorted(self.records.items())]
        pictures, captions = list(map(_thumbnail, records)), labels(records)
        sizes = [picture.size for picture in pictures if picture] or [(TILE, TILE // 2)]
        width, height = max(NARROWEST, *(w for w, _ in sizes)), max(LINE, *(h for _, h in sizes))
        across, down = width + GAP, height + GAP + LINE * max(map(len, captions)) + GAP // 2
        columns = min(self.columns or math.ceil(math.sqrt(len(records))), len(records))
        rows = math.ceil(len(records) / columns)
        sheet = Image.new("RGB", (columns * across + GAP, rows * down + GAP), PAPER)
        pen, font = ImageDraw.Draw(sheet), _font()
        for place, (picture, caption) in enumerate(zip(pictures, captions, strict=True)):
            left, top = GAP + place % columns * across, GAP + place // columns * down
            pen.rectangle((left, top, left + width - 1, top + height - 1), BACKING)
            if picture:
                inset = (width - picture.width) // 2, (height - picture.height) // 2
                sheet.paste(picture, (left + inset[0], top + inset[1]), picture)
            else:
                word = "failed" if records[place]["status"] == "failed" else "unreadable"
                pen.text((left + width / 2, top + height / 2), word, ALARM, font, "mm")
            for row, line in enumerate(caption):
                corner = left, top + height + GAP // 2 + row * LINE
                pen.text(corner, _fitted(line, width, font), INK, font)
        write_still(self.path, self.format, Still(np.asarray(sheet)))


def labels(records: list[Record]) -> list[list[str]]:
    """For each job, its index and those of its settings on which the jobs differ."""
    settings = list(map(_settings, records))
    readable = list(filter(None, settings))
    differing = {
        name
        for own in readable
        for name in own.keys() - {"output", *OTHER_FILES}
        if any(other.get(name) != own[name] for other in readable)
    }
    captions = []
    for record, own in zip(records, settings, strict=True):
        shown = {name: own[name] for name in own if name in differing and own[name] is not None}
        title = f"#{record['index']} {shown.pop('preset', '')}".strip()
        lines = (f"{name} = {jobs.spelled(value)}" for name, value in shown.items())
        captions.append([printable(line) for line in (title, *lines)])
    return captions


def _settings(record: Record) -> dict[str, object]:
    if not record["preset"]:  # its line could not be read
        return {}
    overrides = record["overrides"] if isinstance(record["overrides"], dict) else {}
    preset = Path(str(record["preset"])).stem
    return {"preset": preset, "seed": record["seed"], **record["options"], **overrides}


def _thumbnail(record: Record) -> Image.Image | None:
    for output in record["outputs"][:1]:
        middle = output["frames"] // 2 if "fps" in output and "pivot" not in output else 0
        with suppress(OSError, InputError):
            footage = examined(Path(numbered(output["path"], middle)))
            with closing(footage.read(footage.length // 2, 1)) as frames:
                pixels = next(frames)
            if pixels.dtype == np.float32:  # light, which shows best over black
                pixels = pixels[..., :3]
            levels = np.rint(255 * levels_of(pixels).clip(0, 1)).astype(np.uint8)
            picture = Image.fromarray(levels).convert("RGBA")
            return ImageOps.contain(picture, (TILE, TILE)) if max(picture.size) > TILE else picture
    return None


def _font() -> Font:
    with suppress(OSError):
        return ImageFont.truetype("DejaVuSans.ttf", FONT_SIZE)  # for more alphabets than Pillow's
    return ImageFont.load_default(FONT_SIZE)


def _fitted(line: str, width: int, font: Font) -> str:
    """Cut at the front, since a key's last part and its value say the most."""
    rest = line[-width:]
    while font.getlength(line) > width and rest:
        rest = rest[1:]
        line = f"...{rest}"
    return line
