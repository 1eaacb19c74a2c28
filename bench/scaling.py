"""How a whole render's time and memory grow with ten times the work, start-up taken off."""

import tempfile
from pathlib import Path

from bench.measure import FIRESIM, Usage, report, usage

SPRAY = """
space = "3d"
[emitter.spray]
rate = {}
speed = [100, 300]
spread = 360
gravity = 80
drag = 0.5
size = 2
alpha = 0.02
"""
CARRIERS = """
[emitter.carrier]
rate = {}
speed = [100, 300]
spread = 360
size = 2
[emitter.spark]
parent = "carrier"
rate = 100
speed = 30
spread = 360
size = 2
alpha = 0.02
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def render(*options: str, file: str = "out.png") -> Usage:
            command = FIRESIM, "render", *options, "--threads", "1", "-o", folder / file
            return min(usage(*command) for _ in range(5))

        def scene(text: str, count: int) -> Usage:
            (folder / "scene.toml").write_text(text.format(count))
            return render(str(folder / "scene.toml"))

        empty = scene(SPRAY, 1)
        few, many, most = (scene(SPRAY, count) for count in (100_000, 1_000_000, 10_000_000))
        compare("100,000 to 1,000,000 particles", empty, few, many)
        compare("1,000,000 to 10,000,000", empty, many, most)
        report("  ten million fit in", most.megabytes, "MB", most=2000)
        compare("1,000 to 10,000 emitters", empty, scene(CARRIERS, 1000), scene(CARRIERS, 10_000))
        sizes = (render("--size", size) for size in ("1214x910", "3840x2880"))
        compare("The campfire, 1.1 to 11 million pixels", empty, *sizes)
        clips = (render("--duration", seconds, file="out.gif") for seconds in ("0.8", "8"))
        compare("The campfire, 20 to 200 frames", empty, *clips)


def compare(name: str, empty: Usage, small: Usage, large: Usage) -> None:
    time, _, memory = (
        (b - base) / (a - base) for base, a, b in zip(empty, small, large, strict=True)
    )
    detail = f"{small.seconds:.2f} s to {large.seconds:.2f}"
    report(name, time, "x the time", detail, most=10)
    detail = f"{small.megabytes:.0f} MB to {large.megabytes:.0f}"
    report("", memory, "x the memory", detail, most=10)
