"""Declares the keys of `[fluid]`, and of an emitter that feeds it."""

from firesim.preset import kinds as k
from firesim.preset.table import Key, Maybe, Table

FAR = 1e9


class Feed(Table):
    """What each particle puts into the fluid, within its `size` and times its `alpha`."""

    fuel = Key(k.Range(0, 10), 0, "Burns: it swells, heats, and glows by the `intensity`.")
    soot = Key(k.Range(0, 10), 0, "Dark smoke.")
    dust = Key(k.Range(0, 10), 0, "Pale smoke, dust or steam.")
    heat = Key(k.Range(-10, 10), 0, "Lifts the gas without a flame; below 0 it sinks.")


class Fluid(Table):
    """Gas that is solved on a grid. Emitters with `fluid` feed it."""

    size = Maybe(k.Point(FAR), "The box; by default fitted to the effect.", "units")
    position = Maybe(k.Point(FAR), "The middle of the box's floor.", "units")
    floor = Key(k.Flag(), True, "Off for smoke in mid-air, which thins out above the box's floor.")
    cells = Key(k.Whole(16, 1024), 96, "Along the box's longest side; `quality` scales it.")
    steps_per_second = Maybe(k.Number(1, 10_000), "By default, as the lift and wind need.", "1/s")
    buoyancy = Key(k.Number(0, FAR), 500, "Upward acceleration at a heat of 1.", "units/s²")
    wind = Key(k.Keyed(k.Point(FAR)), {}, "The air's drift, well above the floor.", "units/s")
    turbulence = Key(k.Number(0, 10), 1, "Above 1 the gas is wilder.")
    expansion = Key(k.Number(0, 5), 1.5, "How much burning fuel swells; an explosion has 2 or 3.")
    burn = Key(k.Number(0.01, 1000), 0.3, "Time in which most of the fuel burns.", "s")
    glow = Key(k.Number(0.01, 1000), 1.2, "Time in which most of the glow is lost.", "s")
    fade = Key(k.Number(0.01, 1000), 5, "Time in which most of the smoke and heat are lost.", "s")
    density = Key(k.Number(0, 100), 1, "Above 1 the smoke is thicker.")
    soot_color = Key(k.OneColor(), "#565658", "What soot reflects.")
    dust_color = Key(k.OneColor(), "#c8c4c0", "What dust reflects.")
    intensity = Key(k.Number(0, 1e6), 1, "Multiplies the fire's light.")
    ramp = Key(k.HeatRamp(), "blackbody", "The fire's colour by temperature, as an emitter's.")
