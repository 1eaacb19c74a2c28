"""The one way through: preset, effect, world, splats, film. Every command and the API use it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from firesim.backend.threads import Pool
from firesim.draw.camera import Framing
from firesim.effect.adjust import adjusted
from firesim.effect.clock import clock
from firesim.effect.compile import compiled
from firesim.effect.looping import looped
from firesim.film.darkroom import Darkroom
from firesim.film.exposure import Exposure
from firesim.preset import Preset
from firesim.preset.lineage import last_death
from firesim.sim.simulation import Simulation

__all__ = ["Exposure", "Framing", "Shot", "aligned_warmup", "engine", "exposures", "fit", "notes"]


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
    effect = compiled(preset)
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


def aligned_warmup(preset: Preset) -> float:
    """The warm-up in seconds, rounded to the nearest step."""
    time = preset.time
    rate = clock(time.steps_per_second, time.duration if time.loop else None).rate
    return round(time.warmup * rate) / rate


def notes(preset: Preset) -> list[str]:
    """What had to bend to read a particle file, or to make a loop; and why nothing shows."""
    read = [note for source in preset.origin.sources for note in source.notes]
    preset = adjusted(preset)
    return read + looped(preset)[1] + _emptiness(preset)


def _emptiness(preset: Preset) -> list[str]:
    emitters, time = preset.emitters.values(), preset.time
    if not any(emitter.rate or emitter.burst.high for emitter in emitters):
        return ["no particle is ever born. Give an emitter a rate or a burst."]
    if not time.loop and 0 < (end := last_death(preset)) <= time.warmup:
        return [
            f"the last particle dies by {end:g} s, within the warm-up of {time.warmup:g} s. "
            f"Set time.warmup = 0, and time.at = {end / 2:g} or so for the still."
        ]
    return []
