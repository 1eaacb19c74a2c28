"""`--track auto` on clips whose motion is known, and what a track does to the picture."""

import numpy as np
import pytest
from PIL import Image

import firesim
from firesim import InputError
from firesim.media.footage import Footage, mattes
from firesim.media.track import Clip, read
from firesim.renderer.plate.sources import sources
from firesim.scene.loader import parse

cv2 = pytest.importorskip("cv2")
tracker = pytest.importorskip("firesim.media.tracker")
WIDTH, HEIGHT, LENGTH, PLACE = 480, 270, 16, 240 + 210j


def texture(seed):
    random, size = np.random.default_rng(seed), (2 * WIDTH, 2 * HEIGHT)
    octaves = (random.normal(size=(size[1] // cell, size[0] // cell)) for cell in (4, 12, 40))
    return 120 + 20 * sum(cv2.resize(one, size, interpolation=cv2.INTER_CUBIC) for one in octaves)


SCENERY, OTHER = texture(1), texture(2)


def pose(frame):
    """Shake, roll and zoom: the first frame's point p is at turn * p + shift."""
    turn = (1 + 0.008 * frame) * np.exp(-1j * np.radians(0.7 * frame))
    return turn, (1 - turn) * (200 + 100j) + 4 * frame + 5j * np.sin(1.3 * frame)


def filmed(scenery, turn, shift):
    shift += turn * (0.5 + 0.5j - complex(WIDTH, HEIGHT) / 2) - (0.5 + 0.5j)
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return cv2.warpAffine(scenery, matrix, (WIDTH, HEIGHT))


def footage(paint, grain=2):
    def frames(first, _threads):
        for frame in range(first, LENGTH):
            noise = np.random.default_rng(frame).normal(0, grain, (HEIGHT, WIDTH))
            grey = (paint(frame) + noise).clip(0, 255).astype(np.uint8)
            yield cv2.cvtColor(grey, cv2.COLOR_GRAY2RGBA)

    return Footage("clip", WIDTH, HEIGHT, LENGTH, frames, first_number=0)


def handheld(frame):
    return filmed(SCENERY, *pose(frame))


def passer_by(frame):
    picture = handheld(frame) * (1 + 0.02 * frame)
    picture[60:, 25 * frame : 25 * frame + 70] = 2 * OTHER[60:HEIGHT, :70] - 120
    return picture


def parallax(frame):
    picture = handheld(frame)
    picture[:130] = filmed(OTHER, 1, -2 * frame)[:130]
    return picture


def followed(paint, length=LENGTH, matte=None, region=(PLACE.real, PLACE.imag) * 2):
    return tracker.follow(footage(paint), region, length, matte, is_ground=False)


def assert_true_to_the_camera(track):
    turn, shift = pose(np.arange(LENGTH))
    x, y, scale, rotation = track.values
    assert np.abs(x + 1j * y - (turn * PLACE + shift)).mean() < 0.5
    assert scale == pytest.approx(abs(turn), abs=0.005)
    assert rotation == pytest.approx(0.7 * np.arange(LENGTH), abs=0.2)


@pytest.mark.parametrize("paint", [handheld, passer_by, parallax])
def test_the_place_is_held_to_half_a_pixel(paint):
    assert_true_to_the_camera(followed(paint))


def test_a_region_is_followed_by_its_centre():
    assert_true_to_the_camera(followed(handheld, region=(100, 160, 380, 260)))


def test_ground_that_the_camera_slides_past_stays_level():
    def paint(frame):  # the nearer it is, the faster it passes
        shear = np.array([[1, 0.02 * frame, -WIDTH / 2], [0, 1, 0]])
        return cv2.warpAffine(SCENERY, shear, (WIDTH, HEIGHT))

    x, y, _, rotation = tracker.follow(footage(paint), (240, 210) * 2, LENGTH, None, True).values
    assert np.abs(x + 1j * y - (PLACE + 0.02 * 209.5 * np.arange(LENGTH))).mean() < 0.5
    assert np.abs(rotation).max() < 0.3


@pytest.mark.parametrize(
    "deepen", [lambda a: a.astype(np.uint16) * 257, lambda a: (a.astype(np.float32) / 255) ** 2.2]
)
def test_deep_footage_is_followed_too(deepen):
    clip = footage(handheld)
    deep = clip._replace(read=lambda *start: (deepen(frame) for frame in clip.read(*start)))
    assert_true_to_the_camera(tracker.follow(deep, (240, 210) * 2, LENGTH, None, False))


def test_a_tiny_plate_has_too_little_detail():
    tiny = footage(handheld)._replace(width=5, height=3)
    assert "detail" in tracker.follow(tiny, (2, 2, 2, 2), LENGTH, None, False).loss


def test_what_is_under_the_holdout_is_not_followed():
    inside = np.zeros((HEIGHT, WIDTH))
    inside[90:, 110:370] = 1

    def paint(frame):
        return np.where(inside, OTHER[:HEIGHT, :WIDTH], handheld(frame))

    assert np.ptp(followed(paint).values[0]) < 1
    assert_true_to_the_camera(followed(paint, matte=mattes(footage(lambda _: 255 * inside, 0), 1)))


def test_a_shorter_track_is_the_start_of_a_longer_one_and_reads_back_exactly(tmp_path):
    whole = followed(handheld)
    assert (followed(handheld, 7).values == whole.values[:, :7]).all()
    (tmp_path / "t.csv").write_text(whole.written())
    again = read(tmp_path / "t.csv", Clip(WIDTH, HEIGHT, LENGTH, 25, None))
    assert (again.values == whole.values).all()


def on_plate(folder, paint, keys):
    for frame, pixels in enumerate(footage(paint).read(0, 1)):
        Image.fromarray(pixels[..., 0]).save(folder / f"{frame}.tif")
    return parse(f'plate = {{ file = "%d.tif", {keys} }}', folder=folder)


@pytest.mark.parametrize(
    ("after", "cause"), [(OTHER[:HEIGHT, :WIDTH], "a cut"), (120, "too little detail")]
)
def test_a_lost_track_is_refused_from_its_frame_on(tmp_path, after, cause):
    preset = on_plate(tmp_path, lambda n: handheld(n) if n < 9 else after, 'track = "auto"')
    found = sources(preset)
    found.check_reach(8 / found.fps)
    with pytest.raises(InputError, match=f"lost at frame 9 .*{cause}"):
        found.check_reach(9 / found.fps)


def test_a_file_may_be_named_auto_and_a_track_that_leaves_the_plate_is_noted(tmp_path):
    (tmp_path / "auto").write_text("0,5,5\n1,-5,5")
    found = sources(on_plate(tmp_path, lambda _: 0, 'track = "./auto"'))
    assert found.notes == ("the track is outside the plate at frame 1.",)


BALL = 'prop.ball = { shape = "sphere", radius = 2, position = { y = 40 }, color = "black" }'


def centre_and_spread(folder, rows, more="", **overrides):
    """Of the red of a dot that stands 40 units above the origin and is drawn 10 pixels high."""
    Image.new("RGB", (200, 200)).save(folder / "black.png")
    (folder / "t.csv").write_text(f"frame,x,y,scale,rotation\n{rows}")
    (folder / "dot.toml").write_text(f"""space = "3d"
        image = {{ width = 100, height = 100, bloom = 0 }}
        camera.target = {{ x = 9, y = 20 }}
        plate = {{ file = "black.png", track = "t.csv", height = 10, light = 0, haze = 0 }}
        emitter.dot = {{ burst = 1, lifetime = "forever", size = 10, speed = 0, color = "red",\
            position = {{ y = 40, z = 9 }} }}
        {more}""")
    pixels = firesim.render(firesim.load(folder / "dot.toml", **overrides)).astype(float)
    weights = pixels[..., 3] if pixels.shape[2] == 4 else pixels[..., 0]
    y, x = np.indices(weights.shape) + 0.5
    centre = np.average(x + 1j * y, weights=weights)
    spread = [np.average(d**2, weights=weights) ** 0.5 for d in (x - centre.real, y - centre.imag)]
    return centre - (100 + 100j), spread


@pytest.mark.parametrize("more", ["", BALL])
def test_rotation_turns_the_effect_anticlockwise_about_its_place(tmp_path, more):
    upright, _ = centre_and_spread(tmp_path, "0,100,100,1,0", more)
    turned, _ = centre_and_spread(tmp_path, "0,100,100,1,60", more)
    assert upright.imag < -30
    assert abs(turned - upright * np.exp(-1j * np.radians(60))) < 0.3


@pytest.mark.parametrize("more", ["", BALL])
def test_blur_lies_along_the_track_and_zero_leaves_none(tmp_path, more):
    rows = "0,100,100,1,90\n1,160,100,1,90"
    still = centre_and_spread(tmp_path, "0,100,100,1,90", more)
    sharp = centre_and_spread(tmp_path, rows, more, overrides={"plate.blur": 0})
    blurred = centre_and_spread(tmp_path, rows, more)
    assert sharp[1] == pytest.approx(still[1], abs=0.1)
    assert abs(blurred[0] - still[0]) < 0.5
    assert blurred[1][0] == pytest.approx(np.hypot(still[1][0], 30 / 12**0.5), rel=0.15)
    assert blurred[1][1] == pytest.approx(still[1][1], rel=0.3)
