"""Whole campfire frames: what a second thread gives, and the cost of finishing a picture."""

import io
import itertools
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image

from bench.measure import race, report, versus
from firesim.backend.threads import Pool
from firesim.output import png
from firesim.output.stills import Still
from firesim.pipeline import Pipeline, Shot, frames
from firesim.prepare import prepare
from firesim.preset import Preset
from firesim.renderer.draw.camera import Framing
from firesim.renderer.film.bloom import bloom
from firesim.renderer.film.develop import backdrop, srgb_pixels
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.raster.film import Film
from firesim.scene.loader import load

WIDTH, HEIGHT = 1920, 1080
FRAMES = 10


def main() -> None:
    preset = load("campfire")
    best = race({threads: player(preset, threads) for threads in (1, 2)})
    detail = versus(best[2] / FRAMES, best[1] / FRAMES)
    report("A campfire frame on two threads", best[1] / best[2], "x one", detail, least=1.5)
    finishing(preset)


def player(preset: Preset, threads: int) -> Callable[[], object]:
    shots = (Shot(3 + frame / 25, Framing(800, 600)) for frame in itertools.count())
    pool = Pool(threads)
    pipeline = Pipeline(prepare(preset, pool), pool)

    def develop(frame: FrameRenderer) -> Callable[[], object]:
        frame.picture()
        return lambda: None

    jobs = ((shot, develop) for shot in shots)
    return lambda: pipeline.render(itertools.islice(jobs, FRAMES), 800 * 600)


def finishing(preset: Preset) -> None:
    image, pool = preset.image, Pool(1)
    bare = preset.replace(image=image.replace(bloom=0.0))
    shot = Shot(preset.time.warmup, Framing(WIDTH, HEIGHT, HEIGHT / image.height))
    painted = next(frames(prepare(bare, pool), [shot], pool)).film
    film, behind = Film.blank(WIDTH, HEIGHT, pool), backdrop(image.background, WIDTH, HEIGHT, False)

    def finish() -> np.ndarray:
        glowing = bloom(film, image, shot.framing, pool)
        pixels = srgb_pixels(glowing, behind, image, "opaque", 8, pool)
        png.write(io.BytesIO(), Still(pixels, pool=pool))
        return pixels

    refill = partial(np.copyto, film.planes, painted.planes)
    refill()
    picture = Image.fromarray(finish())
    best = race({"": refill, "ours": finish, "peer": lambda: picture.save(io.BytesIO(), "PNG")})
    share, detail = best["ours"] / best["peer"], versus(best["ours"], best["peer"])
    report("Bloom, tone curve and PNG at 1080p", share, "of Pillow's save", detail, most=0.333)
