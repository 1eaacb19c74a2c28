import subprocess
import sys
import zlib

import av
import numpy as np
import OpenEXR
import pytest
from PIL import Image, JpegImagePlugin

from firesim.backend.threads import Pool
from firesim.output import png
from firesim.output.formats import format_of
from firesim.output.stills import Still, write_still

CHANNELS = [(), (3,), (4,)]


def noise(shape, dtype=np.uint8):
    return np.random.default_rng(1).integers(np.iinfo(dtype).max + 1, size=shape, dtype=dtype)


def written(path, pixels, **options):
    write_still(path, format_of(path), Still(pixels, **options))
    return path


@pytest.mark.parametrize("name", ["png", "tif", "tga"])
@pytest.mark.parametrize("channels", CHANNELS)
@pytest.mark.parametrize("size", [(1, 1), (7, 13), (701, 433)])
def test_lossless_formats_give_back_every_pixel(tmp_path, name, channels, size):
    pixels = noise(size + channels)[::-1]
    with Image.open(written(tmp_path / f"a.{name}", pixels)) as image:
        assert np.array_equal(image, pixels)


@pytest.mark.parametrize("channels", CHANNELS)
def test_png_holds_sixteen_bits(tmp_path, channels):
    pixels = noise((301, 455, *channels), np.uint16)
    with av.open(written(tmp_path / "a.png", pixels)) as container:
        assert np.array_equal(next(container.decode()).to_ndarray(), pixels)


def test_png_is_marked_srgb_and_its_checksums_are_right(tmp_path):
    pixels = noise((701, 433, 3))
    with Image.open(written(tmp_path / "a.png", pixels)) as image:
        assert "srgb" in image.info
        image.verify()
    parts = png.compress(pixels)
    assert len(parts) > 2
    assert len(zlib.decompress(b"".join(parts))) == pixels.size + len(pixels)


def test_png_bytes_do_not_depend_on_threads(tmp_path):
    pixels = noise((701, 433, 4)) // 64
    results = {written(tmp_path / "a.png", pixels, pool=Pool(n)).read_bytes() for n in (1, 2, 5)}
    assert len(results) == 1


def test_png_bytes_do_not_depend_on_where_memory_lies():
    row = memoryview(b"\2" + 2 * bytes(range(64)))  # its only match begins at the second byte
    results, ballast = set(), []
    for _ in range(20_000):
        results.add(png._deflated(row))
        ballast.append(np.empty(80_000, np.uint8))  # never touched; moves the next compressor
    assert len(results) == 1


def test_png_is_written_without_slow_imports(tmp_path):
    script = """if True:
        import pathlib, sys, numpy
        before = set(sys.modules)
        from firesim.output import formats, stills
        path = pathlib.Path(sys.argv[1])
        still = stills.Still(numpy.zeros((2, 2, 3), "u1"))
        stills.write_still(path, formats.format_of(path), still)
        print(*set(sys.modules) - before)
    """
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.png"], text=True)
    assert "firesim.output.png" in loaded
    assert not {"PIL", "imageio", "tempfile", "json", "fractions", "numba"} & set(loaded.split())


def test_jpeg_keeps_colour_at_full_resolution(tmp_path, glow):
    pixels = glow(1)[0]
    with Image.open(written(tmp_path / "a.jpg", pixels)) as image:
        assert JpegImagePlugin.get_sampling(image) == 0
        assert np.abs(np.asarray(image, int) - pixels).mean() < 1


@pytest.mark.parametrize(("premultiplied", "tag"), [(False, 2), (True, 1)])
def test_tiff_says_which_alpha_it_has(tmp_path, premultiplied, tag):
    pixels = noise((9, 11, 4))
    path = written(tmp_path / "a.tif", pixels, premultiplied=premultiplied)
    with Image.open(path) as image:
        assert image.tag_v2[338] == (tag,)
    with av.open(path) as container:  # Pillow would divide by alpha as it reads
        assert np.array_equal(next(container.decode()).to_ndarray(), pixels)


@pytest.mark.parametrize(("name", "part"), [("RGBA", ...), ("RGB", np.s_[:3]), ("Y", 0)])
def test_exr_keeps_the_full_range_of_any_view(tmp_path, name, part):
    light = np.exp(np.random.default_rng(1).uniform(-20, 20, (19, 23, 4))).astype(np.float32)
    pixels = light if part is ... else light[..., part]
    with OpenEXR.File(str(written(tmp_path / "a.exr", pixels))) as file:
        assert np.array_equal(file.channels()[name].pixels, pixels)


@pytest.mark.parametrize("name", ["png", "jpg", "tif", "tga", "exr"])
def test_standard_output_gets_the_same_bytes_as_a_file(tmp_path, capsysbinary, name):
    pixels = noise((9, 11, 3)).astype(np.float32 if name == "exr" else np.uint8)
    write_still(None, format_of(name), Still(pixels))
    assert capsysbinary.readouterr().out == written(tmp_path / f"a.{name}", pixels).read_bytes()
