"""Collects the notes that tell a user what was guessed, changed or left out."""

from collections.abc import Callable, Iterable, Iterator


class Notes:
    """Keeps each note once, in order, and passes it on to a listener when it first comes."""

    def __init__(self, listener: Callable[[str], object] = lambda _: None) -> None:
        self._listener, self._said = listener, dict[str, object]()

    def add(self, text: str) -> None:
        first = object()
        if self._said.setdefault(text, first) is first:  # one step, since threads share this
            self._listener(text)

    def extend(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.add(text)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._said))
