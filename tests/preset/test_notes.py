"""Notes on a picture that will not be as its keys suggest, and on work that will take long."""

import pytest
from PIL import Image

from firesim.errors import InputError
from firesim.job.plan import make_plan
from firesim.job.request import Atlas, Request, Size
from firesim.preset import bundled
from firesim.scene import notes, resolve, workload
from firesim.scene.loader import load, parse


def overruled(text, **overrides):
    return [note for note in resolve(parse(text, overrides=overrides)).notes if "image" in note]


def test_a_placed_effect_that_loses_its_picture_says_how_to_get_it_back():
    placing = 'effect.a.preset = "explosion"\neffect.b.preset = "explosion"\n'
    (note,) = overruled(placing)
    settings = note.partition(" set ")[2].removesuffix(" there.").split(", ")
    assert {'image.tone = "camera"', "camera.scale = 0.61"} <= set(settings)
    assert overruled(placing + "\n".join(settings)) == []


def test_the_bundled_presets_get_no_such_note():
    assert [note for name in bundled() for note in notes.overruled(load(name))] == []


def test_finishing_that_a_plate_leaves_out_is_noted_if_the_user_asked_for_it(tmp_path):
    Image.new("RGB", (8, 8)).save(plate := tmp_path / "plate.png")
    assert overruled('extends = "fire-pit"', **{"plate.file": plate}) == []
    assert overruled('extends = "candle"\nimage.grain = 1') == []
    (note,) = overruled('extends = "candle"\nimage.grain = 1', **{"plate.file": plate})
    assert note.startswith("image.grain has no effect on a plate")


def test_an_override_is_named_once():
    with pytest.raises(InputError) as error:
        load("campfire", {"image.background": "nowhere.png"})
    assert str(error.value).count("image.background") == 1


def test_only_heavy_work_is_announced():
    assert workload.notice(resolve(load("bonfire")), 3, 5, 50, 50 * 1920 * 1080) == []
    heavy = resolve(parse("emitter.dust = { rate = 1e7, lifetime = 2 }"))
    time, memory = workload.notice(heavy, 3, 5, 50, 50 * 800 * 600)
    assert "minutes on one core" in time
    assert "20,000,000 particles of emitter.dust" in time
    assert "5 GB" in memory


@pytest.mark.parametrize(("columns", "is_noted"), [(64, False), (65, True)])
def test_a_sheet_too_wide_for_an_engine_gets_a_note(tmp_path, columns, is_noted):
    sheet = Atlas((str(tmp_path / "s.png"),), Size(columns, 1), Size(256, 16))
    plan = make_plan(Request(load("candle"), sheet=sheet))
    assert any("16,384" in note for note in plan.notes) == is_noted
