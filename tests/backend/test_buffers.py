"""A declared buffer reads and writes the same columns on the host and in a kernel."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from probes import compiled

from firesim.backend.arguments import Buffer, FloatField, VectorField, WordField, address_of, single
from firesim.backend.lanes import LANES


class Point(Buffer):
    place: VectorField


class Sample(Point):
    partner: WordField
    mass: FloatField


def shuffle(given: Sample, found: Sample, ring: Point, first: int, last: int) -> None:
    for row in range(first, last, LANES):
        found.place[row] = given.place[given.partner[row]] * given.mass[row]
        found.partner[row] = given.partner[row] + len(given)
        found.mass[row] += single(given.mass, 2)
        ring.place[1, row] = ring.place[0, row] + given.place[row]


def check_shuffle(run, arrays=np, fetch=np.asarray):
    given = Sample.zeros(21)
    given.place, given.mass = np.arange(63).reshape(3, 21), np.arange(21) / 2
    given.partner = np.arange(21)[::-1]
    found, ring = Sample.zeros(30, arrays), Point(arrays.ones((6, 21), np.float32))
    run(given, found.part(4, 25), ring)
    found = Sample(fetch(found.columns))
    assert_array_equal(found.part(4, 25).place, given.place[:, ::-1] * given.mass)
    assert_array_equal(found.partner, [0] * 4 + [*range(41, 20, -1)] + [0] * 5)
    assert_array_equal(found.mass, [0] * 4 + [1] * 21 + [0] * 5)
    assert_array_equal(fetch(ring.columns)[3:], given.place + 1)


def test_offsets_follow_the_declaration():
    assert [field.offset for field in Sample.fields.values()] == [0, 3, 4]
    assert (Point.width, Sample.width) == (3, 5)
    assert len(Sample.zeros(5).part(3, 9)) == 2


def test_a_kernel_reads_and_writes_by_name():
    check_shuffle(lambda *buffers: compiled(shuffle)(*buffers, 0, 21))


@pytest.mark.parametrize(
    "columns", [np.zeros((5, 2)), np.zeros((4, 2), "f"), np.zeros((2, 5), "f").T]
)
def test_other_columns_are_refused(columns):
    with pytest.raises(TypeError, match="5 dense float32 columns"):
        Sample(columns)


def test_an_address_is_numpys_own():
    whole = np.zeros((4, 9), np.float32)
    for array in (
        whole,
        whole[2:, 3:],
        whole[::-1].T,
        np.broadcast_to(whole[1], (2, 9)),
        whole[:0],
    ):
        assert address_of(array) == array.ctypes.data
