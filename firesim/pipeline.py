"""The one way through: preset, effect, world, splats, film. Every command and the API use it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from firesim.backend.threads import Pool
from firesim.draw.camera import Framing
from firesim.effect.compile import compiled
from firesim.film.darkroom import Darkroom
from firesim.film.exposure import Exposure
from firesim.preset import Preset
from firesim.preset.resolve import resolve
from firesim.sim.simulation import Simulation

__all__ = ["Exposure", "Framing", "Shot", "engine", "exposures", "fit"]


class Shot(NamedTuple):
    time: float  # seconds from the simulation's start
    framing: Framing


def engine(device: str, threads: Pool) -> AbstractContextManager[Pool]:
    """The pool to render with. A GPU that is missing, or that fails within, is a `RenderError`."""
    if device == "cpu":
        return nullcontext(threads)
    from firesim.gpu.variants import opened

    return opened()


def exposures(preset: Preset, shots: Iterable[Shot], pool: Pool) -> Iterator[Exposure]:
    """One for each shot, which must come in order of time. Each holds until the next is taken."""
    effect = compiled(resolve(preset))
    simulation, darkroom = Simulation(effect, pool), Darkroom(effect, pool)
    for time, framing in shots:
        simulation.advance(time)
        yield Exposure(darkroom, simulation.world, time, framing)


def fit(
    preset: Preset, times: Sequence[float], width: int, height: int, pool: Pool, margin: int
) -> Framing:
    """The framing that holds nearly all the visible light and smoke of these moments."""
    from firesim.film.fitting import fitted, samples

    draft = preset.replace(quality="draft", image=preset.image.replace(bloom=0.0))

    def survey(framing: Framing) -> Iterator[Exposure]:
        return exposures(draft, (Shot(time, framing) for time in samples(times)), pool)

    return fitted(survey, preset.image, width, height, margin)
