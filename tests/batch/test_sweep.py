"""Checks the jobs that a sweep expands to, through --dry-run."""

import json
import os
from pathlib import Path
from shlex import quote

import pytest
from batch.conftest import started
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from firesim.batch import jobs, sweep
from firesim.errors import InputError
from firesim.options.jobs import Interpreter

MISTAKES = {
    "glow.toml --seeds 1-3 -o a.png": "Put {seed} or {index}",
    "glow.toml dot.toml --seeds 1-999999999 -o {seed}.png": "Put {preset} or {index}",
    "glow.toml glow.toml -o {preset}.png": "both write glow.png",
    "glow.toml --vary image.bloom=0,1 -o {seed}.png": "{image.bloom}",
    "glow.toml --vary image.bloom=0.01,0.02 -o {image.bloom:.1f}.png": "0.0.png",
    "glow.toml --seeds 1-11 --vary time.fps=1,11 -o {seed}{time.fps}.png": "111.png",
    "glow.toml --seeds 1-11 -o {seed}.png -o 1{seed}.png": "11.png",
    "glow.toml --seeds 1-11 --fps 30 -o {seed}{frame}.png": "110.png",
    "glow.toml --seeds 1-3 -o {seed}.png --timeline strip.png": "strip.png",
    "glow.toml --seeds 1-3 -o {seed}/../a.png": "a.png",
    "glow.toml --seeds 1-3 -o {sede}.png": '"{seed}"',
    "glow.toml -o {seed.real}.png": "has no {seed.real}",
    "glow.toml -o {seed:>9999}.png": "{seed:04}",
    "glow.toml --seeds 3-1": "rising",
    "glow.toml --seeds 1-5,5": "5 twice",
    "glow.toml --seeds ''": "--seeds",
    "glow.toml --seeds 0-9223372036854775807": "limit",
    "glow.toml --seeds 1-2 --seed 0": "only one",
    "glow.toml --vary seed=1,2": "--seeds",
    "glow.toml --vary image.bloom": "KEY=A,B,C",
    "glow.toml --vary image.bloom=2..1": "rise",
    "glow.toml --vary image.bloom=0..inf": "rise",
    "glow.toml --vary image.bloom=0,nan": "image.bloom",
    "glow.toml --vary image.bloom=0..11": "image.bloom",
    "glow.toml --vary image.bloom=0 --vary image.bloom=1": "twice",
    "glow.toml --vary time.fps=10,20 --fps 5": "would undo",
    "glow.toml --vary emitter.fir.rate=1,2": '"fire"',
    "glow.toml dot.toml --vary emitter.fire.rate=1,2": 'dot has no emitter "fire"',
    "glow.toml nowhere.toml": "nowhere.toml",
    "glow.toml --backgrounds nowhere": "nowhere",
    "glow.toml --backgrounds .": "no images",
    "glow.toml -o - --format png": "Name a file",
    "glow.toml -o glow.toml/a.png": "cannot write",
    "glow.toml -o a.bmp": ".png",
    "glow.toml --grid 2x2 --size 9x9": "takes no size",
    "glow.toml --shard 3/2": "3/8",
    "glow.toml --contact-sheet c.gif": "still",
    "glow.toml --contact-sheet c.cube": "still",
    "glow.toml -o %04d.cube": "one file",
    "glow.toml --manifest dot.toml": "not a record",
    "glow.toml --manifest .": "folder",
    "glow.toml --manifest a.png --contact-sheet a.png": "both",
    "glow.toml --manifest - --json": "only one",
    "glow.toml --from glow.toml": "each line",
    "--from nowhere.jsonl": "nowhere.jsonl",
    "--from glow.toml --manifest glow.toml": "both",
}


def listed(firesim, line):
    return [json.loads(job) for job in firesim.ok(f"batch {line} --dry-run").out.splitlines()]


def test_every_combination_is_listed_and_nothing_is_written(firesim):
    name = "o/{preset}-{time.fps}-{seed:03}-{index}.png"
    found = listed(firesim, f"glow.toml dot.toml --seeds 9,1-2 --vary time.fps=5,7.5 -o {name}")
    wanted = [(p, fps, seed) for p in ("glow", "dot") for fps in (5, 7.5) for seed in (9, 1, 2)]
    assert found == [
        {
            "preset": f"{preset}.toml",
            "output": [f"o/{preset}-{fps}-{seed:03}-{index}.png"],
            "set": {"time.fps": fps},
            "seed": seed,
        }
        for index, (preset, fps, seed) in enumerate(wanted)
    ]
    assert firesim.written() == set()


@pytest.mark.parametrize(("line", "hint"), MISTAKES.items())
def test_a_mistake_is_refused_before_anything_runs(firesim, line, hint):
    before = Path("glow.toml").read_bytes()
    status, out, err = firesim(f"batch {line}")
    assert (status, out) == (2, b"")
    assert hint in err
    assert (firesim.written(), Path("glow.toml").read_bytes()) == (set(), before)


def test_listed_values_may_be_colours_lists_and_tables(firesim):
    vary = "--vary emitter.fire.color=red,#4cf --vary 'emitter.fire.size=[1,2],3'"
    found = listed(firesim, f"glow.toml {vary} --vary emitter.fire.position={{x=1,y=2}}")
    assert [list(job["set"].values()) for job in found] == [
        [color, size, {"x": 1, "y": 2}] for color in ("red", "#4cf") for size in ([1, 2], 3)
    ]


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ("GRAND OPENING,SALE", ["GRAND OPENING", "SALE"]),
        ('"A, B" , it\'s 5 [new],1 + 1 = 2,', ["A, B", "it's 5 [new]", "1 + 1 = 2"]),
    ],
)
def test_listed_text_is_written_as_for_set(firesim, values, texts):
    found = listed(firesim, f"dot.toml --vary {quote(f'description={values}')}")
    assert [job["set"]["description"] for job in found] == texts


@pytest.mark.parametrize(
    "line",
    [
        "--seeds 1-200 --vary time.fps=1,11 -o {seed}{time.fps}.png",
        "--seeds 1-200 --vary image.bloom=0.1,0.21,0.22 -o {seed}-{image.bloom:.1f}.png",
        "--seeds 1-2000 --vary image.bloom=0..1 -o {image.bloom:.4f}.png",
        "--seeds 1,11 --fps 1000 --duration 2 -o {seed}{frame:03}.png",
    ],
)
def test_a_clash_far_into_a_sweep_is_refused_before_anything_runs(firesim, line):
    status, _, err = firesim(f"batch dot.toml {line}")
    assert (status, firesim.written()) == (2, set())
    assert "would both write" in err


def test_random_values_fill_their_range_and_count_where_the_key_does(firesim):
    vary = "--vary image.bloom=0..1 --vary image.exposure=0..1 --vary emitter.dot.burst=1..4"
    drawn = [list(job["set"].values()) for job in listed(firesim, f"dot.toml --seeds 1-400 {vary}")]
    bloom, exposure, burst = zip(*drawn, strict=True)
    quarters = [sum(q / 4 <= value < (q + 1) / 4 for value in bloom) for q in range(4)]
    assert sum(quarters) == 400
    assert all(70 < count < 130 for count in quarters + [burst.count(n) for n in (1, 2, 3, 4)])
    assert 160 < sum((a < 0.5) == (b < 0.5) for a, b in zip(bloom, exposure, strict=True)) < 240


def test_a_job_keeps_its_random_values_when_the_sweep_is_widened(firesim):
    line = "--vary image.bloom=0..1 -o {preset}{seed}.png"
    narrow = listed(firesim, f"dot.toml --seeds 5-6 {line}")
    assert listed(firesim, f"glow.toml dot.toml --seeds 1-6 {line}")[-2:] == narrow


def test_backgrounds_are_the_images_of_a_folder(firesim):
    Path("[my] photos/inner.png").mkdir(parents=True)
    for name in ("b é.JPG", "a.png", "._a.png"):
        Image.new("RGB", (4, 4)).save(f"[my] photos/{name}", "png")
    Path("[my] photos/Thumbs.db").touch()
    found = listed(firesim, "dot.toml --backgrounds '[my] photos' -o {background}.png")
    assert [job["output"] for job in found] == [["a.png"], ["b é.png"]]


@pytest.mark.parametrize("first", [0, 1])
def test_shards_share_the_jobs_out_whichever_way_they_count(firesim, first):
    whole = listed(firesim, "dot.toml --seeds 1-10")
    shards = [listed(firesim, f"dot.toml --seeds 1-10 --shard {i + first}/3") for i in range(3)]
    assert sorted(map(len, shards)) == [3, 3, 4]
    assert sorted((job for shard in shards for job in shard), key=lambda j: j["seed"]) == whole


@pytest.mark.parametrize("name", ["{preset}/{seed:06}-{frame}.png", "{index}.png"])
def test_an_endless_sweep_begins_without_being_listed(firesim, name):
    with started(f"batch glow.toml dot.toml --seeds 1-99999999999 -o {name} --dry-run") as process:
        assert json.loads(process.stdout.readline())["seed"] == 1


@settings(derandomize=True)
@given(st.text() | st.sampled_from(["", ".", "..", "../x", "/etc", "a\\..\\b", "{frame}", "C:"]))
def test_a_value_stays_one_name_within_its_folder(value):
    for name in ("out/{key}/a.png", "out/.{key}/a.png", "out/{key}{key}/a.png"):
        filled = jobs.filled_name(name, {"key": value})
        assert os.path.normpath(filled) == filled
        assert filled.count("/") == 2
        assert not set(filled) & set("{}\\\0")


PIECES = ["{seed}", "{seed:02}", "{index}", "{description}", "{frame}", "1", "-", "a"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)


def test_a_sweep_is_refused_exactly_when_its_listing_repeats_a_path(firesim):
    interpret = Interpreter()

    @settings(derandomize=True, deadline=None, max_examples=150)
    @given(st.lists(NAMES, min_size=1, max_size=2, unique=True))
    def check(stems):
        common = {"output": [f"{stem}.png" for stem in stems], "duration": 1.2}
        vary = ['description="1","11","a","-1"']
        built = sweep.build(common, interpret, presets=["dot.toml"], seeds="1-2,11-12", vary=vary)
        paths = [
            path
            for job in built.jobs(jobs.Shard())
            for path in {
                name.replace("{frame}", str(frame))
                for name in jobs.resolved(job, interpret)[0].options["output"]
                for frame in range(12)
            }
        ]
        if len(set(paths)) == len(paths):
            built.check_names(interpret)
        else:
            with pytest.raises(InputError, match="would both write"):
                built.check_names(interpret)

    check()
