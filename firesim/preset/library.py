"""The presets that ship with firesim."""

from pathlib import Path

DEFAULT = "campfire"


def bundled() -> dict[str, Path]:
    """Each bundled preset's file by name, in alphabetical order."""
    package = Path(__file__).absolute().parent.parent
    folder = package / "presets"
    if not folder.is_dir():  # a checkout keeps them beside the package
        folder = package.parent / "presets"
    return dict(sorted((file.stem, file) for file in folder.glob("*.toml")))
