"""What placed effects and keyframes cost, from the preset's text to its pictures, on one thread."""

import tempfile
from functools import partial
from pathlib import Path

from bench.measure import FIRESIM, race, report, usage, versus
from firesim import frames, render
from firesim.scene.loader import parse

CANDLE = '[effect.candle{0}]\npreset = "candle"\nposition = {{ x = {1}, y = {2} }}\nscale = 0.12\n'
CLIP = "time = { warmup = 3.2, duration = 0.4 }\n"
FIRE = 'extends = "campfire"\n' + CLIP
# Every value passes through the campfire's own during the clip, so both draw about as much.
KEYFRAMES = """
camera.scale = [[0, 0.83], [6.8, 1.03, "smooth"]]
image.exposure = [[0, 0.5], [6.8, 1.5]]
light.sky.intensity = [[0, 0], [6.8, 0.12]]
adjust.wind = [[0, -1], [6.8, 1, "smooth"]]
adjust.strength = [[0, 0.8], [6.8, 1.2]]
flow.plume.wind = [[0, {}], [6.8, { x = 100 }]]
emitter.flame.intensity = [[0, 0.2], [6.8, 0.27]]
emitter.ember.rate = [[0, 0], [6.8, 200, "smooth"]]
emitter.ember.size = [[0, [1, 2]], [6.8, [1, 6]]]
emitter.smoke.color = [[0, "white"], [6.8, "silver"]]
"""
TORCH = CLIP + 'camera.target.y = 215\n[effect.torch]\npreset = "torch"\n'
SWING = 'position = [[3, { x = -60 }], [4, { x = 60 }, "smooth"]]\nrotation = [[3, 9], [4, -9]]'


def still(text: str) -> None:
    render(parse(text), threads=1)


def clip(text: str) -> None:
    for _ in frames(parse(text), threads=1):
        pass


def candles(count: int) -> str:
    places = ((index, index % 10 * 70 - 315, index // 10 * 56 - 285) for index in range(count))
    return "".join(CANDLE.format(*place) for place in places)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        runs = []
        for count in (0, 10, 100):  # whole processes, since a warm heap would favour the smaller
            (scene := Path(folder, "scene.toml")).write_text("seed = 1\n" + candles(count))
            command = FIRESIM, "render", scene, "-q", "--threads", "1", "-o", Path(folder, "a.png")
            runs.append(min(usage(*command).cpu for _ in range(3)))
    few, many = (run - runs[0] for run in runs[1:])
    report(
        "100 placed candles, less start-up", many / few, "x 10 of them", versus(many, few), most=12
    )
    for name, run, plain, keyed in (
        ("The campfire with ten keyed keys: a still", still, FIRE, FIRE + KEYFRAMES),
        ("  ten frames", clip, FIRE, FIRE + KEYFRAMES),
        ("A placed torch that swings: ten frames", clip, TORCH, TORCH + SWING),
    ):
        times = race({text: partial(run, text) for text in (plain, keyed)}, rounds=5)
        detail = versus(times[keyed], times[plain])
        report(name, times[keyed] / times[plain], "x unkeyed", detail, most=1.2)
