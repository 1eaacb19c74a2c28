"""`--track auto` and `--save-track` from the command line."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("cv2")
SHOT = "candle --plate p%d.png --quality draft --warmup 0.3"


@pytest.fixture(autouse=True)
def _pan(firesim):
    noise = np.random.default_rng(0).integers(0, 160, (30, 50), np.uint8)
    scenery = Image.fromarray(noise).resize((250, 150), Image.BICUBIC)
    for frame in range(5):
        turned = scenery.rotate(frame, Image.BICUBIC, translate=(4 * frame, 0))
        turned.crop((35, 15, 215, 135)).save(f"p{frame}.png")


def test_a_saved_track_and_a_range_of_frames_give_the_same_bytes(firesim):
    firesim.ok(f"render {SHOT} --place 47%,71% --track auto --save-track t.csv -o a%d.png")
    firesim.ok(f"render {SHOT} --track t.csv -o b%d.png")
    firesim.ok(f"render {SHOT} --place 47%,71% --track t.csv -o c%d.png")
    firesim.ok(f"render {SHOT} --place 47%,71% --track auto --frame-range 3-4 -o d%d.png")
    assert len({Path(f"{run}3.png").read_bytes() for run in "abcd"}) == 1
    assert Path("t.csv").read_text().startswith("frame,x,y,scale,rotation\n")
    assert np.loadtxt("t.csv", delimiter=",", skiprows=1)[:, 4] == pytest.approx(range(5), abs=0.1)


def test_a_batch_saves_the_track_of_each_job(firesim):
    job = {"preset": "candle", "plate": "p%d.png", "track": "auto", "quality": "draft", "seed": 7}
    Path("jobs.jsonl").write_text(json.dumps(job | {"output": "a.png", "save_track": "{seed}.csv"}))
    firesim.ok("batch --from jobs.jsonl")
    assert len(Path("7.csv").read_text().splitlines()) == 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--save-track t.csv", "no track"), ("--track auto --save-track p2.png", "is an input")],
)
def test_a_track_is_not_saved_without_one_or_over_an_input(firesim, options, cause):
    outcome = firesim(f"render {SHOT} {options} -o a.png")
    assert outcome.status == 2
    assert cause in outcome.err
