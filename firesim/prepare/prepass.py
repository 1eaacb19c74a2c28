"""Runs a thinned copy of the effect, and takes samples of it for the stages that need them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from firesim.backend.threads import Pool
from firesim.effect.compile import Effect, compiled
from firesim.effect.solids import placed_props
from firesim.first_run import expected_kernels
from firesim.preset import Preset, lineage
from firesim.preset.schema import Light, Plate
from firesim.renderer.draw.camera import Framing
from firesim.renderer.draw.compose import LightSamples
from firesim.renderer.frame import FrameRenderer, Setup
from firesim.renderer.view import View, Workspace
from firesim.scene import Part, Scene, resolve
from firesim.systems import SYSTEMS

if TYPE_CHECKING:
    from firesim.fluid.history import Fluid
    from firesim.renderer.props.moments import Glows, Props
    from firesim.renderer.style.shapes import Sample
    from firesim.renderer.style.stylist import Stylist

STYLE_MOMENTS = 8
LONGEST_WAIT = 10.0  # seconds for a steady effect to fill out
ANY_FRAMING = Framing(1, 1)  # for samples that do not depend on the picture


class Prepass:
    """The copy is compiled once, and only if something asks for a sample."""

    def __init__(self, preset: Preset, pool: Pool) -> None:
        self.preset, self.pool = preset, pool

    def pictures(
        self, times: Iterable[float], framing: Framing, *, props: bool = True
    ) -> Iterator[np.ndarray]:
        """Renders small unlit pictures of what covers and what glows, with straight alpha."""
        own_props = self._own_props if props else None
        setup = Setup(self._effect, own_props, self._own_style, fluids=self.fluids)
        for view in self._views(self._effect, times, framing):
            yield FrameRenderer(setup, view).picture("straight")

    def props(self, scene: Scene) -> "Props | None":
        """A scene's props, with lamps where its flames usually are."""
        if not (placed := placed_props(scene)):
            return None
        from firesim.renderer.props.moments import Props

        return Props(scene, placed, self.pool, self._glows)

    def style(self, scene: Scene, *, is_rough: bool = False) -> "Stylist | None":
        """A scene's style, with the levels that suit each of its groups."""
        if scene.preset.style.kind == "none":
            return None
        from firesim.renderer.style.stylist import Stylist

        return Stylist(scene, self._style_samples, is_rough)

    @cached_property
    def fluids(self) -> "tuple[Fluid, ...]":
        """They are not thinned, since the prepasses and the frames share one solve of each."""
        scene = resolve(self.preset)
        if not scene.fluids:
            return ()
        from firesim.systems.feeders import fluids_of

        return fluids_of(compiled(scene, SYSTEMS), self.pool)

    @cached_property
    def _effect(self) -> Effect:
        image = self.preset.image.replace(bloom=0.0, glare=0.0, transparent=True)
        thinned = self.preset.replace(
            quality="prepass", image=image, lights={"": Light(intensity=0.0)}, plate=Plate()
        )
        effect = compiled(resolve(thinned), SYSTEMS)
        self.pool.expect(expected_kernels(effect))
        return effect

    @cached_property
    def _workspace(self) -> Workspace:
        return Workspace(self._effect, self.pool)

    @cached_property
    def _own_props(self) -> "Props | None":
        return self.props(self._effect.scene)

    @cached_property
    def _own_style(self) -> "Stylist | None":
        return self.style(self._effect.scene, is_rough=True)

    @cached_property
    def _glows(self) -> "list[Glows]":
        from firesim.renderer.props.moments import glows_of
        from firesim.scene.firelight import lamp_times

        scene = resolve(self.preset)
        if not (times := lamp_times(scene)):
            return []
        moments = (glows_of(scene, view.splats()) for view in self._views(self._effect, times))
        return [
            {name: LightSamples(glow.columns.copy()) for name, glow in glows.items()}
            for glows in moments
        ]

    @cached_property
    def _style_samples(self) -> "list[list[Sample]]":
        """Each group's emitters are simulated once, so the cost is linear in the groups."""
        from firesim.renderer.style.shapes import sampled

        groups, effect = self._effect.scene.style_groups, self._effect
        samples: list[list[Sample]] = [[] for _ in groups]
        by_times = defaultdict(list)
        for group, own in zip(groups, samples, strict=True):
            by_times[_style_times(group.part)].append((group, own))
        for times, alike in by_times.items():
            names = {name for one, _ in alike for name in (*one.flames, *one.puffs, *one.sparks)}
            for view in self._views(effect.only(names), times):
                for group, own in alike:
                    own.append(sampled(group, view))
        return samples

    def _views(
        self, effect: Effect, times: Iterable[float], framing: Framing = ANY_FRAMING
    ) -> Iterator[View]:
        setup = Setup(effect, fluids=self.fluids)
        simulation = setup.simulation(self.pool)
        for time in times:
            simulation.advance(time)
            yield View(
                self._workspace, simulation.world.snapshot(time), framing, setup.volumes(time)
            )


def _style_times(part: Part) -> tuple[float, ...]:
    """Picks moments over a loop's period, a one-shot's life, or a steady effect once caught."""
    preset = part.preset
    shares = [(index + 0.5) / STYLE_MOMENTS for index in range(STYLE_MOMENTS)]
    if preset.time.loop:
        start, span = 0.0, preset.time.duration
    elif (span := lineage.last_death(preset)) < math.inf:
        first = min((one.start for one in preset.emitters.values() if not one.parent), default=0)
        start, span, shares = first, span - first, [share**2 for share in shares]
    else:
        span = min(max(lineage.reach(preset).values()), LONGEST_WAIT)
        start = span + max(one.start + one.ignite for one in preset.emitters.values())
    return tuple(part.start + start + span * share for share in shares)
