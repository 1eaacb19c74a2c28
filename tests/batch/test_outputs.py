"""Compares a batch's files with those of single renders, and checks their records."""

import hashlib
import io
import json
import os
import stat
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from batch.conftest import contents, records, write_jobs
from PIL import Image

from firesim import __version__
from firesim.batch import contact_sheet
from firesim.batch.local import allocation
from firesim.cli import console
from firesim.output import files

EVERYTHING = (
    "-o '{0}/é a.png' -o {0}/a.exr -o {0}/a.gif -o {0}/a.mp4 -o '{0}/f{{frame:02}}/a.png' "
    "--timeline {0}/strip.jpg --panel 20x30 --pass mask --pass motion --size 48x32 --duration 0.5"
)
SHEET = "-o {0}/s.png --grid 2x2 --cell 24x24 --gutter 2 --meta godot --meta aseprite --pass smoke"


def test_every_output_has_the_bytes_of_a_single_render(firesim, real_workers):
    for seed in (1, 2):
        firesim.ok(f"render glow.toml --seed {seed} {EVERYTHING.format(f'single/{seed}')}")
    assert len(contents("single")) == 2 * 33
    for folder, sharing in enumerate(["--jobs 1", "--jobs 2", "--jobs 2 --split 2"]):
        outputs = EVERYTHING.format(f"{folder}/{{seed}}")
        firesim.ok(f"batch glow.toml --seeds 1-2 {sharing} {outputs}")
        assert contents(str(folder)) == contents("single"), sharing


def test_a_sheet_has_the_bytes_of_a_single_one(firesim):
    firesim.ok(f"sheet glow.toml --set emitter.fire.rate=80 {SHEET.format('single')}")
    firesim.ok(f"batch glow.toml --vary emitter.fire.rate=80,9 {SHEET.format('{index}')}")
    assert contents("0") == contents("single") != contents("1")


def test_a_split_loop_in_deep_colour_is_that_of_one_run(firesim):
    options = "--loop --duration 0.7 --transparent --bits 16 -o {0}/a.apng -o {0}/a.mov"
    single = firesim.report(f"render glow.toml {options.format('a')}")
    Path("a").rename("single")
    firesim.ok(f"batch glow.toml --split 3 --manifest manifest.jsonl {options.format('a')}")
    assert contents("a") == contents("single")
    (record,) = records()
    assert [entry | {"sha256": None} for entry in record["outputs"]] == [
        entry | {"sha256": None} for entry in single["outputs"]
    ]
    assert record["particles"] == single["particles"]


def test_a_line_takes_options_as_json_or_as_text(firesim):
    options = "--size 40x30 --warmup-frames 20 --background [navy,black] --loop --bits 16"
    firesim.ok(f"render glow.toml {options} -o a.png")
    common = {"preset": "glow.toml", "loop": True, "at": None}
    write_jobs(
        common
        | {"size": [40, 30], "warmup_frames": 20, "background": ["navy", "black"], "bits": 16},
        common
        | {"size": "40x30", "warmup-frames": "20", "background": "[navy,black]", "bits": "16"},
    )
    firesim.ok("batch --from jobs.jsonl -o out/{index}.png")
    assert list(contents("out").values()) == [Path("a.png").read_bytes()] * 2


def test_a_record_is_enough_to_render_its_job_again(firesim):
    Path("photos").mkdir()
    Image.new("RGB", (8, 8), "teal").save("photos/sea.png")
    sweep = "glow.toml --seeds 3-4 --vary emitter.fire.rate=20..90 --backgrounds photos --at 0.2"
    firesim.ok(f"batch {sweep} -o out/{{seed}}.png --manifest manifest.jsonl")
    record, made = records()[1], Path("out/4.png").read_bytes()
    assert (record["index"], record["preset"], record["seed"]) == (1, "glow.toml", 4)
    assert record["outputs"][0]["sha256"] == hashlib.sha256(made).hexdigest()
    assert record["inputs"] == {
        name: hashlib.sha256(Path(name).read_bytes()).hexdigest()
        for name in ("glow.toml", "photos/sea.png")
    }
    assert (record["versions"]["firesim"], record["versions"]["numpy"]) == (
        __version__,
        np.__version__,
    )
    assert record["cpu"]

    write_jobs(record)
    firesim.ok("batch --from jobs.jsonl -o again.png")
    ((key, rate),) = record["overrides"].items()
    by_hand = f"--seed 4 --set {key}={rate} --background photos/sea.png --at 0.2"
    firesim.ok(f"render glow.toml {by_hand} -o by-hand.png")
    assert Path("again.png").read_bytes() == Path("by-hand.png").read_bytes() == made


def lit_box(pixels):
    rows, columns = np.nonzero(np.atleast_3d(pixels).max(axis=2) > 8)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def test_boxes_hold_what_each_picture_shows(firesim):
    line = "batch dot.toml --duration 1 --split 4 -o a.png -o {frame}.png"
    firesim.ok(f"{line} --manifest manifest.jsonl")
    (record,) = records()
    assert record["boxes"]["dot"] == pytest.approx(lit_box(firesim.read("a.png")), abs=2)
    assert len(record["frame_boxes"]) == 10
    for frame in (1, 4, 7):
        shown = lit_box(firesim.read(f"{frame}.png"))
        assert record["frame_boxes"][frame]["dot"] == pytest.approx(shown, abs=2)
    assert record["frame_boxes"][9] == {"dot": None}  # it has died


def test_a_stray_and_an_invisible_haze_do_not_stretch_a_box(firesim):
    Path("stray.toml").write_text("""
        image = { width = 400, height = 200 }
        time = { warmup = 0, at = 1.5 }
        [emitter.early]
        rate = 1
        lifetime = 9
        position = { x = 150 }
        [emitter.crowd]
        burst = 2000
        lifetime = 9
        position = { x = [-60, 60], y = [-60, 60] }
        [emitter.fire]
        parent = ["early", "crowd"]
        burst = 1
        lifetime = 9
        size = 6
        [emitter.haze]
        burst = 1
        lifetime = 9
        size = 400
        blend = "alpha"
        color = "black"
        alpha = 0.02
    """)
    firesim.ok("batch stray.toml -o a.png --pass mask --manifest manifest.jsonl")
    boxes = records()[0]["boxes"]
    assert firesim.read("a.mask-fire.png")[100, 350] > 100
    assert boxes["fire"] == pytest.approx([140, 40, 260, 160], abs=3)
    assert firesim.read("a.mask-haze.png").any()
    assert boxes["haze"] is None


def test_a_sheets_box_is_that_of_its_first_cell(firesim):
    line = "batch dot.toml --warmup 0.1 --grid 2x1 --cell 84x68 --gutter 10 --fit none -o s.png"
    firesim.ok(f"{line} --no-transparent --manifest manifest.jsonl")
    shown = lit_box(firesim.read("s.png")[:, :84])
    assert records()[0]["boxes"]["dot"] == pytest.approx(shown, abs=2)


def test_a_broken_background_fails_alone_and_none_is_overwritten(firesim):
    Path("photos").mkdir()
    for name in ("1", "b", "d"):
        Image.new("RGB", (8, 8), "teal").save(f"photos/{name}.png")
    Path("photos/c.png").write_text("not a picture")
    before = Path("photos/1.png").read_bytes()
    status, _, err = firesim("batch dot.toml --backgrounds photos -o photos/{index}.png")
    assert status == 1
    assert "job 1 (background=b): photos/1.png is an input of job 0" in err
    assert "job 2 (background=c): " in err
    assert contents("photos").keys() == {f"{name}.png" for name in "013bcd"}
    assert Path("photos/1.png").read_bytes() == before


def test_links_and_modes_are_kept(firesim):
    Path("real.png").write_text("earlier")
    Path("real.png").chmod(0o640)
    Path("link.png").symlink_to("real.png")
    firesim.ok("batch dot.toml -o link.png")
    assert Path("link.png").is_symlink()
    assert stat.S_IMODE(Path("real.png").stat().st_mode) == 0o640
    assert firesim.read("real.png").shape == (48, 64, 3)


def test_a_file_is_delivered_to_another_disk(tmp_path):
    if not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("needs two file systems")
    (tmp_path / "staged").write_text("whole")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        files.move(tmp_path / "staged", Path(folder, "a.png"))
        assert contents(folder) == {"a.png": b"whole"}
        assert os.listdir(folder) == ["a.png"]  # noqa: PTH208


def test_a_contact_sheet_shows_each_job_in_its_place(firesim):
    sweep = "dot.toml --vary image.background=red,lime --seeds 1-3 --size 128x64"
    firesim.ok(f"batch {sweep} --contact-sheet contact.png")
    sheet = firesim.read("contact.png")
    down, across = (
        (sheet.shape[0] - contact_sheet.GAP) // 2,
        (sheet.shape[1] - contact_sheet.GAP) // 3,
    )
    captions = set()
    for index, (row, column) in enumerate(product(range(2), range(3))):
        tile = sheet[contact_sheet.GAP + row * down :, contact_sheet.GAP + column * across :][
            :down, :128
        ]
        assert np.array_equal(tile[:64], firesim.read(f"dot-{index}.png"))
        captions.add(tile[64:].tobytes())
    assert len(captions) == 6


def test_a_contact_sheet_reads_every_kind_of_output(firesim):
    names = ["a.exr", "a.mp4", "a.gif", "{frame}.tga"]
    common = {"preset": "dot.toml", "background": "red", "duration": 0.3}
    write_jobs(*(common | {"output": name} for name in names), "{")
    assert firesim("batch --from jobs.jsonl --contact-sheet contact.png").status == 1
    red, green, _ = np.moveaxis(firesim.read("contact.png"), 2, 0)
    assert 3.5 * 64 * 48 < np.sum((red > 200) & (green < 60)) <= 4 * 64 * 48


def test_labels_name_only_what_differs():
    common = {"preset": "a/torch.toml", "seed": 1, "options": {"size": "9x9", "output": "x"}}
    jobs = [common | {"index": n, "overrides": {"time.fps": 5, "image.bloom": n}} for n in (0, 1)]
    assert contact_sheet.labels(jobs) == [["#0", "image.bloom = 0"], ["#1", "image.bloom = 1"]]


def test_workers_and_threads_stay_within_the_cores():
    wishes = [None, 1, 2, 3, 64]
    for cores, *wished in product([1, 2, 7, 16], wishes, wishes, wishes):
        workers, threads = allocation(cores, *wished)
        assert 1 <= workers * threads <= cores
    assert allocation(16, 1000, None, None) == (16, 1)
    assert allocation(16, 2, None, None) == (2, 8)
    assert allocation(16, None, None, 4) == allocation(16, None, 4, None) == (4, 4)


@pytest.mark.parametrize(
    ("terminal", "option", "shown"), [(True, "", True), (True, "-q", False), (False, "", False)]
)
def test_progress_is_for_terminals(firesim, monkeypatch, terminal, option, shown):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    with monkeypatch.context() as patch:
        patch.setattr(console, "PATIENCE", 0)
        patch.setattr("sys.stderr", stream)
        report = firesim.report(f"batch dot.toml --seeds 1-3 --jobs 1 {option}")
    assert json.dumps(report).startswith('{"done": 3, "skipped": 0, "failed": 0, "seconds": ')
    assert all((part in stream.getvalue()) == shown for part in ("100%", "jobs/s", "s left"))
