import pytest

from firesim.preset.color import blackbody, to_linear, to_srgb


def chromaticity(red, green, blue):
    x = 0.4124 * red + 0.3576 * green + 0.1805 * blue
    y = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    z = 0.0193 * red + 0.1192 * green + 0.9505 * blue
    return x / (x + y + z), y / (x + y + z)


@pytest.mark.parametrize(("kelvin", "locus"), [(2856, (0.4476, 0.4074)), (6500, (0.3135, 0.3237))])
def test_blackbody_lies_on_the_planckian_locus(kelvin, locus):
    assert chromaticity(*blackbody(kelvin)) == pytest.approx(locus, abs=0.003)


def test_blackbody_yellows_steadily_from_zero():
    colors = [blackbody(kelvin) for kelvin in range(0, 6000, 50)]
    assert all(max(color) == 1 and min(color) >= 0 for color in colors)
    greens = [green for _, green, _ in colors]
    assert greens == sorted(greens)


def test_the_transfer_curve():
    assert to_linear(0.5) == pytest.approx(0.21404, abs=1e-5)
    assert (to_srgb(0), to_srgb(1), to_linear(1)) == (0, 1, 1)
    for byte in range(256):
        assert to_srgb(to_linear(byte / 255)) == pytest.approx(byte / 255)
