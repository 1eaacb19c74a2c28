"""A scene in, an effect out: each emitter as records, in families that step together."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from firesim.effect.air import Air, air
from firesim.effect.billow import billow
from firesim.effect.birth import Birth, Weave, birth, weave
from firesim.effect.clock import Clock, clock
from firesim.effect.colliders import solids
from firesim.effect.images import atlas
from firesim.effect.look import Look, look
from firesim.effect.motion import Motion, motion
from firesim.effect.seats import seats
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
    last_from_root: float  # steps from a root's birth until it bears no more of these
    components: tuple[str, ...]
    clock: Clock
    birth: Birth
    weave: Weave | None
    seats: np.ndarray
    motion: Motion
    air: Air
    look: Look
    billow: np.ndarray | None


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
    solids: Solids
    atlases: list[np.ndarray]


def compiled(scene: Scene) -> Effect:
    preset = scene.preset
    compiler = _Compiler(preset)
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
    return Effect(preset, sources, families, solids(preset), compiler.atlases)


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
    def __init__(self, preset: Preset) -> None:
        self.preset, self.flat = preset, preset.space == "2d"
        self.period = preset.time.duration if preset.time.loop else None
        self.children, self.reach = lineage.children(preset), lineage.reach(preset)
        self.airs = {
            name: air(flow, self.stream("flow", name), self.period)
            for name, flow in preset.flows.items()
        }
        self.atlases: list[np.ndarray] = []

    def stream(self, purpose: str, name: str) -> Stream:
        return Stream(self.preset.seed, f"{purpose}.{name}")

    def source(self, name: str, clock: Clock) -> Source:
        preset, emitter = self.preset, self.preset.emitters[name]
        forces = motion(emitter, self.flat, clock, self.period)
        texture, cell_aspect = -1, 1.0
        if emitter.sprite:
            with self.blaming(name, "sprite"):
                cells = atlas(emitter.sprite, preset.image.blend_space == "display")
            texture, cell_aspect = len(self.atlases), cells.shape[1] / cells.shape[2]
            self.atlases.append(cells)
        with self.blaming(name, "image"):
            places = seats(emitter, self.flat, self.stream("seats", name))
        sheet, puff = emitter.sheet, emitter.puff
        woven = weave(emitter, sheet, self.stream("weave", name), self.period) if sheet else None
        return Source(
            name=name,
            group=list(preset.emitters).index(name),
            emitter=emitter,
            children=self.children[name],
            reach=self.reach[name] * clock.rate,
            last_from_root=last_from_root(emitter, self.period) * clock.rate,
            components=self.components(name, forces),
            clock=clock,
            birth=birth(emitter, preset, forces.trail.samples),
            weave=woven,
            seats=places,
            motion=forces,
            air=self.airs[emitter.flow] if emitter.flow else Air(),
            look=look(emitter, preset, forces, texture, cell_aspect, self.stream("look", name)),
            billow=billow(puff.points, self.stream("billow", name)) if puff else None,
        )

    def components(self, name: str, forces: Motion) -> tuple[str, ...]:
        emitter, children = self.preset.emitters[name], self.children[name]
        heirs = [emitter, *(self.preset.emitters[child] for child in children)]
        has = {
            "identity": True,
            "body": True,
            "lifetime": forces.mortal,
            "velocity": True,
            "emitter": children,
            "tint": any(heir.inherit_color and heir.parent for heir in heirs),
            "anchor": (forces.central or forces.vortex.active) and (emitter.parent or emitter.move),
            "contact": emitter.collide,
            "sheet": emitter.sheet,
            "trail": emitter.trail,
        }
        return tuple(component for component, wanted in has.items() if wanted)

    @contextmanager
    def blaming(self, name: str, key: str) -> Iterator[None]:
        """Some faults of an image show only when all of it is decoded."""
        try:
            yield
        except InputError as error:
            path = "emitter", name, key
            raise self.preset.complain(path, f"{'.'.join(path)}: {error}") from None
