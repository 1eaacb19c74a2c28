"""--max-bytes, WebP stills, and what a file says of itself."""

import json
from pathlib import Path
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import Image

from firesim.options.values import byte_count
from firesim.sim.simulation import Simulation

CLIP = "render glow.toml --size 96x72 --duration 0.8 --fps 20"
STILL = "render glow.toml --size 320x240 --still"


def size(name):
    return Path(name).stat().st_size


def decoded(name):
    """The frames, over black, and their length in seconds."""
    if not name.endswith(("mp4", "webm", "mov")):
        frames, seconds = [], 0
        with Image.open(name) as image:
            for number in range(getattr(image, "n_frames", 1)):
                image.seek(number)
                pixels = np.asarray(image.convert("RGBA"), float)
                frames.append(pixels[..., :3] * pixels[..., 3:] / 255)
                seconds += image.info.get("duration", 0) / 1000
        return np.array(frames), seconds
    with av.open(name) as file:
        frames = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
        return np.array(frames, float), file.duration / 1e6


@pytest.mark.parametrize(
    ("line", "name"),
    [(CLIP, f"a.{kind}") for kind in ("gif", "webp", "apng", "mp4", "webm", "mov")]
    + [(f"{CLIP} --transparent", f"a.{kind}") for kind in ("gif", "webp", "apng")]
    + [(STILL, "a.jpg"), (STILL, "a.webp"), (f"{STILL} --transparent", "a.webp")],
)
def test_a_file_fits_and_keeps_its_size_length_and_picture(firesim, line, name):
    firesim.ok(f"{line} -o {name}")
    usual, (wanted, seconds) = Path(name).read_bytes(), decoded(name)
    assert "to fit" not in firesim.ok(f"{line} -o {name} --max-bytes {len(usual)}").err
    assert Path(name).read_bytes() == usual

    most = len(usual) * 3 // 4
    _, out, err = firesim.ok(f"{line} -o {name} --max-bytes {most} --json")
    assert f"to fit in {most:,} bytes, {name} has" in err
    assert most / 2 < size(name) == json.loads(out)["outputs"][0]["bytes"] <= most
    frames, length = decoded(name)
    assert (frames.shape, length) == (wanted.shape, pytest.approx(seconds))
    assert np.abs(frames - wanted).mean() < 2


def test_frames_are_dropped_last_and_the_length_stays(firesim):
    line = "render glow.toml --size 96x72 --duration 1 --fps 20 -o a.gif"
    poorest = firesim("render glow.toml --size 96x72 --duration 1 --fps 10 -o a.gif --max-bytes 1")
    most = int(poorest.err.split("takes ")[1].split(".")[0].replace(",", "")) + 50
    (entry,) = firesim.report(f"{line} --max-bytes {most}")["outputs"]
    frames, seconds = decoded("a.gif")
    assert (len(frames), seconds) == (10, pytest.approx(1))
    assert (entry["frames"], entry["fps"]) == (10, 10)
    assert size("a.gif") <= most


@pytest.mark.parametrize("name", ["a.gif", "a.jpg", "a.mp4"])
def test_if_none_fits_an_earlier_file_stays_and_nothing_is_written(firesim, name):
    Path(name).write_text("earlier")
    status, _, err = firesim(f"render glow.toml -o {name} --max-bytes 200")
    assert status == 2
    assert f"{name} does not fit in 200 bytes" in err
    assert (firesim.written(), Path(name).read_text()) == ({name}, "earlier")


def test_it_renders_once_and_a_pipe_gets_the_same_bytes(firesim, monkeypatch):
    times, advance = [], Simulation.advance
    monkeypatch.setattr(Simulation, "advance", lambda *a: times.append(a[1]) or advance(*a))
    assert "to fit" in firesim.ok(f"{CLIP} -o a.gif --max-bytes 6k").err
    assert len(times) == 16
    assert firesim.ok(f"{CLIP} -o - --format gif --max-bytes 6k").out == Path("a.gif").read_bytes()


def test_a_lossless_still_is_refused_alone_and_noted_beside_another(firesim):
    status, _, err = firesim("render glow.toml -o a.png --max-bytes 1M")
    assert (status, ".jpg" in err) == (2, True)
    assert "a.png" in firesim.ok("render glow.toml -o a.png -o a.gif --max-bytes 1M").err


@pytest.mark.parametrize("split", ["", "--split 5"])
def test_a_job_takes_it(firesim, split):
    job = {"preset": "glow.toml", "size": "96x72", "fps": 40, "max-bytes": "6k", "output": "a.gif"}
    Path("jobs.jsonl").write_text(json.dumps(job))
    firesim.ok(f"batch --from jobs.jsonl -j 1 --manifest m.jsonl {split}")
    record = json.loads(Path("m.jsonl").read_text().splitlines()[-1])
    assert size("a.gif") == record["outputs"][0]["bytes"] <= 6000


@pytest.mark.parametrize(
    ("text", "count"),
    [("256k", 256_000), ("8M", 8_000_000), ("4.9 MB", 4_900_000), ("1g", 10**9), ("77", 77)],
)
def test_sizes_count_in_thousands(text, count):
    assert byte_count(text) == count


@pytest.mark.parametrize("text", ["0", "-5k", "k", "nan", "8MiB", "0.1"])
def test_other_sizes_are_refused(firesim, text):
    assert firesim(f"render glow.toml -o a.gif --max-bytes={text}").status == 2


def test_the_report_gives_the_bytes_of_every_output(firesim):
    report = firesim.report("render glow.toml -o a.png -o f%d.png --pass smoke --timeline t.png")
    for entry in report["outputs"]:
        files = list(Path().glob(entry["path"].replace("{frame:01}", "?").replace("{frame}", "?")))
        assert entry["bytes"] == sum(map(size, files)) > 0


@pytest.mark.parametrize(
    ("line", "name", "count"),
    [
        ("render glow.toml -o a.webp", "a.webp", 4),
        ("render glow.toml -o a.webp --still", "a.webp", 1),
        ("render glow.toml -o a%d.webp", "a3.webp", 1),
        ("sheet glow.toml --grid 2x2 --cell 16x16 -o a.webp", "a.webp", 1),
    ],
)
def test_webp_is_an_animation_unless_a_still_is_meant(firesim, line, name, count):
    firesim.ok(line)
    assert len(decoded(name)[0]) == count


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.webp"])
def test_a_still_on_a_plate_says_that_it_is_a_composite(firesim, name):
    def xmp(options):
        firesim.ok(f"render glow.toml --still -o {name} {options}")
        with Image.open(name) as image:
            image.load()
            return image.info.get("xmp")

    Image.new("RGB", (48, 32), "grey").save("photo.png")
    tag = ".//{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}DigitalSourceType"
    kind = ElementTree.fromstring(xmp("--plate photo.png")).findtext(tag)
    assert kind == "http://cv.iptc.org/newscodes/digitalsourcetype/compositeSynthetic"
    assert not xmp("")
