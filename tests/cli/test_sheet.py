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
    line = "sheet glow.toml --grid 3x2 --cell 70x54 --gutter 3 --fit none --duration 0.6"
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
