"""Lists the presets that ship with firesim, as they are now and as an earlier release had them."""

from pathlib import Path

DEFAULT = "campfire"
PACKAGE = Path(__file__).absolute().parent.parent
FUELS = "fuels"  # the folder of those that burn a picture, and so cannot be rendered alone
RELEASES = ("0.1",)  # those whose presets differ from today's; each has a folder of that name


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
