import json
from pathlib import Path

import numpy as np
import pytest


def cells(sheet, columns, rows):
    return [cell for row in np.split(sheet, rows) for cell in np.split(row, columns, axis=1)]


def test_a_looping_sheet_for_a_game(firesim):
    outcome = firesim.ok(
        "sheet glow.toml --grid 4x2 --cell 32x40 --loop --duration 2 -o torch.png "
        "--meta texturepacker --meta godot --json"
    )
    assert "cut" not in outcome.err
    assert firesim.written() == {"torch.png", "torch.json", "torch.tres"}
    (entry,) = json.loads(outcome.out)["outputs"]
    assert (entry["frames"], entry["fps"], entry["meta"]) == (8, 4, ["torch.json", "torch.tres"])
    sheet = firesim.read("torch.png")
    assert sheet.shape == (80, 128, 4)
    assert all(cell[..., 3].max() > 100 for cell in cells(sheet, 4, 2))
    atlas = json.loads(Path("torch.json").read_text())
    assert (len(atlas["frames"]), atlas["meta"]["fps"], atlas["meta"]["loop"]) == (8, 4, True)


def test_cells_are_frames_in_rows_with_an_empty_gutter(firesim):
    line = (
        "sheet glow.toml --grid 3x2 --cell 70x54 --gutter 3 --fit none --feather 0 --duration 0.6"
    )
    (entry,) = firesim.report(line)["outputs"]
    assert entry["pivot"] == [35, 27]
    firesim.ok("render glow.toml --transparent --duration 0.6 -o '{frame}.png'")
    for k, cell in enumerate(cells(firesim.read("glow-sheet.png"), 3, 2)):
        assert np.array_equal(cell, np.pad(firesim.read(f"{k}.png"), ((3, 3), (3, 3), (0, 0))))


def test_the_pivot_is_where_the_origin_was_drawn(firesim):
    line = "sheet dot.toml --set emitter.dot.position.x=0 --grid 4x1 --cell 90x60 --gutter 2"
    (entry,) = firesim.report(f"{line} -o s.png")["outputs"]
    alpha = cells(firesim.read("s.png"), 4, 1)[0][..., 3]
    centre = [np.average(axis + 0.5, weights=alpha) for axis in np.indices(alpha.shape)[::-1]]
    assert entry["pivot"] == pytest.approx(centre, abs=0.3)
    assert entry["pivot"][0] < 40  # the dot's whole path was fitted, not its start


@pytest.mark.parametrize(
    ("options", "fps"),
    [("", 4 / 0.8), ("--duration 2", 2), ("--fps 16", 16), ("--fps 8 --duration 0.5", 8)],
)
def test_a_one_shot_runs_until_it_dies_unless_told(firesim, options, fps):
    (entry,) = firesim.report(f"sheet dot.toml --grid 2x2 --cell 8x8 {options}")["outputs"]
    assert entry["fps"] == pytest.approx(fps)


@pytest.mark.parametrize("option", ["--no-transparent", "--background navy"])
def test_a_sheet_may_be_opaque(firesim, option):
    assert firesim.picture(f"sheet glow.toml --grid 2x1 --cell 8x8 {option}").shape == (8, 16, 3)


def test_a_cut_effect_is_mentioned_once(firesim):
    line = "sheet glow.toml --grid 2x2 --cell 32x32 --set camera.scale=4"
    assert firesim.ok(f"{line} --fit none").err.count("is cut") == 1
    assert firesim.ok(line).err == ""


def test_passes_are_sheets_of_the_same_layout(firesim):
    line = "sheet dot.toml --warmup 0.1 --grid 2x2 --cell 40x40 --gutter 2"
    firesim.ok(f"{line} --pass mask --pass motion")
    sheet = firesim.read("dot-sheet.png")
    mask, motion = (firesim.read(f"dot-sheet.{name}.png") for name in ("mask-dot", "motion"))
    assert mask.shape == motion.shape[:2] == sheet.shape[:2]
    assert mask[sheet[..., 3] > 200].min() > 100
    assert (motion[:2] == 128).all()  # a gutter is at rest
    assert motion[sheet[..., 3] > 200][:, 0].min() > 128


@pytest.mark.parametrize("option", ["", "--alpha premultiplied", "--background navy"])
def test_a_cut_effect_fades_to_nothing_over_the_feather(firesim, option):
    line = f"sheet glow.toml --grid 1x1 --cell 40x40 --fit 3,20,10 --gutter 2 {option}"
    cut, faded = (firesim.picture(f"{line} --feather {pixels}")[2:-2, 2:-2] for pixels in (0, 5))
    nothing = [0, 0, 128] if "navy" in option else [0, 0, 0, 0]
    border = np.pad(np.zeros((34, 34), bool), 1, constant_values=True)
    assert (cut[border] != nothing).any()
    assert (faded[border] == nothing)[:, 0 if option else 3 :].all()
    assert np.array_equal(faded[5:-5, 5:-5], cut[5:-5, 5:-5])
    if not option:  # no dark rim
        assert np.array_equal(faded[faded[..., 3] > 0][:, :3], cut[faded[..., 3] > 0][:, :3])


def test_fitting_keeps_the_effect_clear_of_the_feather(firesim):
    line = "sheet glow.toml --grid 4x1 --cell 64x64"
    camera = firesim.report(f"{line} --feather 12")["outputs"][0]["camera"]
    alpha = np.max(cells(firesim.picture(f"{line} --feather 0 --fit '{camera}'"), 4, 1), axis=0)
    rows, columns = np.nonzero(alpha[..., 3] > 32)
    assert 12 <= rows.min() < 18
    assert 46 < rows.max() < 52
    assert 12 <= columns.min() < columns.max() < 52


def test_the_framing_does_not_follow_the_light(firesim):
    line = "sheet smoke-plume --grid 2x1 --cell 48x48 --quality draft --set light.sun.direction"
    left, right = (firesim.report(f"{line}.x={x}")["outputs"][0] for x in (-9, 9))
    assert left["camera"] == right["camera"]


@pytest.mark.parametrize("fov", [0, 50])
def test_a_reported_camera_gives_the_same_sheet_and_serves_another_preset(firesim, fov):
    options = f"--grid 2x1 --cell 50x60 --gutter 1 --set image.bloom=1 --set camera.fov={fov}"
    scale, x, y = firesim.report(f"sheet glow.toml {options}")["outputs"][0]["camera"]
    options += f" --fit {scale},{x},{y}"
    again = firesim.picture(f"sheet glow.toml {options}")
    assert np.array_equal(again, firesim.read("glow-sheet.png"))
    other = "--set camera.scale=7 --set camera.target.y=3 --set emitter.dot.position.x=0"
    dot = firesim.picture(f"sheet dot.toml {options} {other} --pass mask")[:, :50, 3]
    assert firesim.read("scratch.mask-dot.png")[int(y), int(x)] > 150
    assert dot[int(y), int(x)] == dot.max()


def test_a_one_shot_ends_at_its_last_visible_moment(firesim):
    fading = "--set 'emitter.dot.alpha_over_life=[[0,1],[0.45,1],[0.5,0],[1,0]]'"
    (entry,) = firesim.report(f"sheet dot.toml --grid 8x1 --cell 24x24 {fading}")["outputs"]
    assert 8 / entry["fps"] == pytest.approx(0.4, abs=0.015)
    assert all(cell[..., 3].max() > 200 for cell in cells(firesim.read("dot-sheet.png"), 8, 1))


def test_pace_change_evens_out_the_steps_and_says_how_long_each_lasts(firesim):
    line = "sheet dot.toml --grid 8x1 --cell 64x32 --set emitter.dot.drag=6 --pass motion"
    line += " --set emitter.dot.velocity.x=200 --motion-scale 40 --fit 1,22,16 --meta aseprite"
    entry = firesim.report(f"{line} --pace change")["outputs"][0]
    durations = np.array(entry["durations"])
    assert durations.sum() == pytest.approx(0.8, abs=1e-4)
    assert durations[-1] > 3 * durations[0]
    frames = json.loads(Path("dot-sheet.aseprite.json").read_text())["frames"].values()
    assert [frame["duration"] for frame in frames] == pytest.approx(durations * 1000, abs=1)
    starts = durations.cumsum() - durations
    alphas = [cell[..., 3].sum(axis=0) for cell in cells(firesim.read("dot-sheet.png"), 8, 1)]
    places = [np.average(np.arange(64) + 0.5, weights=alpha) for alpha in alphas]
    assert places == pytest.approx(14 + 200 / 6 * (1 - np.exp(-6 * starts)), abs=0.3)
    vectors = (firesim.read("dot-sheet.motion.png")[16, 32::64, 0] - 128.0) / 127 * 40
    moves = 200 * np.exp(-6 * starts) * durations
    assert vectors[1:] == pytest.approx(moves[1:], abs=0.5)  # at its birth it has not yet moved


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--cell 20x30 --gutter 2 --feather 8", "Use at most 7"),
        ("--pace change --loop", "for a one-shot"),
        ("--motion-y up", "Add --pass motion"),
        ("--pass motion --motion-scale 0", "at least 0.001"),
        ("--phases 4,8,4 --grid 5x3", "makes 16 cells, but a 5x3 grid has 15"),
        ("--phases 32,0,32", "at least one cell"),
        ("--phases 32,32", "such as 16,32,16"),
        ("--phases 16,32,16 --no-loop", "cannot go with --no-loop"),
        ("--phases 16,32,16 --set emitter.fire.stop=1 --set emitter.fume.stop=1", "ends by itself"),
        ("--fit 1,2", "such as 0.5,128,240"),
    ],
)
def test_options_that_cannot_work_are_refused(firesim, options, message):
    outcome = firesim(f"sheet glow.toml {options}")
    assert (outcome.status, firesim.written()) == (2, set())
    assert message in outcome.err


@pytest.mark.parametrize("effect", ["glow.toml", "torch --quality draft"])
def test_phases_catch_loop_and_die_with_joins_like_any_other_step(firesim, effect):
    line = f"sheet {effect} --cell 32x40 --duration 0.5"
    (entry,) = firesim.report(f"{line} --grid 7x3 --phases 6,8,7 -o p.png")["outputs"]
    assert (entry["fps"], entry["phases"]) == (16, [6, 8, 7])
    every = np.array(cells(firesim.read("p.png"), 7, 3), float)
    every[..., :3] *= every[..., 3:] / 255
    start, loop, end = np.split(every, [6, 14])
    plain = firesim.picture(f"{line} --grid 8x1 --loop")
    assert np.abs(np.hstack(loop)[..., 3] - plain[..., 3]).max() <= 1

    def step(before, after):
        return np.abs(after - before).mean()

    largest = max(map(step, loop, np.roll(loop, -1, axis=0)))
    assert max(step(start[-1], loop[0]), step(loop[-1], end[0])) <= largest + 1e-3
    full = loop[..., 3].mean()
    grown, left = (phase[..., 3].mean(axis=(1, 2)) / full for phase in (start, end))
    assert grown[0] < 0.2 < grown[2] < grown[-1]
    assert left[-1] < 0.2 < left[3] < left[0]


def test_even_an_opaque_sheet_leaves_out_the_setting(firesim):
    Path("set.toml").write_text(
        'extends = "dot.toml"\nprop.wall = { shape = "box", setting = true }'
    )
    options = "--grid 1x1 --cell 16x16 --fit none --no-transparent"
    bare = firesim.picture(f"sheet dot.toml {options}")
    assert np.array_equal(firesim.picture(f"sheet set.toml {options}"), bare)
