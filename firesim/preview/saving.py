"""Writes what the page shows as a file to download: a picture, a clip, a sheet or a preset."""

import re
import secrets
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from firesim.errors import InputError, KeyPath, printable, written
from firesim.job.plan import make_plan
from firesim.job.request import Atlas
from firesim.job.run import prepared
from firesim.notes import Notes
from firesim.options.jobs import DEFAULTS, converted
from firesim.options.requests import preset_from, render_request, sheet_request
from firesim.options.table import Given
from firesim.output.formats import FORMATS
from firesim.preset.files import find_bundled
from firesim.preview.rendering import CancellablePool, Rendering
from firesim.preview.subject import command_line, sized
from firesim.scene.inputs import input_files

ENDINGS = {name: f".{name}" for name in FORMATS} | {"sheet": "-sheet.png", "preset": "-tuned.toml"}
ORDERED = "size", "max_bytes", "at", "grid", "cell"  # the options that the page may add


class Saving:
    def __init__(
        self, rendering: Rendering, order: Mapping[str, Any], folder: Path, threads: int | None
    ) -> None:
        """Checks the order, which has a "kind" and any of `ORDERED`. `write` carries it out."""
        if (kind := str(order.get("kind"))) not in ENDINGS or order.keys() - {"kind", *ORDERED}:
            raise InputError("That cannot be saved.")
        self.id, self.notes, self.share = secrets.token_hex(6), Notes(), 0.0
        self.is_done, self.failure, self.pool = False, "", CancellablePool(threads)
        name = rendering.stem + ENDINGS[kind]
        self.file, self._plan = folder / self.id / name, None
        given = _options(rendering, order)
        if kind == "preset":
            self._text, self.command = _as_preset(given, name, folder, self.notes)
        else:
            self.command = command_line(given | {"outputs": [name]}, bool(rendering.preset.burn))
            request = sheet_request if kind == "sheet" else render_request
            given["outputs"] = (str(self.file),)
            self._plan = make_plan(request(preset_from(given), given))

    def write(self, on_progress: Callable[[], None]) -> None:
        def progress(done: int, total: int) -> None:
            self.share = done / total
            on_progress()

        self.file.parent.mkdir(exist_ok=True)
        if self._plan:
            with prepared(self._plan, self.pool, self.notes) as run:
                run.write(progress)
        else:
            self.file.write_text(self._text, encoding="utf-8")
        self.size, self.is_done = self.file.stat().st_size, True

    @property
    def is_busy(self) -> bool:
        return not (self.is_done or self.failure or self.pool.is_cancelled)

    def described(self, shorten: Callable[[str], str]) -> dict[str, object]:
        return {
            "id": self.id,
            "name": self.file.name,
            "share": self.share,
            "bytes": self.size if self.is_done else None,
            "failure": self.failure,
            "notes": list(map(shorten, self.notes)),
            "command": self.command,
        }


def _options(rendering: Rendering, order: Mapping[str, Any]) -> Given:
    """Those of the picture, at full quality and as this kind of file needs them."""
    kind, given = order["kind"], dict(rendering.given)
    added = dict(converted(name, order[name]) for name in ORDERED if name in order)
    if rendering.preset.quality == "draft":
        given["quality"] = "normal" if rendering.base.quality == "draft" else None
    if kind in ("webm", "sheet"):
        given |= {"transparent": True if kind == "webm" else None, "background": None}
    elif kind in FORMATS and not FORMATS[kind].alpha and rendering.preset.image.transparent:
        given["transparent"] = False
    if kind != "sheet":
        given = sized(given, added.pop("size", None), rendering.choices.now.get("pixel"))
        return given | added | {"grid": None}
    on_plate = dict.fromkeys(("plate", "place", "height", "track", "holdout", "size"))
    return given | {"grid": Atlas(()).grid} | added | ({} if rendering.preset.burn else on_plate)


def _as_preset(given: Given, name: str, uploads: Path, notes: Notes) -> tuple[str, str]:
    """A preset that extends the one that is shown, and the command that renders it alike."""

    def portable(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(portable, value))
        if not (isinstance(value, str) and Path(value).absolute() in inputs):
            return value
        if not Path(value).is_relative_to(uploads):
            return Path(value).absolute().as_posix()
        notes.add(f"keep {printable(Path(value).name)} in the same folder as this preset.")
        return Path(value).name

    sizing = ("size", "zoom") if given["size"] else ()
    preset = preset_from(given | dict.fromkeys(sizing))
    inputs = input_files(preset)
    # A size is no key, and a plate or a late start bends any time that no option gives.
    is_bent = preset.plate.file or preset.adjust.start
    kept = [*sizing, *(("duration", "fps", "ignite") if is_bent else ())]
    call = DEFAULTS | {option: given[option] for option in kept} | {"preset": name}
    command, base = command_line(call), given["preset"]
    tables: dict[KeyPath, dict[str, object]] = {(): {}}
    tables[()]["extends"] = base if find_bundled(base) else Path(base).absolute().as_posix()
    for source in preset.origin.sources:
        for (*table, key), value in () if source.text else _leaves(source.data):
            tables.setdefault(tuple(table), {})[key] = value if key == "text" else portable(value)
    lines = [f"# {printable(command)}"]
    for path, keys in tables.items():
        lines += ["", f"[{'.'.join(map(_bare, path))}]"] if path else []
        lines += [f"{_bare(key)} = {written(value)}" for key, value in keys.items()]
    return "\n".join([*lines, ""]), command


def _leaves(data: Mapping[str, Any], path: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    for key, value in data.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, (*path, key))
        else:
            yield (*path, key), value


def _bare(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else written(key)
