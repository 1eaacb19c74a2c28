"""The rasterizer at 1920x1080 beside pygame-ce, clearing and binning included.

Each side starts from its own list of things to draw. pygame's dots are 8-bit sprites, scaled and
tinted beforehand and placed on whole pixels.
"""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from bench.measure import race, report, simulation, versus
from firesim.backend.threads import Pool
from firesim.effect.clock import moment
from firesim.renderer.draw.camera import Framing, camera
from firesim.renderer.draw.compose import Drawer
from firesim.renderer.raster.film import Film
from firesim.renderer.raster.paint import Painter
from firesim.renderer.raster.textures import textures

os.environ.update(SDL_VIDEODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")
import pygame

WIDTH, HEIGHT = 1920, 1080
WORKLOADS = (200_000, 2, 4), (20_000, 10, 30), (2_000, 60, 150)  # dots, and their radii
SPRITES, SPRITE_WIDTHS = 5_000, (24, 96)
SCENE = f"""
[image]
width = {WIDTH}
height = {HEIGHT}
[emitter.dots]
position = {{ x = [{-WIDTH / 2}, {WIDTH / 2}], y = [{-HEIGHT / 2}, {HEIGHT / 2}] }}
color = "#ff8c1a"
alpha = 0.3
"""

Work = Callable[[], object]


def main() -> None:
    for count, low, high in WORKLOADS:
        for blend in ("add", "alpha"):
            keys = f'burst = {count}\nsize = [{2 * low}, {2 * high}]\nblend = "{blend}"'
            peer = pygame_dots(count, low, high, blend)
            best = race({1: ours(keys, 1), 2: ours(keys, 2), "peer": peer})
            name, detail = (
                f"{count:,} of radius {low}-{high}, {blend}",
                versus(best[1], best["peer"]),
            )
            report(name, best["peer"] / best[1], "x pygame-ce", detail, least=1.5)
            report("  on two threads", best[1] / best[2], "x one", least=1.4)
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(dot(32, 255)).save(file := Path(folder, "sprite.png"))
        keys = (
            f'burst = {SPRITES}\nsize = {list(SPRITE_WIDTHS)}\nrotation = [0, 360]\nblend = "alpha"'
        )
        sprites = ours(f'{keys}\nsprite = "{file.name}"', 1, folder)
        best = race({"ours": sprites, "peer": pygame_sprites()}, 5)
    detail = versus(best["ours"], best["peer"])
    name = f"{SPRITES:,} turned, scaled sprites"
    report(name, best["peer"] / best["ours"], "x rotozoom, blit", detail, least=1)


def ours(keys: str, threads: int, folder: str = ".") -> Work:
    running, pool = simulation(SCENE + keys, 0, folder), Pool(threads)
    effect = running.effect
    view = camera(effect.preset, Framing(WIDTH, HEIGHT), 0)
    now = {"dots": moment(effect.sources["dots"].clock, 0)}
    splats = Drawer(effect, pool).draw(running.world.snapshot(0), view, now).splats
    painter = Painter(pool, textures(effect.atlases))
    return partial(painter.paint, splats, Film.blank(WIDTH, HEIGHT, pool))


def dot(radius: int, peak: float) -> np.ndarray:
    """Orange, with a Gaussian alpha."""
    axis = (np.arange(2 * radius) + 0.5) / radius - 1
    squared = axis**2 + axis[:, None] ** 2
    pixels = np.full((2 * radius, 2 * radius, 4), (255, 140, 26, 0), np.uint8)
    pixels[..., 3] = peak * np.exp(-3 * squared) * (squared < 1)
    return pixels


def surface(pixels: np.ndarray) -> pygame.Surface:
    pygame.display.set_mode((1, 1))
    return pygame.image.frombytes(pixels.tobytes(), pixels.shape[:2], "RGBA").convert_alpha()


def scattered(count: int, low: int, high: int) -> list[list[int]]:
    """Rows of x, y, size and angle."""
    bounds = (0, 0, low, 0), (WIDTH, HEIGHT, high + 1, 360)
    return np.random.default_rng(0).integers(*bounds, (count, 4)).tolist()


def pygame_dots(count: int, low: int, high: int, blend: str) -> Work:
    dots = {radius: surface(dot(radius, 77)).premul_alpha() for radius in range(low, high + 1)}
    blits = [(dots[r], (x - r, y - r)) for x, y, r, _ in scattered(count, low, high)]
    screen = pygame.Surface((WIDTH, HEIGHT), pygame.SRCALPHA)
    flags = pygame.BLEND_RGB_ADD if blend == "add" else pygame.BLEND_PREMULTIPLIED

    def draw() -> None:
        screen.fill((0, 0, 0, 255))
        screen.fblits(blits, flags)

    return draw


def pygame_sprites() -> Work:
    sprite, screen = surface(dot(32, 77)), pygame.Surface((WIDTH, HEIGHT))
    poses = scattered(SPRITES, *SPRITE_WIDTHS)

    def draw() -> None:
        screen.fill("black")
        for x, y, width, angle in poses:
            turned = pygame.transform.rotozoom(sprite, angle, width / sprite.width)
            screen.blit(turned, turned.get_rect(center=(x, y)))

    return draw
