"""A merged preset in, the mistakes that lie between its keys out."""

from collections.abc import Iterator

from firesim.preset.schema import Preset
from firesim.preset.wording import KeyPath, quoted, suggestion


def findings(preset: Preset, sound: bool) -> Iterator[tuple[list[KeyPath], str]]:
    for name, emitter in preset.emitters.items():
        for parent in emitter.parent:
            if parent not in preset.emitters:
                cure = suggestion(parent, preset.emitters)
                yield [("emitter", name, "parent")], f"there is no emitter {quoted(parent)}. {cure}"
