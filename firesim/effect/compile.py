"""Compiles a scene into an effect: records for each emitter, in families that step together.

It also defines how kinds of particle and their systems are declared. `firesim.systems` lists them.
"""

import math
from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from firesim.backend.kernel import Kernel
from firesim.ecs import Rule
from firesim.effect.birth import Birth, SiteList, birth
from firesim.effect.clock import Clock, clock, history
from firesim.effect.flow import Air, air
from firesim.effect.forces import Dynamics, Forces, forces
from firesim.effect.keyed import Keyed, keyed
from firesim.effect.look import Look, atlas, look
from firesim.effect.placing import hiding, joined, placing
from firesim.effect.shapes import SpawnPoints, spawn_points
from firesim.effect.solids import solids
from firesim.maths.random import Stream
from firesim.maths.solids import Solids
from firesim.preset import lineage
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset
from firesim.scene import Part, Scene
from firesim.scene.parts import Placement
from firesim.scene.timing import interleaves, last_from_root

NO_SOLIDS = Solids(each=[])


class Baking(NamedTuple):
    """What a kind's record is made from."""

    name: str
    emitter: Emitter
    preset: Preset
    period: float | None  # of the loop
    dynamics: Dynamics
    atlas: np.ndarray | None

    def stream(self, purpose: str) -> Stream:
        """Starts a random stream. The purpose seeds it, so to rename one changes every picture."""
        return Stream(self.preset.seed, f"{purpose}.{self.name}")


class Kind(NamedTuple):
    """What being a dot, a trail, a sheet or a puff adds to one emitter's particles."""

    record: Any  # the first argument of the kind's kernels
    components: tuple[str, ...] = ()
    splats: int = 1  # of one particle, next to each other in the draw list
    layers: int = 1  # times that all the emitter's particles are drawn, one time after another
    cost: int = 1  # of one particle, against the limit on their number
    in_rows: bool = False  # whether a birth fills every spawn point


class System(NamedTuple):
    """A kernel, which runs on every run of particles that meets the rule."""

    tag: str  # the manager gives it to them
    rule: Rule
    kernel: Kernel[...]
    grain: int  # the fewest rows that are worth handing to a thread
    kind: str = ""  # whose record it takes

    def records(self, kinds: Mapping[str, Kind]) -> tuple[Any, ...]:
        return (kinds[self.kind].record,) if self.kind else ()


class Systems(NamedTuple):
    kinds: Mapping[str, Callable[[Baking], Kind | None]]  # None for an emitter of another kind
    spawn: tuple[System, ...]
    move: tuple[System, ...]
    draw: tuple[System, ...]


class Source(NamedTuple):
    """One emitter, ready to run."""

    name: str  # in the scene
    own_name: str  # in its own effect; this one seeds it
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
    keyed: Keyed
    sites: SiteList | None  # of an emitter that burns a picture


class Family(NamedTuple):
    """Emitters that are related as parents and children. They share a clock and a root particle."""

    clock: Clock
    seed: int
    members: list[Source]
    root_emitters: list[Source]  # those that the root carries
    stepwise: bool  # whether births must be taken a step at a time, to come in their order


class Effect(NamedTuple):
    scene: Scene
    preset: Preset  # the scene's
    sources: dict[str, Source]
    families: list[Family]
    systems: Systems
    atlases: list[np.ndarray]
    hiders: list[tuple[Solids, Placement]]  # the colliders that hide, in each effect's own space

    def hiding_solids(self, seconds: float) -> Solids:
        placed = ((solids, placement.at(seconds)) for solids, placement in self.hiders)
        return joined(NO_SOLIDS, placed)

    def only(self, emitters: Container[str]) -> "Effect":
        """Leaves out the families that have none of these emitters."""
        kept = [kin for kin in self.families if any(one.name in emitters for one in kin.members)]
        return self._replace(families=kept)


def compiled(scene: Scene, systems: Systems, sites: Mapping[str, SiteList] = {}) -> Effect:
    """Each part is compiled as it would be alone, but for its names and the solids around it.

    `sites` has those of each emitter without a parent, if the outermost part burns a picture.
    """
    effect = Effect(scene, scene.preset, {}, [], systems, [], [])
    own = {part.prefix: solids(part.preset) for part in scene.parts}
    for part in scene.parts:
        inside = ((outer, part.placement.within(outer.placement)) for outer in part.around())
        around = [
            (own[outer.prefix], way.at(0).inverse()) for outer, way in inside if not way.moves
        ]
        met = joined(own[part.prefix], around)
        _Compiler(effect, part, met, {} if part.outer else sites).add_families()
        if (hiders := hiding(own[part.prefix])).count:
            effect.hiders.append((hiders, part.placement))
    return effect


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
    """Adds one part to an effect."""

    def __init__(
        self, effect: Effect, part: Part, solids: Solids, sites: Mapping[str, SiteList]
    ) -> None:
        self.effect, self.part, self.solids, self.sites = effect, part, solids, sites
        self.is_posed = part.placement.moves or bool(sites)  # each particle as at its birth
        self.preset = preset = part.preset
        self.period = preset.time.period
        self.children, self.reach = lineage.children(preset), lineage.reach(preset)
        self.airs = {
            name: air(flow, Stream(preset.seed, f"flow.{name}"), self.period)
            for name, flow in preset.flows.items()
        }
        first = len(effect.sources)
        self.groups = {name: first + index for index, name in enumerate(preset.emitters)}

    def add_families(self) -> None:
        preset, started, found = self.preset, lineage.started_by_root(self.preset), []
        for names in _related(preset):
            rates = [preset.emitters[name].steps_per_second for name in names if name in started]
            rate = max(rate or preset.time.steps_per_second for rate in rates)
            shared = clock(rate, self.period, self.part.start)
            found += (members := [self.source(name, shared) for name in names])
            root_emitters = [one for one in members if one.own_name in started]
            stepwise = any(one.children or interleaves(one.emitter, self.period) for one in members)
            self.effect.families.append(
                Family(shared, preset.seed, members, root_emitters, stepwise)
            )
        self.effect.sources.update(
            (one.name, one) for one in sorted(found, key=lambda one: one.group)
        )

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
        timed, atlases, cells = keyed(emitter, self.part), self.effect.atlases, None
        dynamics = timed.winds.steady(dynamics)
        if emitter.sprite:
            with self.effect.preset.blaming("emitter", self.part.prefix + name, "sprite"):
                atlases.append(cells := atlas(emitter.sprite, display))
        baking = Baking(name, emitter, preset, self.period, dynamics, cells)
        with self.effect.preset.blaming("emitter", self.part.prefix + name, "image"):
            points = spawn_points(emitter, preset, baking.stream("seats"))
        kinds = {
            tag: kind for tag, bake in self.effect.systems.kinds.items() if (kind := bake(baking))
        }
        added = (component for kind in kinds.values() for component in kind.components)
        texture = len(atlases) - 1 if emitter.sprite else -1
        return Source(
            name=self.part.prefix + name,
            own_name=name,
            group=self.groups[name],
            emitter=emitter,
            children=[self.part.prefix + child for child in self.children[name]],
            reach=self.reach[name] * clock.rate,
            last_from_root=last_from_root(emitter, self.period) * clock.rate,
            components=(*self.components(name, dynamics.forces), *kinds, *added),
            kinds=kinds,
            clock=clock,
            birth=birth(emitter, preset, points),
            points=points,
            per_birth=len(points) if any(kind.in_rows for kind in kinds.values()) else 1,
            dynamics=dynamics,
            look=look(emitter, display, texture, placing(self.part.placement, self.is_posed)),
            keyed=timed,
            sites=self.sites.get(name),
        )

    def components(self, name: str, forces: Forces) -> list[str]:
        emitter, children = self.preset.emitters[name], self.children[name]
        heirs = [emitter, *(self.preset.emitters[child] for child in children)]
        cut_short = emitter.collide == "die" or emitter.ignite or emitter.die_down or emitter.sweep
        tracks = emitter.keyframes.keys()
        has = {
            "identity": True,
            "body": True,
            "lifetime": emitter.lifetime.high < math.inf or cut_short or self.part.strength != 1,
            "velocity": True,
            "emitter": children,
            "tint": "color" in tracks or any(heir.inherit_color and heir.parent for heir in heirs),
            "birth_pose": self.is_posed,
            "initial": tracks & {"size", "intensity"} or (emitter.sheet and "rate" in tracks),
            "anchor": forces.steered and (emitter.parent or emitter.move),
            "collision": emitter.collide,
            "steered": forces.steered,
            "carried": emitter.flow,
        }
        return [component for component, wanted in has.items() if wanted]
