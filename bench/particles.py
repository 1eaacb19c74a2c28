"""A million particles on one thread, beside the same mathematics in numpy and the memory's limit.

Three emitters with different components have churned for several lifetimes first.
"""

import itertools
import math

import numpy as np

from bench.measure import race, report, simulation, versus
from firesim.effect.components import Particles
from firesim.sim.move import move_ballistic
from firesim.sim.simulation import Simulation

RATE, TICK, CHURN = 60, np.float32(1 / 60), 4  # steps a second; their length; seconds
FORCES = """
position = { x = [-20, 20], y = [-5, 5] }
velocity = { x = [-15, 15], y = [60, 140] }
buoyancy = 40
sway = { strength = 10, frequency = 0.25, wavelength = 300 }
turbulence = 30
drag = 1.8
"""
SCENE = f"""
space = "3d"
[emitter.plain]
rate = 400_000
lifetime = [0.75, 1.75]
{FORCES}
[emitter.tinted]
rate = 240_000
lifetime = [0.75, 1.75]
inherit_color = true
{FORCES}
[emitter.lasting]
burst = 200_000
lifetime = "forever"
{FORCES}
"""
BIRTHS = 640_000 // RATE  # in a step


def main() -> None:
    running, peer = churned(), Plain(1_000_000)
    for _ in range(CHURN * RATE // 4):
        peer.step()
    count = running.world.manager.count("velocity")
    runners = {
        "ours": lambda: move_all(running),
        "peer": peer.move,
        "limit": lambda: touch(running),
    }
    best = race(runners, 25)
    ours, detail = best["ours"] / count, versus(best["ours"], best["peer"])
    report("Forces and motion", best["peer"] / peer.count / ours, "x numpy", detail, least=5)
    detail = f"{1e-6 / ours:.0f} million particles a second"
    report("  of the memory's limit", 100 * best["limit"] / best["ours"], "%", detail, least=60)

    running, steps = churned(), itertools.count(CHURN * RATE + 1)
    runners = {
        "ours": lambda: [running.advance(next(steps) / RATE) for _ in range(16)],
        "peer": lambda: [peer.step() for _ in range(16)],
    }
    best = race(runners, 5)
    ratio, detail = best["peer"] / best["ours"], versus(best["ours"] / 16, best["peer"] / 16)
    report("A whole step, with births and deaths", ratio, "x numpy", detail, least=10)


def churned() -> Simulation:
    running = simulation(SCENE, 0)
    for step in range(1, CHURN * RATE + 1):
        running.advance(step / RATE)
    return running


def runs(running: Simulation) -> list[tuple[object, Particles]]:
    world, sources = running.world, running.effect.sources.values()
    return [(one, world.particles(run)) for one in sources for run in world.runs(one.group)]


def move_all(running: Simulation) -> None:
    """The latest step again, which costs what it did the first time."""
    for source, particles in runs(running):
        steps = CHURN * RATE, CHURN * RATE
        move_ballistic(source.dynamics, particles, *steps, 0, len(particles.body))


def touch(running: Simulation) -> None:
    """Reads the fields that a step reads and writes those that it writes, with no mathematics."""
    for _, particles in runs(running):
        body, lifetime = particles.body, particles.lifetime
        for field in (*particles.identity.columns, body.lead, lifetime.pace, lifetime.end):
            field.view(np.uint32).max(initial=0)
        for field in (*body.position, *body.previous, *particles.velocity.own):
            field *= np.float32(1)


def mix(bits: np.ndarray) -> np.ndarray:
    bits = (bits ^ (bits >> 16)) * np.uint32(0x21F0AAAD)
    bits = (bits ^ (bits >> 15)) * np.uint32(0x735A2D97)
    return bits ^ (bits >> 15)


class Plain:
    """The same forces as one would write them in numpy: float32, one dense array a field."""

    def __init__(self, count: int) -> None:
        self.random, self.time = np.random.default_rng(0), 0.0
        self.keys, self.place, self.velocity, self.age, self.life = self.born(count)
        self.age = self.life * self.random.random(count, np.float32)
        self.life[: count // 5] = np.inf

    @property
    def count(self) -> int:
        return len(self.age)

    def born(self, count: int) -> list[np.ndarray]:
        draws = self.random.random((7, count), np.float32)
        keys = self.random.integers(1 << 32, size=count, dtype=np.uint32)
        place, velocity = draws[:3] * 40 - 20, draws[3:6] * 80 + 60
        return [keys, place, velocity, np.zeros(count, np.float32), draws[6] + 0.75]

    def gust(self, cell: np.ndarray) -> np.ndarray:
        bits = mix(mix(self.keys + cell * np.uint32(0x9E3779B9)))
        tenths = np.array([bits & 1023, (bits >> 10) & 1023, bits >> 22], np.float32)
        return tenths * np.float32(2 / 1023) - 1

    def move(self) -> None:
        cells = self.age * 10
        cell = cells.astype(np.uint32)
        before = self.gust(cell)
        push = (before + (self.gust(cell + 1) - before) * (cells - np.floor(cells))) * 30
        push[0] += 10 * np.sin(self.place[1] * (math.tau / 300) + math.tau * 0.25 * self.time)
        push[1] += 40
        change = (push - self.velocity * 1.8) * TICK
        self.previous = self.place
        self.place = self.place + (self.velocity + change * 0.495) * TICK
        self.velocity += change * 0.985

    def step(self) -> None:
        self.time += 1 / RATE
        self.age += TICK
        alive, fields = self.age < self.life, (self.keys, self.place, self.velocity, self.age)
        self.keys, self.place, self.velocity, self.age, self.life = (
            np.concatenate([old.compress(alive, axis=-1), new], axis=-1)
            for old, new in zip((*fields, self.life), self.born(BIRTHS), strict=True)
        )
        self.move()
