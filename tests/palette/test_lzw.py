import numpy as np
import pytest

from firesim.output import gif
from firesim.output.palette import CLEAR_INDEX

GREYS = np.arange(255, dtype=np.uint8).repeat(3).reshape(-1, 3)
EXACT = gif.leeway(GREYS, 0)


def decompress(data):
    """A plain reading of the GIF specification, which forgives nothing."""
    assert data[0] == 8
    stream, place = b"", 1
    while length := data[place]:
        stream += data[place + 1 : place + 1 + length]
        place += 1 + length
    assert place == len(data) - 1
    table, previous, width, bit, output = [], b"", 9, 0, bytearray()
    while True:
        code = int.from_bytes(stream[bit // 8 : bit // 8 + 3], "little") >> bit % 8
        code &= (1 << width) - 1
        bit += width
        if code == 257:
            assert len(stream) == -(-bit // 8)
            return np.frombuffer(output, np.uint8)
        if code == 256:
            table, previous, width = [bytes([index]) for index in range(256)] + [b""] * 2, b"", 9
            continue
        if previous:
            table.append(previous + (previous if code == len(table) else table[code])[:1])
        previous = table[code]
        output += previous
        width = min(len(table).bit_length(), 12)


def unrepeating(length):
    """No pair of neighbours comes twice, so each index takes a code of its own."""
    return np.concatenate([np.arange(251) * step % 251 for step in range(1, 40)])[:length]


@pytest.mark.parametrize(
    "length", [1, 2, *(edge + off for edge in (255, 767, 1791, 3838, 7676) for off in range(-2, 3))]
)
def test_an_image_may_end_where_codes_widen_or_the_table_fills(length):
    indices = unrepeating(length).astype(np.uint8)
    data = gif.lzw_compress(indices, np.full_like(indices, CLEAR_INDEX), EXACT)
    assert np.array_equal(decompress(data), indices)


@pytest.mark.parametrize("colors", [1, 3, 255])
def test_drawing_over_the_canvas_gives_the_image(colors):
    random = np.random.default_rng(colors)
    canvas, other = random.integers(colors, size=(2, 60_000), dtype=np.uint8)
    indices = np.where(random.random(len(canvas)) < 0.7, canvas, other)
    drawn = decompress(gif.lzw_compress(indices.copy(), canvas, EXACT))
    assert np.array_equal(np.where(drawn == CLEAR_INDEX, canvas, drawn), indices)


def test_with_leeway_it_is_smaller_and_no_pixel_strays_further():
    canvas, wanted = np.random.default_rng(1).integers(100, 130, size=(2, 60_000), dtype=np.uint8)
    shown = wanted.copy()
    data = gif.lzw_compress(shown, canvas, gif.leeway(GREYS, 10))
    drawn = decompress(data)
    assert np.array_equal(np.where(drawn == CLEAR_INDEX, canvas, drawn), shown)
    assert np.abs(shown.astype(int) - wanted).max() * 3**0.5 <= 10
    assert len(data) < 0.8 * len(gif.lzw_compress(wanted, canvas, EXACT))


def test_what_has_not_changed_costs_almost_nothing():
    canvas = np.random.default_rng(1).integers(255, size=60_000, dtype=np.uint8)
    assert len(gif.lzw_compress(canvas, canvas, EXACT)) < len(canvas) / 100
