"""Defines a run: consecutive particles of one kind, with a slice of rows for each component."""

from collections.abc import Mapping, Sequence

from firesim.ecs.catalogue import PLACE


class Run:
    """Consecutive particles with one set of components and one group.

    The i-th row of each of its slices belongs to the same particle, so a system loops over dense
    arrays with no look-ups. It is a value, and describes the rows until the next `arrange`.
    """

    __slots__ = ("_count", "_group", "_numbers", "_starts")

    def __init__(
        self, numbers: Mapping[str, int], starts: Sequence[int], count: int, group: int
    ) -> None:
        self._numbers = numbers
        self._starts = starts
        self._count = count
        self._group = group

    @property
    def count(self) -> int:
        """The number of particles."""
        return self._count

    @property
    def group(self) -> int:
        """The group that they were added to."""
        return self._group

    def first_row(self, component: str) -> int:
        try:
            return self._starts[self._numbers[component]]
        except KeyError:
            held = ", ".join(self._numbers)
            raise ValueError(f"this run has no component {component!r}; it has: {held}") from None

    def rows(self, component: str) -> slice:
        """Their rows in `component`."""
        return slice(start := self.first_row(component), start + self._count)

    def _places(self) -> range:
        """Where they stand among all particles."""
        return range(self._starts[PLACE], self._starts[PLACE] + self._count)

    def __contains__(self, component: object) -> bool:
        return component in self._numbers

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and self._value() == other._value()

    def __hash__(self) -> int:
        return hash(self._value())

    def __repr__(self) -> str:
        count, group, starts = self._value()
        return f"Run(count={count}, group={group}, first_rows={dict(starts)})"

    def _value(self) -> tuple[int, int, tuple[tuple[str, int], ...]]:
        starts = sorted((name, self._starts[number]) for name, number in self._numbers.items())
        return self._count, self._group, tuple(starts)
