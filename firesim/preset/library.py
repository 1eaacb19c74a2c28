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


def neighbours(path: Path) -> list[str]:
    """The names in a file's folder, among which to look for the one that was meant."""
    try:
        return sorted(entry.name for entry in path.parent.iterdir())
    except OSError:
        return []
