"""Defines tiny scenes that between them use every system, and renders them on a pool.

Run as a program, it saves that for whichever device `--device cuda` finds.
"""

import pickle
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import scenes

from firesim import pipeline
from firesim.backend.cuda.kernel import DEVICE_KERNELS
from firesim.backend.kernel import KERNELS
from firesim.backend.threads import Pool
from firesim.effect.clock import moment
from firesim.job.passes import layers
from firesim.job.passes.particles import mask, motion
from firesim.prepare import prepare
from firesim.renderer.draw.camera import Framing
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.style.shapes import marks_of
from firesim.renderer.view import View, Workspace
from firesim.sim.schedule import parents_in
from firesim.sim.simulation import Simulation

ART = (Path(__file__).parents[2] / "presets" / "art").as_posix()
WIDTH, HEIGHT, TIMES = 35, 22, (0.3, 0.63)

# The CPU's kernels that have a variant in firesim.gpu. Any other must run on a GPU as it is.
REPLACED = {
    *("shift_rows", "count_packets", "bin_packets", "regroup", "paint_tiles"),
    *("sum_moments", "widen_bounds", "deposit", "accumulate"),
    *("shrink_rows", "grow_rows", "develop_bands"),
}

SCENES = {
    "forces": """
        image = { bloom = 0.3, tone = "filmic", background = ["navy", "#210"] }
        camera = { shutter = 0.03 }
        [emitter.a]
        rate = 14; lifetime = [0.2, 0.5]; shape = "disc"; radius = 4; speed = [10, 30]; spread = 360
        speed_end = 5; gravity = 20; wind = { x = 9 }; turbulence = 40; drag = 9; zigzag = 0.3
        sway = { strength = 30 }; turn = 90; vortex = 40; radial = 8; attraction = 30
        centripetal = 0.5; tangential = 10
        move = [[0, { x = -8 }], [0.5, { x = 8 }]]; inherit_velocity = 0.5; ignite = 0.1
        sweep = "left:0.1"
        size = [3, 6]; aspect = 0.6; spin = 200; spin_over_life = [1, 0]; flicker = 0.4
        temperature = [1500, 2200]
        [emitter.b]
        rate = 60; capacity = 3; lifetime = [0.1, 0.2]; position = { x = [-25, 25], y = -6 }
        size = 4; color = ["red", "#4cf"]; color_end = "white"; blend = "alpha"; alpha = 0.7
    """,
    "family": """
        [collider.floor]
        position = { y = -8 }
        [collider.ball]
        shape = "sphere"; radius = 3; position = { x = 7, y = -6 }
        [emitter.a]
        rate = 9; lifetime = [0.3, 0.4]; speed = [20, 40]; spread = 160; gravity = 400
        collide = "bounce"; friction = 0.2; size = 3; color = ["red", "#4cf"]; trail = 0.1
        [emitter.chip]
        parent = ["a", "chip"]; on = "death"; generations = 2; burst = [1, 2]; chance = 0.8
        lifetime = [0.05, 0.15]; speed = 25; spread = 360; inherit_color = true; size = 4
        blend = "alpha"
        [emitter.dust]
        parent = "a"; on = "hit"; burst = 1; lifetime = 0.3; velocity = { y = 12 }; size = 3
        [emitter.wake]
        parent = "a"; rate = 10; lifetime = 0.1; inherit_velocity = 0.3; size = 3
    """,
    "sheet": """
        space = "3d"; time = { steps_per_second = 20 }; camera = { tilt = 15 }
        [flow.heat]
        rise = 20; lift = 60; pull = 0.5; puff = 0.5; height = 15; swirl = 0.2
        eddies = [{ size = 20, speed = 5 }]; roll = { radius = 8, speed = 4 }
        [collider.log]
        shape = "box"; size = { x = 4, y = 2, z = 4 }; position = { x = 4, z = 3 }; hide = true
        [emitter.a]
        rate = 20; lifetime = 0.25; position = { y = -7 }; shape = "disc"; radius = 6
        flow = "heat"; temperature = 1800; alpha_over_life = [0, 1, 0]
        sheet = { rings = 1, points = 8, wobble = 1, tongues = 0.2, mottle = 0.4, tear = 60 }
        [emitter.flash]
        burst = 2; start = 0.5; lifetime = 0.25; speed = 60; spread = 40; vortex = 90; alpha = 0.3
        sheet = { points = 4, tear = 60, flicker = 1, shutter = 0.01 }
    """,
    "smoke": """
        space = "3d"; camera = { fov = 40, turn = 20 }
        [collider.wall]
        shape = "box"; size = { x = 9, y = 9 }; position = { x = 5 }; hide = true; softness = 1
        [light.sun]
        direction = { x = -1, y = 1 }
        [light.fire]
        emitter = "glow"
        [emitter.a]
        burst = 2; position = { x = [-9, 9], z = [-5, 5] }; speed = 5; size = 8; spin = 60
        color = "#999"; blend = "alpha"; lit = true
        puff = { points = 16, fray = 0.1, flatness = 0.3 }
        [emitter.glow]
        burst = 4; shape = "sphere"; radius = 7; size = 5; color = "orange"; intensity = 3
    """,
    "keyed": """
        time = { loop = true, duration = 0.5 }; camera.roll = [[0, 0], [0.2, 9], [0.5, 0]]
        emitter.a.burst = 1
        [effect.e]
        preset = "classic"; scale = 0.5; rotation = [[0, 0], [0.5, 360]]
        position = [[0, { x = -6 }], [0.2, { x = 6 }, "smooth"], [0.5, { x = -6 }]]
        adjust.wind = [[0, 0], [0.2, 1], [0.5, 0]]; adjust.strength = [[0, 1], [0.2, 2], [0.5, 1]]
        [effect.e.set]
        emitter.smoke.enabled = false; emitter.fire.enabled = false; emitter.ember.enabled = false
        flow.air = { direction = "left", rise = 30 }; time.steps_per_second = 10
        [effect.e.set.emitter.a]
        rate = [[0, 2], [0.2, 12], [0.5, 2]]; size = [[0, 6], [0.2, [8, 9]], [0.5, 6]]
        color = [[0, "red"], [0.2, "cyan"], [0.5, "red"]]; speed = [[0, 9], [0.2, 40], [0.5, 9]]
        lifetime = 0.3
        [effect.e.set.emitter.b]
        parent = "a"; rate = [[0, 9], [0.2, 20], [0.5, 9]]; lifetime = 0.15; flow = "air"
        shape = "line"; extent = { y = 9 }; sheet = { points = 3, tear = 90 }
    """,
    "fluid": """
        space = "3d"; camera = { fov = 30, turn = 15 }; time.steps_per_second = 10
        light.sun.direction = { x = -1, y = 1 }
        [collider.ball]
        shape = "sphere"; radius = 1; position = { x = 4, y = 2 }
        [fluid]
        size = { x = 21, y = 21, z = 42 }; position = { y = -9 }; cells = 16; steps_per_second = 3
        buoyancy = 9; wind = { x = 2 }; density = 9
        [emitter.a]
        burst = 1; start = 0.6; position = { y = -3 }; size = 9; speed = 4
        fluid = { fuel = 1, dust = 0.4 }
        [emitter.ember]
        burst = 2; start = 0.55; position = { x = [-3, 3], z = [-9, 9] }; size = 3; flow = "fluid"
    """,
    "sprites": f"""
        image = {{ blend_space = "display", background = "{ART}/logo.png" }}
        time = {{ loop = true, duration = 0.5 }}
        [emitter.dot]
        rate = 6; lifetime = 0.5; shape = "image"; image = "{ART}/logo.png"
        extent = {{ x = 30, y = 16 }}; size = 7; alpha = 0.8; blend = "alpha"; color = "teal"
        [emitter.a]
        rate = 6; lifetime = 0.5; speed = 20; spread = 360; size = [5, 11]; rotation = [0, 90]
        sprite = {{ image = "{ART}/runes.png", columns = 2, cell = "life", align = true }}
    """,
}


def device_kernels() -> dict:
    """Every kernel of the engine that a GPU runs, by name."""
    from firesim.backend.precompile import all_kernels
    from firesim.gpu import variants  # noqa: F401 (it declares the device's own)

    on_host = (
        "firesim.output.",
        "firesim.renderer.props.",
        "firesim.renderer.plate.",
        "firesim.renderer.burning.",
        "firesim.renderer.film.motion_blur.",
        "firesim.media.",
    )
    on_host += (
        "firesim.fluid.noise.",
        "firesim.renderer.style.",
        "firesim.fields.",
        "firesim.renderer.film.finish.",
    )
    engine = [name for name in all_kernels() if not name.startswith(on_host)]
    shared = {name: KERNELS[name] for name in engine if name.rpartition(".")[2] not in REPLACED}
    return dict(sorted((shared | DEVICE_KERNELS).items()))


@patch("firesim.renderer.draw.lighting.DENSE", 16)  # so that even these puffs' dots are merged
def outcome(scene: str, pool: Pool, passes: bool = True) -> dict[str, np.ndarray]:
    setup = prepare(scenes.preset(SCENES[scene], image__width=WIDTH, image__height=HEIGHT), pool)
    simulation = setup.simulation(pool)
    for time in TIMES:
        simulation.advance(time)
    simulation.world.manager.verify()
    framing, snapshot = Framing(WIDTH, HEIGHT, contained=passes), simulation.world.snapshot(time)
    view = View(Workspace(setup.effect, pool), snapshot, framing, setup.volumes(time))
    exposure = FrameRenderer(setup, view)
    found = {
        "counts": np.array([*exposure.view.counts().values()]),
        "film": exposure.linear(transparent=True),
        "picture": exposure.picture(),
        **living(simulation, pool, time),
    }
    if passes:
        found |= {
            "alpha": exposure.picture("straight")[..., 3],
            "deep": exposure.picture("premultiplied", bits=16),
            "smoke": exposure.linear(transparent=False, layer=layers.smoke(exposure)),
            "mask": mask(exposure, "a"),
            "motion": motion(exposure, 0.04),
            "marks": np.sort(marks_of(exposure.view, "a").centre),
        }
    return found


def living(simulation: Simulation, pool: Pool, time: float) -> dict[str, np.ndarray]:
    keys, places = [], []
    for source in simulation.effect.sources.values():
        for run in simulation.world.runs(source.group):
            step = moment(source.clock, time).step
            particles, age, end, _ = parents_in(simulation.world.particles(run), step, False)
            alive = pool.fetch(age < end)
            keys.append(pool.fetch(particles.identity.key_low)[alive])
            places.append(pool.fetch(particles.body.position)[:, alive])
    return {"keys": np.concatenate(keys), "places": np.concatenate(places, axis=1)}


def assert_matches(found: dict[str, np.ndarray], expected: dict[str, np.ndarray]) -> None:
    """The tolerances in the manual, and closer ones for what is not a picture."""
    assert found.keys() == expected.keys()
    assert expected["counts"].all() and expected["film"].max() > 0.1, "the scene shows too little"
    within = {"counts": 0, "keys": 0, "picture": 1, "alpha": 1, "deep": 8, "motion": 0.01}
    for name, wanted in expected.items():
        got = found[name]
        assert (type(got), got.dtype, got.shape) == (np.ndarray, wanted.dtype, wanted.shape), name
        if wanted.dtype == np.uint8:
            assert np.mean(got != wanted) < 0.005, name
        slack = 0 if name in within else 1e-4
        np.testing.assert_allclose(got * 1.0, wanted, slack, within.get(name, 1e-4), err_msg=name)


def main(file: str, *names: str) -> None:
    with pipeline.engine("cuda", Pool(1)) as pool:
        launched, launch = set(), pool.rows

        def noting(kernel, count, *rest):
            launched.update([kernel.name] if count else [])
            launch(kernel, count, *rest)

        pool.rows = noting
        outcomes = {name: outcome(name, pool, passes=name in ("forces", "fluid")) for name in names}
    Path(file).write_bytes(pickle.dumps((outcomes, launched)))


if __name__ == "__main__":
    main(*sys.argv[1:])
