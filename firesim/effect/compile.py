"""A scene in, an effect out: each emitter as records, in families that step together."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from firesim.effect.birth import Birth, birth
from firesim.effect.clock import Clock, clock, history
from firesim.effect.colliders import solids
from firesim.effect.flow import Air, air
from firesim.effect.forces import Dynamics, Forces, forces
from firesim.effect.images import atlas
from firesim.effect.look import Look, look
from firesim.effect.shapes import SpawnPoints, spawn_points
from firesim.effect.system import Baking, Kind, Systems
from firesim.errors import InputError
from firesim.maths.random import Stream
from firesim.maths.solids import Solids
from firesim.preset import Preset, lineage
from firesim.preset.emitter import Emitter
from firesim.preset.resolve import Scene
from firesim.preset.resolve.looping import interleaves, last_from_root


class Source(NamedTuple):
    """One emitter, ready to run."""

    name: str
    group: int  # its place in the file, and its group in the component manager
    emitter: Emitter
    children: list[str]
    reach: float  # steps from a birth until that particle and all its line are gone
    last_from_root: float  # steps from a root's birth until it spawns no more of these
    components: tuple[str, ...]  # and tags, which between them choose its systems
    kinds: dict[str, Kind]
    clock: Clock
    birth: Birth
    points: SpawnPoints
    per_birth: int  # particles
    dynamics: Dynamics
    look: Look


class Family(NamedTuple):
    """Emitters that are related. They share a clock and a root particle."""

    clock: Clock
    members: list[Source]
    founders: list[Source]  # those that the root carries
    stepwise: bool  # whether births must be taken a step at a time, to come in their order


class Effect(NamedTuple):
    preset: Preset  # adjusted, and periodic if it is a loop
    sources: dict[str, Source]
    families: list[Family]
    systems: Systems
    solids: Solids
    atlases: list[np.ndarray]


def compiled(scene: Scene, systems: Systems) -> Effect:
    preset = scene.preset
    compiler = _Compiler(preset, systems)
    started, families = lineage.started_by_root(preset), []
    for names in _related(preset):
        rates = [preset.emitters[name].steps_per_second for name in names if name in started]
        shared = clock(max(rate or preset.time.steps_per_second for rate in rates), compiler.period)
        members = [compiler.source(name, shared) for name in names]
        founders = [one for one in members if one.name in started]
        stepwise = any(one.children or interleaves(one.emitter, compiler.period) for one in members)
        families.append(Family(shared, members, founders, stepwise))
    found = {source.name: source for family in families for source in family.members}
    sources = {name: found[name] for name in preset.emitters}
    return Effect(preset, sources, families, systems, compiler.solids, compiler.atlases)


def _related(preset: Preset) -> Iterator[list[str]]:
    children = lineage.children(preset)
    kin = {name: [*children[name], *emitter.parent] for name, emitter in preset.emitters.items()}
    placed: set[str] = set()
    for name in kin:
        if name not in placed:
            family = lineage.descendants(kin, [name]) | {name}
            placed |= family
            yield [member for member in kin if member in family]


class _Compiler:
    def __init__(self, preset: Preset, systems: Systems) -> None:
        self.preset, self.systems, self.solids = preset, systems, solids(preset)
        self.period = preset.time.duration if preset.time.loop else None
        self.children, self.reach = lineage.children(preset), lineage.reach(preset)
        self.airs = {
            name: air(flow, Stream(preset.seed, f"flow.{name}"), self.period)
            for name, flow in preset.flows.items()
        }
        self.atlases: list[np.ndarray] = []

    def source(self, name: str, clock: Clock) -> Source:
        preset, emitter = self.preset, self.preset.emitters[name]
        flat, display = preset.space == "2d", preset.image.blend_space == "display"
        dynamics = Dynamics(
            forces(emitter, flat, self.period),
            self.airs[emitter.flow] if emitter.flow else Air(),
            self.solids,
            clock,
            history(emitter.trail, clock),
        )
        cells = None
        if emitter.sprite:
            with self.blaming(name, "sprite"):
                self.atlases.append(cells := atlas(emitter.sprite, display))
        baking = Baking(name, emitter, preset, self.period, dynamics, cells)
        with self.blaming(name, "image"):
            points = spawn_points(emitter, preset, baking.stream("seats"))
        kinds = {tag: kind for tag, bake in self.systems.kinds.items() if (kind := bake(baking))}
        added = (component for kind in kinds.values() for component in kind.components)
        return Source(
            name=name,
            group=list(preset.emitters).index(name),
            emitter=emitter,
            children=self.children[name],
            reach=self.reach[name] * clock.rate,
            last_from_root=last_from_root(emitter, self.period) * clock.rate,
            components=(*self.components(name, dynamics.forces), *kinds, *added),
            kinds=kinds,
            clock=clock,
            birth=birth(emitter, preset, points),
            points=points,
            per_birth=len(points) if any(kind.in_rows for kind in kinds.values()) else 1,
            dynamics=dynamics,
            look=look(emitter, display, len(self.atlases) - 1 if emitter.sprite else -1),
        )

    def components(self, name: str, forces: Forces) -> list[str]:
        emitter, children = self.preset.emitters[name], self.children[name]
        heirs = [emitter, *(self.preset.emitters[child] for child in children)]
        cut_short = emitter.collide == "die" or emitter.ignite or emitter.die_down or emitter.sweep
        has = {
            "identity": True,
            "body": True,
            "lifetime": emitter.lifetime.high < math.inf or cut_short,
            "velocity": True,
            "emitter": children,
            "tint": any(heir.inherit_color and heir.parent for heir in heirs),
            "anchor": forces.steered and (emitter.parent or emitter.move),
            "collision": emitter.collide,
            "steered": forces.steered,
            "carried": emitter.flow,
        }
        return [component for component, wanted in has.items() if wanted]

    @contextmanager
    def blaming(self, name: str, key: str) -> Iterator[None]:
        """Some faults of an image show only when all of it is decoded."""
        try:
            yield
        except InputError as error:
            path = "emitter", name, key
            raise self.preset.complain(path, f"{'.'.join(path)}: {error}") from None
