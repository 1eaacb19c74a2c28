import io
import json
import threading
from pathlib import Path

import av
import numpy as np
import OpenEXR
import pytest
from PIL import Image, ImageSequence

from firesim.job import pixel_values, recorders
from firesim.sim.simulation import Simulation


def delays(name):
    with Image.open(name) as clip:
        return [frame.info["duration"] for frame in ImageSequence.Iterator(clip)]


def centre(picture):
    weights = picture.sum(axis=2, dtype=float)
    y, x = np.indices(weights.shape) + 0.5
    return np.average(x, weights=weights), np.average(y, weights=weights)


def test_a_still_and_its_report(firesim):
    report = firesim.report("render dot.toml --seed 7 -o 'new folder/é.PNG'")
    assert report.pop("seconds") >= 0
    assert report["outputs"][0].pop("bytes") == Path("new folder/é.PNG").stat().st_size
    assert report == {
        "preset": "dot",
        "seed": 7,
        "particles": {"dot": 1},
        "outputs": [{"path": "new folder/é.PNG", "width": 64, "height": 48, "frames": 1}],
    }
    assert centre(firesim.read("new folder/é.PNG")) == pytest.approx((34, 24), abs=0.1)


def test_without_outputs_one_simulation_gives_still_strip_and_gif(firesim, monkeypatch):
    runs, start = [], Simulation.__init__
    monkeypatch.setattr(Simulation, "__init__", lambda *given: runs.append(start(*given)))
    assert firesim.ok("render glow.toml --fit none").out == b""
    assert len(runs) == 1
    assert firesim.written() == {"glow.png", "glow-timeline.png", "glow.gif"}
    assert sum(delays("glow.gif")) == 400
    assert np.array_equal(firesim.read("glow.png"), firesim.picture("render glow.toml"))
    strip = firesim.picture("timeline glow.toml --fit none")
    assert np.array_equal(firesim.read("glow-timeline.png"), strip)


@pytest.mark.parametrize("fps", [7, 24, 144])
def test_frame_k_is_the_still_at_its_time(firesim, fps):
    firesim.ok(f"render glow.toml --fps {fps} --duration {4 / fps} -o 'f{{frame:02}}.png'")
    assert firesim.written() == {f"f0{k}.png" for k in range(4)}
    for k in (0, 3):
        still = firesim.picture(f"render glow.toml --at {k / fps}")
        assert np.array_equal(firesim.read(f"f0{k}.png"), still)
    assert not np.array_equal(firesim.read("f00.png"), firesim.read("f03.png"))


def test_a_frame_is_written_while_the_next_is_rendered(firesim, monkeypatch):
    developed, pixels_of = threading.Semaphore(0), pixel_values.pixels_of
    write = recorders.write_still

    def late(target, *rest, **named):
        if target.name == "1.png":  # the first frame has all the threads to itself
            assert all(developed.acquire(timeout=60) for _ in range(3))
        return write(target, *rest, **named)

    monkeypatch.setattr(
        pixel_values, "pixels_of", lambda *given: developed.release() or pixels_of(*given)
    )
    monkeypatch.setattr(recorders, "write_still", late)
    firesim.ok("render glow.toml --threads 2 -o '{frame}.png'")
    assert len(firesim.written()) == 4


@pytest.mark.parametrize("frame", [1, 3])
def test_a_frame_that_cannot_be_written_ends_the_run(firesim, monkeypatch, frame):
    def write(target, *rest, write=recorders.write_still, **_named):
        if target.name == f"{frame}.png":
            Path(target.name).symlink_to("glow.toml/a.png")
        return write(target, *rest)

    monkeypatch.setattr(recorders, "write_still", write)
    status, _, err = firesim("render glow.toml --threads 2 -o '{frame}.png'")
    assert (status, err.count("\n"), len(firesim.written())) == (1, 1, frame + 1)
    assert f"cannot write {frame}.png" in err


@pytest.mark.parametrize(("alpha", "calls"), [("straight", 4), ("premultiplied", 0)])
def test_only_straight_alpha_is_calmed_for_a_lossy_format(firesim, monkeypatch, alpha, calls):
    seen = []
    monkeypatch.setattr("firesim.output.faint.calmed", lambda pixels: seen.append(1) or pixels)
    firesim.ok(f"render glow.toml --alpha {alpha} -o a.webp")
    assert len(seen) == calls


def test_particles_are_counted_in_the_still_or_else_the_first_frame(firesim):
    clip = "render dot.toml --duration 1 --at 0.9 --warmup 0.1 -o a.gif"
    assert firesim.report(clip)["particles"] == {"dot": 1}
    assert firesim.report(f"{clip} -o a.png")["particles"] == {"dot": 0}


def test_bytes_do_not_depend_on_threads(firesim):
    kinds = ("png", "gif", "webp", "mp4")
    for threads in (1, 3):
        names = " ".join(f"-o {threads}.{kind}" for kind in kinds)
        firesim.ok(f"render glow.toml --size 400x300 --threads {threads} {names}")
    for kind in kinds:
        assert Path(f"1.{kind}").read_bytes() == Path(f"3.{kind}").read_bytes()


@pytest.mark.parametrize(
    ("option", "setting"),
    [
        ("--seed 1e3", "seed=1000"),
        ("--warmup 0.5", "time.warmup=0.5"),
        ("--warmup-frames 30", "time.warmup=0.5"),
        ("--at 0.25", "time.at=0.25"),
        ("--loop", "time.loop=true"),
        ("--transparent", "image.transparent=true"),
        ("--background Navy", "image.background=navy"),
        ("--background [navy,#f00]", "image.background=[navy,red]"),
    ],
)
def test_an_option_is_short_for_a_key(firesim, option, setting):
    picture = firesim.picture(f"render glow.toml {option}")
    assert np.array_equal(picture, firesim.picture(f"render glow.toml --set {setting}"))
    assert not np.array_equal(picture, firesim.picture("render glow.toml"))


def test_size_keeps_the_centre_and_the_visible_height(firesim):
    picture = firesim.picture("render dot.toml --size 200x96")
    assert picture.shape == (96, 200, 3)
    assert centre(picture) == pytest.approx((100 + 2 * 2, 48), abs=0.1)


def test_from_standard_input_to_standard_output(firesim, monkeypatch):
    firesim.ok("render glow.toml --warmup 0.5 -o file.png")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("glow.toml").read_bytes())))
    outcome = firesim.ok("render - --warmup-frames 30 -o - --format PNG")
    assert outcome.out == Path("file.png").read_bytes()


def test_frames_on_standard_output_are_the_numbered_ones_end_to_end(firesim):
    out = firesim.ok("render glow.toml -o - --format PNG-frames -o '{frame}.png'").out
    assert out == b"".join(Path(f"{frame}.png").read_bytes() for frame in range(4))


def test_a_fast_gif_keeps_its_duration_and_leaves_other_outputs_alone(firesim):
    line = "render glow.toml --fps 60 --duration 0.2 -o a.gif -o 'f{frame}.png'"
    outcome = firesim.ok(f"{line} --json")
    assert "cannot play above 50 fps" in outcome.err
    assert delays("a.gif") == [20] * 10
    counts = {entry["path"]: entry["frames"] for entry in json.loads(outcome.out)["outputs"]}
    assert counts == {"a.gif": 10, "f{frame}.png": 12}
    assert firesim.ok(f"{line} --quiet").err == ""


def test_a_loop_is_a_whole_number_of_frames_and_closes(firesim):
    loop = "render glow.toml --loop --duration 0.53"
    assert "lasts 0.5 s" in firesim.ok(f"{loop} -o 'f{{frame}}.png'").err
    assert len(firesim.written()) == 5
    first = firesim.read("f0.png").astype(int)
    assert np.abs(firesim.picture(f"{loop} --at 0.5") - first).max() <= 1
    assert np.abs(firesim.read("f4.png") - first).max() > 10


def test_both_kinds_of_alpha_give_the_render_over_black(firesim):
    opaque = firesim.picture("render glow.toml")
    straight = firesim.picture("render glow.toml --transparent").astype(float)
    assert np.abs(straight[..., :3] * straight[..., 3:] / 255 - opaque).max() <= 1
    premultiplied = firesim.picture("render glow.toml --alpha premultiplied")
    assert np.abs(premultiplied[..., :3] - opaque.astype(int)).max() <= 1
    assert (premultiplied[..., 3] < straight[..., 3]).any()


def test_sixteen_bits(firesim):
    firesim.ok("render glow.toml --bits 16 -o deep.png")
    with av.open("deep.png") as file:
        deep = next(file.decode()).to_ndarray(format="rgb48le")
    assert len(np.unique(deep)) > 256
    assert np.abs(deep / 257 - firesim.picture("render glow.toml")).max() <= 1.5


def test_passes_are_written_beside_stills_and_frames(firesim):
    passes = "--pass emission --pass smoke --pass mask"
    firesim.ok(f"render glow.toml --duration 0.1 {passes} -o a.png -o 'f{{frame}}.png' -o b.gif")
    labels = ["", ".emission", ".smoke", ".mask-fume", ".mask-fire"]
    expected = {f"{stem}{label}.png" for stem in ("a", "f0") for label in labels}
    assert firesim.written() == expected | {"b.gif"}
    emission, smoke = (firesim.read(f"a.{name}.png").astype(int) for name in ("emission", "smoke"))
    assert (emission[..., 0] - emission[..., 2]).max() > 50
    assert smoke.max() > 20
    assert np.ptp(smoke, axis=2).max() <= 2  # still grey
    rows = [firesim.read(f"a.mask-{name}.png").sum(axis=1).argmax() for name in ("fume", "fire")]
    assert rows[0] < rows[1]


def test_motion_decodes_to_pixels_a_frame(firesim):
    report = firesim.report("render dot.toml --pass motion -o a.png -o b.exr")
    facts = json.loads(Path("a.motion.json").read_text())
    assert report["outputs"][1]["motion_scale"] == facts["scale"]
    levels = firesim.read("a.motion.png").astype(float)
    moved = (levels - facts["rest"]) / (facts["rest"] - 1) * facts["scale"]
    assert moved[24, 34, :2] == pytest.approx((2, 0), abs=0.1)
    assert not moved[0, 0].any()
    raw = OpenEXR.File("b.motion.exr").channels()["RGB"].pixels
    assert raw[24, 34] == pytest.approx((2, 0, 0), abs=0.05)


def test_clipped_motion_is_mentioned_once(firesim):
    line = "render dot.toml --pass motion --duration 0.2 -o '{frame}.png'"
    assert firesim.ok(line).err == ""
    assert firesim.ok(f"{line} --set emitter.dot.velocity.x=200").err.count("clipped") == 1


def test_a_looping_overlay_for_an_edit(firesim):
    firesim.ok(
        "render glow.toml --size 96x54 --fps 30 --duration 0.5 --loop --transparent "
        "-o embers.webm -o embers.mov"
    )
    with av.open("embers.webm") as file:
        assert [(frame.width, frame.height) for frame in file.decode()] == [(96, 54)] * 15
    with av.open("embers.mov") as file:
        alphas = np.array([frame.to_ndarray(format="rgba")[..., 3] for frame in file.decode()])
    assert alphas.shape == (15, 54, 96)
    assert alphas[:, 0, 0].max() == 0
    assert alphas.max(axis=(1, 2)).min() > 100


def test_fire_over_a_photograph(firesim):
    noise = np.random.default_rng(1).integers(0, 120, (48, 64, 3), np.uint8)
    Image.fromarray(noise).save("photo.jpg")
    firesim.ok("render glow.toml --background photo.jpg -o shot.png -o shot.mp4")
    shot, photo = firesim.read("shot.png"), firesim.read("photo.jpg")
    assert np.array_equal(shot[:, :8], photo[:, :8])
    assert shot[32, 32, 0] > 200
    with av.open("shot.mp4") as file:
        assert sum(1 for _ in file.decode()) == 4


def test_an_odd_mp4_is_reported_as_it_was_written(firesim):
    outcome = firesim.ok("render glow.toml --size 63x47 -o a.mp4 --json")
    (entry,) = json.loads(outcome.out)["outputs"]
    with av.open("a.mp4") as file:
        frame = next(file.decode())
    assert (entry["width"], entry["height"]) == (frame.width, frame.height)
    assert "even" in outcome.err


@pytest.mark.parametrize(
    ("keys", "cause"),
    [("speed = 9", "Give an emitter a rate"), ("burst = 9", "within the warm-up of 3 s")],
)
def test_a_first_preset_that_shows_nothing_says_why(firesim, keys, cause):
    Path("first.toml").write_text(f"[emitter.a]\n{keys}")
    assert cause in firesim.ok("render first.toml --size 8x6 -o a.png").err
    cured = "--set emitter.a.burst=9 --warmup 0 --at 0.5"
    assert not firesim.ok(f"render first.toml --size 8x6 -o a.png {cured}").err
    assert firesim.read("a.png").any()
