import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firesim.backend.threads import Pool
from firesim.job import names, timing
from firesim.job.plan import make_plan
from firesim.job.request import Atlas, Clip, Request, Size
from firesim.job.run import prepared
from firesim.notes import Notes
from firesim.scene.loader import parse

TEXT = """
image = { width = 16, height = 16 }
time = { warmup = 0.5, duration = 0.2 }
emitter."../a b" = { rate = 50, speed = 10, spread = 360, size = 4 }
"""


def carry_out(plan):
    with prepared(plan, Pool(1), Notes()) as run:
        return run.write()


def test_requests_and_plans_survive_pickling(tmp_path):
    sheet = Atlas((str(tmp_path / "sheet.png"),), Size(2, 2), Size(8, 8), meta=("godot",))
    request = Request(parse(TEXT, overrides={"time.fps": 8}), sheet=sheet, passes=("mask",))
    plan = make_plan(pickle.loads(pickle.dumps(request)))
    assert pickle.loads(pickle.dumps(plan)) == plan == make_plan(request)
    assert carry_out(plan)["outputs"][0]["fps"] == 8
    written = {file.name for file in tmp_path.iterdir()}
    assert written == {"sheet.png", "sheet.tres", "sheet.mask-___a_b.png"}


def test_part_of_a_clip_has_the_frames_of_the_whole(tmp_path):
    for name, part in (("whole", slice(None)), ("part", slice(3, 5))):
        plan = make_plan(Request(parse(TEXT), (f"{tmp_path}/{name}/{{frame}}.png",)))
        (product,) = plan.products
        clip = product.clip._replace(frames=product.clip.frames[part])
        carry_out(plan._replace(products=(product._replace(clip=clip),)))
    files = sorted((tmp_path / "part").iterdir())
    assert [file.name for file in files] == ["3.png", "4.png"]
    assert all(file.read_bytes() == (tmp_path / "whole" / file.name).read_bytes() for file in files)


@settings(derandomize=True)
@given(st.integers(20, 100_000), st.floats(0.01, 1000))
def test_a_slowed_clip_keeps_its_duration(count, fps):
    clip = Clip(range(count), fps)
    slowed = timing.slowed(clip, 50)
    if fps <= 50:
        assert slowed == clip
    else:
        assert slowed.fps <= 50 < (len(slowed.frames) + 1) / clip.duration
    assert slowed.duration == pytest.approx(clip.duration)


def test_only_the_frame_field_of_a_name_is_filled():
    assert names.numbered("{0}/{x.y}-{frame:03d}-{frame}.png", 7) == "{0}/{x.y}-007-7.png"
