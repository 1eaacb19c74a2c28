"""Finds a preset by its path or its bundled name, and reads its text however it was saved.

Those that ship with firesim are kept as they are now, and as an earlier release had them.
"""

import os
import sys
from pathlib import Path

from firesim.errors import InputError, amount, quoted, suggestion
from firesim.limits import MAX_PARTICLE_FILE_BYTES, MAX_PRESET_BYTES
from firesim.paths import neighbours, shown_path
from firesim.preset.kinds.colors import find_file
from firesim.text import decoded

DEFAULT = "campfire"
PACKAGE = Path(__file__).absolute().parent.parent
FUELS = "fuels"  # the folder of those that burn a picture, and so cannot be rendered alone
RELEASES = ("0.1",)  # those whose presets differ from today's; each has a folder of that name

PARTICLE_SUFFIXES = ".pex", ".plist"
BINARY_PLIST = b"bplist0"


def bundled(release: str = "") -> dict[str, Path]:
    """Each bundled preset's file by name, in alphabetical order."""
    folder = PACKAGE / "presets"
    if not folder.is_dir():  # a checkout keeps them beside the package
        folder = PACKAGE.parent / "presets"
    return dict(sorted((file.stem, file) for file in (folder / release).glob("*.toml")))


def is_bundled(file: Path) -> bool:
    return file.is_relative_to(bundled()[DEFAULT].parent)


def release_in(name: str) -> str:
    """The "0.1" of `campfire@0.1`, or "" if the name asks for no earlier release."""
    return next((release for release in RELEASES if name.endswith(f"@{release}")), "")


def find_bundled(name: str, release: str = "") -> Path | None:
    """A release in the name wins over `release`, which is that of the file that has the name."""
    if own := release_in(name):
        return bundled(own).get(name.removesuffix(f"@{own}").lower())
    return (bundled(FUELS) | bundled(release)).get(name.lower())


def find_preset(name: str, folder: Path, release: str = "") -> Path:
    """A bundled name, or else a file. `./torch` is a file even though `torch` is bundled.

    Either may end in a release, as in `torch@0.1`. Otherwise a bundled one is of `release`.
    """
    if found := find_bundled(name, release):
        return found
    if "\0" in name:
        raise InputError(f"{quoted(name)} cannot be the name of a file.")
    path = find_file(name, folder)
    suffix = f"@{own}" if (own := release_in(name)) else ""
    if not os.access(path, os.F_OK):
        path = find_file(name.removesuffix(suffix), folder)
    if not os.access(path, os.F_OK):
        near = _near(name, path, (".toml", *PARTICLE_SUFFIXES))
        known = [other + suffix for other in (*bundled(own or release), *near)]
        known += [] if own else bundled(FUELS)
        fuels = ", ".join(bundled(FUELS))
        listed = f"`firesim presets` lists the bundled ones. The fuels for `burn` are {fuels}."
        hint = suggestion(name, known, listed)
        if (plain := name.partition("@")[0]).lower() in bundled():
            hint = f"Only the presets that 0.1.0 had take @0.1. Write {quoted(plain)}."
        raise InputError(f"there is no file or bundled preset {quoted(name)}. {hint}")
    if path.is_dir():
        raise InputError(f"{quoted(name)} is a folder. Name a preset file in it.")
    return path


def find_particle_file(name: str) -> Path:
    path = find_file(name, Path.cwd())
    if not os.access(path, os.F_OK):
        hint = suggestion(name, _near(name, path, PARTICLE_SUFFIXES), "Name a .pex or .plist.")
        raise InputError(f"there is no file {quoted(name)}. {hint}")
    if path.is_dir():
        raise InputError(f"{quoted(name)} is a folder. Name a .pex or .plist in it.")
    return path


def _near(name: str, path: Path, suffixes: tuple[str, ...]) -> list[str]:
    return [str(Path(name).parent / f) for f in neighbours(path) if f.lower().endswith(suffixes)]


def read_bytes(path: Path | None) -> bytes:
    """A preset or a particle file. None is standard input."""
    label = shown_path(path) if path else "stdin"
    try:
        if path:
            with path.open("rb") as stream:
                data = stream.read(MAX_PARTICLE_FILE_BYTES + 1)
        elif sys.stdin is None:
            raise InputError("standard input is closed, so there is no preset to read.")
        else:
            data = sys.stdin.buffer.read(MAX_PARTICLE_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{label} cannot be read: {error.strerror}.") from None
    if is_particle_file(data, label):
        limit, kind = MAX_PARTICLE_FILE_BYTES, "particle file"
    else:
        limit, kind = MAX_PRESET_BYTES, "preset"
    if len(data) > limit:
        raise InputError(f"{label} is over the limit of {amount(limit)} bytes for a {kind}.")
    return data


def read_standard_input() -> str:
    data = read_bytes(None)
    if data.startswith(BINARY_PLIST):
        raise InputError("stdin is a binary plist. Pipe it through `firesim import - -o -` first.")
    return text_of(data, "stdin")


def is_particle_file(contents: bytes | str, name: str) -> bool:
    """By its name, or else by a beginning that TOML cannot have. A .toml file never is."""
    if name.lower().endswith((".toml", *PARTICLE_SUFFIXES)):
        return not name.lower().endswith(".toml")
    start = contents[:256]
    if isinstance(start, str):
        start = start.encode(errors="replace")
    letters = start.translate(None, b"\0\xef\xbb\xbf\xfe\xff")  # in any UTF, with any mark
    return letters.lstrip().startswith((b"<", b"{", b"//")) or start.startswith(BINARY_PLIST)


def text_of(data: bytes, label: str) -> str:
    if not data.strip():  # as a failed export or pipe leaves it
        raise InputError(f"{label} is empty. `firesim new NAME` writes a preset to start from.")
    if "\0" in (text := decoded(data)):
        raise InputError(f"{label} is not text. A preset is a TOML file, best saved as UTF-8.")
    return text
