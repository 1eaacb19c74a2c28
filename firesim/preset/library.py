"""Where to look for a name: the presets that ship with firesim, and the files beside a path."""

from pathlib import Path

DEFAULT = "campfire"
PACKAGE = Path(__file__).absolute().parent.parent


def bundled() -> dict[str, Path]:
    """Each bundled preset's file by name, in alphabetical order."""
    folder = PACKAGE / "presets"
    if not folder.is_dir():  # a checkout keeps them beside the package
        folder = PACKAGE.parent / "presets"
    return dict(sorted((file.stem, file) for file in folder.glob("*.toml")))
