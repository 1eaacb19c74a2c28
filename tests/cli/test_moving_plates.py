"""Tests moving plates. FFmpeg's own programs make the clips, and read the results back."""

import json
import shutil
import subprocess
from pathlib import Path
from shlex import split

import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg and ffprobe")

ASIDE = "render dot.toml --place 90%,90% --height 4"  # so the top left is the plate's own
COUNTER = "-f lavfi -i color=s=96x64:r={}:d={},format=gray,geq=lum=N*4"  # frame N has level 4 N
BEEP = "-f lavfi -i aevalsrc='sin(6000*t)*between(t,0.5,0.6)':d=1:s=48000"


def ffmpeg(line):
    return subprocess.check_output(["ffmpeg", "-v", "error", "-y", *split(line, posix=False)])


def probe(name):
    line = f"ffprobe -v error -count_packets -show_streams -of json {name}"
    return json.loads(subprocess.check_output(line.split()))["streams"]


def counted(name):
    """Which frame of a counter each frame shows."""
    levels = ffmpeg(f"-i {name} -vf crop=8:8:0:0,scale=1:1,format=gray -vsync 0 -f rawvideo -")
    return [round(level / 4) for level in levels]


def beep_at(name):
    """Seconds after the first picture."""
    sound = ffmpeg(f"-copyts -i {name} -af aresample=8000:async=1:first_pts=0 -ac 1 -f f32le -")
    heard = np.argmax(np.abs(np.frombuffer(sound, np.float32)) > 0.2) / 8000
    return heard - float(probe(name)[0]["start_time"])


def counter(name, rate=20, seconds=1, more=""):
    ffmpeg(f"{COUNTER.format(rate, seconds)} {more} -pix_fmt yuv420p {name}")


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.avi"])
def test_size_rate_and_every_frame_carry_over(firesim, name):
    counter(name, "30000/1001", 0.5, "-c:v libx264 -g 6")
    firesim.ok(f"{ASIDE} --plate {name} -o shot.mp4")
    (video,) = probe("shot.mp4")
    assert (video["width"], video["height"], video["avg_frame_rate"]) == (96, 64, "30000/1001")
    assert counted("shot.mp4") == list(range(15))


def test_a_range_has_the_bytes_of_the_whole_run(firesim):
    counter("a.mp4", 20, 1, "-g 6")
    Path("t.csv").write_text("0,20,50\n19,80,60")
    common = "render glow.toml --plate a.mp4 --track t.csv --holdout a.mp4"
    firesim.ok(f"{common} --threads 3 -o whole/%d.png -o whole/%d.exr")
    firesim.ok(f"{common} --threads 1 --frame-range 15-16 -o part/%d.png -o part/%d.exr")
    for name in ("16.png", "15.exr"):
        assert Path("part", name).read_bytes() == Path("whole", name).read_bytes()


@pytest.mark.parametrize(
    "source, codec, shot, stored",
    [
        ("a.mp4", "aac", "shot.mp4", "aac"),
        ("a.ts", "mp2", "shot.webm", "opus"),
        ("a.mov", "pcm_s16le", "shot.mov", "pcm_s16le"),
    ],
)
def test_sound_stays_with_the_picture(firesim, source, codec, shot, stored):
    counter(source, more=f"{BEEP} -c:v libx264 -c:a {codec}")
    firesim.ok(f"{ASIDE} --plate {source} --frame-range 6-15 -o {shot}")
    assert beep_at(shot) == pytest.approx(0.2, abs=0.03)
    sound = probe(shot)[1]
    assert sound["codec_name"] == stored
    assert float(sound.get("duration", 0.5)) == pytest.approx(0.5, abs=0.03)


def test_a_variable_rate_shows_each_frame_at_its_time(firesim):
    counter("a.mp4", more=rf"{BEEP} -vf select=not(between(n\,3\,6)) -vsync vfr")
    assert "no steady rate" in firesim.ok(f"{ASIDE} --plate a.mp4 -o shot.mp4").err
    assert counted("shot.mp4") == [0, 1, 2, 2, 2, 2, 2, *range(7, 20)]
    assert probe("shot.mp4")[0]["avg_frame_rate"] == "20/1"
    assert beep_at("shot.mp4") == pytest.approx(0.5, abs=0.005)


def test_a_clip_that_was_trimmed_by_an_edit_list_starts_where_players_start_it(firesim):
    counter("a.mp4")
    ffmpeg("-ss 0.25 -i a.mp4 -c copy cut.mp4")
    firesim.ok(f"{ASIDE} --plate cut.mp4 -o shot.mp4")
    assert counted("shot.mp4") == list(range(5, 20))


def test_options_choose_another_rate_a_part_or_a_moment(firesim):
    counter("a.mp4")
    firesim.ok(f"{ASIDE} --plate a.mp4 --fps 10 --duration 0.5 -o shot.mp4 --at 0.8 -o shot.png")
    assert counted("shot.mp4") == [0, 2, 4, 6, 8]
    assert counted("shot.png") == [16]


@pytest.mark.parametrize("matrix", [(0, 1, -1, 0), (0, -1, 1, 0), (-1, 0, 0, 1)])
def test_a_phones_video_is_turned_as_a_player_turns_it(firesim, matrix):
    ffmpeg("-f lavfi -i testsrc=s=96x64:d=0.1 -pix_fmt yuv420p a.mp4")
    data = bytearray(Path("a.mp4").read_bytes())
    for value, place in zip(matrix, (0, 4, 12, 16), strict=True):
        at = data.index(b"tkhd") + 44 + place
        data[at : at + 4] = (value << 16).to_bytes(4, signed=True)
    Path("a.mp4").write_bytes(data)
    ffmpeg("-i a.mp4 -frames:v 1 expected.png")
    shot, expected = firesim.picture(f"{ASIDE} --plate a.mp4 --at 0"), firesim.read("expected.png")
    assert shot.shape == expected.shape
    assert np.abs(shot[:40] - expected[:40].astype(int)).mean() < 2


@pytest.mark.parametrize(
    "matrix, span, planes",
    [
        ("bt709", "tv", "yuv420p"),
        ("smpte170m", "tv", "yuv420p"),
        ("bt709", "pc", "yuv420p"),
        ("bt709", "tv", "yuv422p10le"),
    ],
)
def test_colour_comes_back(firesim, matrix, span, planes):
    Image.new("RGB", (96, 64), (214, 104, 45)).save("flat.png")
    convert = f"scale=out_color_matrix={matrix}:out_range={span}:flags=accurate_rnd,format={planes}"
    ffmpeg(f"-i flat.png -vf {convert} -colorspace {matrix} -color_range {span} -qp 0 a.mp4")
    shot = firesim.picture(f"{ASIDE} --plate a.mp4")
    assert shot[0, 0].astype(int) == pytest.approx((214, 104, 45), abs=1)


def test_a_wide_gamut_is_converted(firesim):
    Image.new("RGB", (96, 64), (200, 110, 60)).save("flat.png")  # sRGB's 214, 104, 45 in Display P3
    tags = "-colorspace bt709 -color_primaries smpte432 -color_trc iec61966-2-1"
    ffmpeg(f"-i flat.png -vf scale=out_color_matrix=bt709,format=yuv420p {tags} -qp 0 a.mp4")
    shot = firesim.picture(f"{ASIDE} --plate a.mp4")
    assert shot[0, 0].astype(int) == pytest.approx((214, 104, 45), abs=4)


@pytest.mark.parametrize("curve", ["arib-std-b67", "smpte2084"])
def test_hdr_is_tone_mapped(firesim, curve):
    """Both curves store a grey card at 38%, where standard range has it at about 46%."""
    Image.new("L", (96, 64), round(255 * 0.38)).save("flat.png")
    tags = f"-colorspace bt2020nc -color_primaries bt2020 -color_trc {curve}"
    ffmpeg(f"-i flat.png -pix_fmt yuv420p10le {tags} -qp 0 a.mp4")
    assert "is HDR" in firesim.ok(f"{ASIDE} --plate a.mp4 -o shot.png").err
    assert firesim.read("shot.png")[0, 0].astype(int) == pytest.approx([115] * 3, abs=12)


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.apng"])
def test_an_animation_plays_with_its_own_delays(firesim, name):
    first, *rest = (Image.new("RGB", (96, 64), (40 * frame,) * 3) for frame in range(4))
    first.save(name, append_images=rest, save_all=True, duration=[50, 150, 50, 50], lossless=True)
    assert firesim.report(f"{ASIDE} --plate {name} -o shot.apng")["outputs"][0]["fps"] == 20
    assert counted("shot.apng") == [0, 10, 10, 10, 20, 30]
    assert "--plate plays it" in firesim.ok(f"render dot.toml --background {name} -o a.png").err


def test_numbered_frames_and_a_moving_matte(firesim):
    ffmpeg(f"{COUNTER.format(10, 0.3)} -start_number 1001 p.%04d.png")
    for frame, level in enumerate((0, 255, 0)):
        Image.new("L", (96, 64), level).save(f"m{frame}.png")
    options = "--plate p.####.png --holdout m%d.png --set plate.light=0"
    firesim.ok(f"render glow.toml {options} --first-frame 1001 -o s.%04d.png")
    shots = [firesim.read(f"s.{number}.png") for number in (1001, 1002, 1003)]
    assert [(shot[0, 0, 0], shot.max() > 100) for shot in shots] == [(0, 1), (4, 0), (8, 1)]
    assert "overwritten" in firesim(f"render glow.toml {options} -o m%d.png").err
    Path("m2.png").unlink()
    assert "has 2 frames, and 3 are needed" in firesim(f"render glow.toml {options} -o a.gif").err
    Path("p.1002.png").unlink()
    assert "has no frame 1002" in firesim(f"render glow.toml {options} -o a.gif").err


@pytest.mark.parametrize("name", ["a.mp4", "b.mp4", "a.mkv", "a.avi", "a.gif"])
def test_a_truncated_file_is_refused(firesim, name):
    index_first = "-movflags +faststart" if name == "b.mp4" else ""
    ffmpeg(f"-f lavfi -i testsrc2=s=96x64:d=2 {index_first} {name}")
    Path(name).write_bytes(Path(name).read_bytes()[: Path(name).stat().st_size * 2 // 3])
    outcome = firesim(f"{ASIDE} --plate {name} -o shot.mp4")
    assert (outcome.status, firesim.written()) == (2, {name})
    assert "cut short" in outcome.err or "damaged" in outcome.err


@pytest.mark.parametrize("name", ["list.m3u8", "list.ffconcat", "list.mp4"])
def test_a_playlist_is_not_followed(firesim, name):
    counter("a.ts")
    hls = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.ts\n#EXT-X-ENDLIST\n"
    Path(name).write_text(hls if name.endswith("m3u8") else "ffconcat version 1.0\nfile a.ts\n")
    assert probe(name)[0]["width"] == 96, "FFmpeg itself would follow it"
    outcome = firesim(f"{ASIDE} --plate {name} -o shot.mp4")
    assert (outcome.status, "playlist" in outcome.err) == (2, True)


@pytest.mark.parametrize("aspect, width", [("4/3", 128), ("101/100", 96)])
def test_only_pixels_that_are_meant_to_be_oblong_are_stretched(firesim, aspect, width):
    counter("a.mp4", seconds=0.1, more=f"-vf setsar={aspect}:max=200")
    assert firesim.picture(f"{ASIDE} --plate a.mp4").shape == (64, width, 3)


def test_a_time_past_the_plates_end_is_refused(firesim):
    counter("a.mp4")
    assert "lasts 1 s" in firesim(f"{ASIDE} --plate a.mp4 --duration 2 -o shot.mp4").err


def test_a_plate_that_is_too_long_for_a_clip_still_gives_stills(firesim, monkeypatch):
    for module in ("job.plates", "scene.limit_errors"):
        monkeypatch.setattr(f"firesim.{module}.MAX_FRAMES", 20)
    counter("a.mp4", seconds=2)
    firesim.ok(f"{ASIDE} --plate a.mp4 --at 1.5 -o shot.png")
    assert counted("shot.png") == [30]
    assert "a.mp4 is too long" in firesim(f"{ASIDE} --plate a.mp4 -o shot.mp4").err
    firesim.ok(f"{ASIDE} --plate a.mp4 --duration 0.2 -o shot.mp4")
