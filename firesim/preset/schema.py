"""Declares every key of a preset outside its emitters, with its kind, default, unit and help.

Validation, `--set`, the JSON Schema and the reference page all come from these declarations.
Defaults are written as they would be in a file.
"""

import math

from firesim.limits import MAX_SECONDS
from firesim.preset import kinds as k
from firesim.preset.burn import Burn
from firesim.preset.emitter import FAR, Emitter
from firesim.preset.fluid import Fluid
from firesim.preset.kinds.plates import Bearing, Distance, Footage, Spot, TrackSource
from firesim.preset.prop import Prop
from firesim.preset.table import Document, Key, Maybe, Named, Table


class Plate(Table):
    """A photograph or video that the effect is put into. See [Plates](plates.md)."""

    file = Maybe(Footage(), "It gives the size, and any rate, length and sound.")
    place = Key(Spot(), "50%,85%", "Where the effect's origin stands, from the top left.")
    height = Key(
        Distance(), "40%", "The flame's usual height, or the smoke's if there is no flame."
    )
    track = Maybe(TrackSource(), "A CSV of `frame,x,y` to follow, or the picture itself.")
    blur = Key(k.Number(0, 4), 1, "Motion blur along the track. 1 is a shutter of 180 degrees.")
    holdout = Maybe(Footage(), "A matte. White is in front of the effect.")
    light = Key(k.Number(0, 10), 1, "The light and shadow that the effect casts on the plate.")
    opacity = Key(k.Number(0, 10), 1, "How much flame dims what is behind it.")
    haze = Key(k.Number(0, 10), 1, "Heat shimmer.")
    match = Key(
        k.Number(0, 1), 1, "How far exposure, the smoke's light and grain follow the plate."
    )
    ground = Key(k.Flag(), False, "The origin is on the ground, which is then lit and scorched.")
    sun = Maybe(Bearing(), "Where the plate's sun is. By default it is estimated.")
    veil = Key(k.Number(0, 4), 1, "The plate's haze and softness, and a day fire's thin smoke.")
    scorch = Key(k.Number(0, 4), 1, "How far around a fire the ground is dried, charred and ashen.")


class Style(Table):
    """Draws the effect as flat shapes, like a cartoon or pixel art."""

    kind = Key(k.Choice("none", "toon", "pixel"), "none", "`none` is the realistic look.")
    colors = Maybe(
        k.Colors(7),
        "Up to four for fire, from rim to core; then smoke's shade, its light, and the outline.",
    )
    outline = Key(k.Flag(), False, "Draw a dark line around the effect.")
    simplify = Key(k.Number(0.5, 3), 1, "Above 1 there are fewer and rounder shapes.")
    palette = Maybe(
        k.PaletteFile(), "Use only its colours: GIMP's `.gpl`, a list of hex colours, or an image."
    )
    zoom = Key(k.Whole(1, 64), 1, "Integer upscale, which keeps pixels sharp.")

    @property
    def repeats(self) -> int:
        """The `zoom` that takes effect."""
        return 1 if self.kind == "none" else self.zoom


class Image(Table):
    """The picture and how it is developed."""

    width = Key(k.Whole(1, 16_384), 800, "Width of the picture.", "pixels")
    height = Key(k.Whole(1, 16_384), 600, "Height of the picture.", "pixels")
    background = Key(k.Backdrop(), "black", "A colour, a gradient from top to bottom, or an image.")
    setting = Key(k.Flag(), True, "`false` leaves out the props that are scenery, as a sheet does.")
    transparent = Key(k.Flag(), False, "Write alpha in place of the background.")
    exposure = Key(k.Keyed(k.Number(0, 1e6)), 1, "Multiplies the effect's light.")
    opacity = Key(k.Number(0, 10), 0, "How much flame dims the background; 1 keeps it orange.")
    bloom = Key(k.Number(0, 10), 0, "The share of the light that is added again as glow.")
    bloom_radius = Key(k.Number(0.01, 1), 0.12, "Size of the widest glow.", "image heights")
    props = Key(k.Flag(), True, "Draw props, or with `false` use them only as holdouts.")
    fog = Key(
        k.Number(0, FAR), 0, "Props this far behind the target fade into the background.", "units"
    )
    glare = Key(k.Number(0, 10), 0, "The share of the light that is added again as a tight blur.")
    vignette = Key(k.Number(0, 1), 0, "How much darker the corners of an opaque picture are.")
    sharpen = Key(k.Number(0, 2), 0, "Sharpens an opaque picture; a camera does about 0.5.")
    grain = Key(k.Number(0, 10), 0, "Sensor noise in an opaque picture, new in each frame.")
    tone = Key(
        k.Choice("none", "filmic", "camera"),
        "none",
        "`filmic` rolls fire off to yellow, and `camera` from red to white; `none` clips.",
    )
    blend_space = Key(
        k.Choice("linear", "display"), "linear", "`display` blends sRGB values, as old engines do."
    )


class Time(Table):
    """Which moments are shown."""

    warmup = Key(k.Number(0, MAX_SECONDS), 3, "Time simulated before the first frame.", "s")
    at = Key(k.Number(0, MAX_SECONDS), 0, "The still's time after the warm-up.", "s")
    duration = Key(k.Number(0.001, MAX_SECONDS), 2, "Length of an animation.", "s")
    fps = Key(k.Number(0.01, 1000), 25, "Frame rate of an animation.", "1/s")
    loop = Key(k.Flag(), False, "Render a variant that repeats exactly after `duration`.")
    steps_per_second = Key(k.Number(1, 10_000), 60, "Rate of the simulation.", "1/s")

    @property
    def period(self) -> float | None:
        """The seconds after which a loop repeats, or None if this is no loop."""
        return self.duration if self.loop else None


class Camera(Table):
    """Where the effect is seen from."""

    scale = Key(k.Keyed(k.Number(1e-6, 1e6)), 1, "Magnification at the target.", "pixels/unit")
    target = Key(k.Keyed(k.Point(FAR)), {}, "The point at the picture's centre.", "units")
    position = Maybe(k.Keyed(k.Point(FAR)), "The eye; by default on the target's +z side.", "units")
    fov = Key(k.Keyed(k.Number(0, 170)), 0, "Vertical field of view; 0 is orthographic.", "degrees")
    tilt = Key(
        k.Keyed(k.Number(-90, 90)), 0, "Raises the eye about the target, to look down.", "degrees"
    )
    turn = Key(k.Keyed(k.Number(-360, 360)), 0, "Swings the eye about the vertical.", "degrees")
    roll = Key(k.Keyed(k.Number(-36_000, 36_000)), 0, "Turns the camera anticlockwise.", "degrees")
    orbit = Key(k.Number(-3600, 3600), 0, "Circles the eye around the target.", "degrees/s")
    defocus = Key(k.Number(0, 100), 0, "Radius of the blur on what is furthest away.", "pixels")
    focus = Key(k.Number(-FAR, FAR), 0, "How far in front of the target is sharp.", "units")
    shutter = Key(k.Number(0, 1), 0, "Exposure time, which draws moving dots as streaks.", "s")
    fit = Key(k.Flag(), False, "Zoom and shift to hold the whole clip. A title turns it on.")
    margin = Key(k.Number(0, 0.45), 0.08, "Left free on each side by `fit`.", "picture sides")


class Adjust(Table):
    """Broad changes to a whole effect, which work alike on any preset."""

    height = Key(k.Number(0.1, 10), 1, "Above 1 the fire is taller.")
    width = Key(k.Number(0.1, 10), 1, "Above 1 the fire is wider.")
    turbulence = Key(k.Number(0, 10), 1, "Above 1 the fire is wilder.")
    wind = Key(k.Keyed(k.Number(-10, 10)), 0, "A wind to the right; 1 is a stiff breeze.")
    strength = Key(
        k.Keyed(k.Number(0, 10), max), 1, "0 is out and 1 as written; above 1 it swells."
    )
    smoke = Key(k.Number(0, 100), 1, "Above 1 the smoke is thicker; 0 clears it.")
    color = Maybe(k.HeatRamp(), "A `ramp` for everything that has a temperature.")
    text = Maybe(k.Lines(), "Burns in place of each emitter's `image`.")
    font = Maybe(k.FontFile(), "For `text`; by default Roboto Slab Bold.")
    logo = Maybe(k.ImageFile(), "Burns in place of each `image`, above any `text`.")
    sweep = Maybe(k.SweepFrom(), "Ignites each shape from one side.")
    start = Key(
        k.Number(0, MAX_SECONDS), 0, "It ignites this far into the clip, with no warm-up.", "s"
    )
    die_out = Key(k.Number(0, MAX_SECONDS), 0, "It goes out over this much of the clip's end.", "s")


class Eddies(Table):
    """One octave of curl noise in a flow."""

    size = Key(k.Number(1e-3, FAR), 100, "Wavelength.", "units")
    speed = Key(k.Number(0, FAR), 50, "Root mean square speed along each axis.", "units/s")
    carry = Key(k.Number(0, 2), 0.75, "How fast the eddies rise; 1 keeps up with the gas.")
    churn = Key(k.Number(0, 100), 1, "How often the eddies change shape.", "1/s")


class Roll(Table):
    """A rising vortex ring in a flow: the cap of a mushroom cloud."""

    radius = Key(k.Number(1e-3, FAR), 100, "From the axis to the ring's core.", "units")
    speed = Key(k.Number(-FAR, FAR), 100, "Speed of the air up through the middle.", "units/s")
    rise = Key(k.Number(-FAR, FAR), 100, "Speed at which the ring leaves the base.", "units/s")
    growth = Key(k.Number(0, FAR), 0, "Speed at which the ring's radius grows.", "units/s")


class Flow(Table):
    """Moving air, which carries the emitters that name it."""

    position = Key(k.Point(FAR), {}, "The base of the rising column.", "units")
    direction = Key(k.Direction(), "up", "The way that it rises. `wind` does not turn with it.")
    rise = Key(k.Number(0, FAR), 100, "Upward speed at the base.", "units/s")
    lift = Key(k.Number(0, FAR), 0, "Upward acceleration of the gas.", "units/s²")
    top_speed = Key(k.Number(0, FAR), FAR, "The gas rises no faster than this.", "units/s")
    pull = Key(
        k.Number(-20, 20), 0, "Inward draught: 1 keeps the gas's volume; below 0 spreads it."
    )
    puff = Key(k.Number(0, 100), 0, "Strength of the rhythmic squeeze that sheds puffs.", "1/s")
    puff_frequency = Key(k.Number(0, 100), 2, "Rate of the `puff` squeeze.", "1/s")
    swirl = Key(k.Number(-36_000, 36_000), 0, "Spin of the column about its axis.", "degrees/s")
    swirl_radius = Key(k.Number(1e-3, FAR), 100, "Distance at which the spin has halved.", "units")
    height = Key(k.Number(1e-3, FAR), 200, "Height over which wind and eddies build up.", "units")
    wind = Key(k.Keyed(k.Point(FAR)), {}, "The air's drift from `height` up.", "units/s")
    calm = Key(k.Number(0, 1), 0.25, "The eddies' share of their speed at the base.")
    stretch = Key(k.Number(0.05, 20), 1, "Makes eddies taller than they are wide.")
    eddies = Key(k.Several(Eddies, 6), [], "Octaves of curl noise, which rise with the gas.")
    roll = Maybe(k.Inline(Roll), "A rising vortex ring.")

    @property
    def speed_at_height(self) -> float:
        """The upward speed of the gas at `height`, in units a second."""
        return min(math.sqrt(self.rise**2 + 2 * self.lift * self.height), self.top_speed)


class Light(Table):
    """A light on props, and on emitters that are `lit`."""

    color = Key(k.Keyed(k.OneColor()), "white", "Colour of the light.")
    intensity = Key(k.Keyed(k.Number(0, 1e6), max), 1, "Strength of the light.")
    direction = Maybe(k.Direction(), "Towards the light. With none it is ambient, with no shadow.")
    emitter = Maybe(k.Name(), "Takes its place, colour and flicker from this emitter's glow.")
    shadow = Key(k.Number(0, 10), 0.7, "How much of this light the smoke stops.")


class Collider(Table):
    """An invisible solid. Particles with `collide` hit it, and flows part around it."""

    shape = Key(k.Choice("plane", "sphere", "box", "capsule"), "plane", "The solid's shape.")
    position = Key(k.Point(FAR), {}, "Its centre, or a point of a plane.", "units")
    normal = Key(k.Direction(), {"y": 1}, "A plane's open side; the y axis of a box or capsule.")
    radius = Key(k.Number(0, FAR), 50, "Radius of a sphere or capsule.", "units")
    size = Key(
        k.Point(FAR),
        {"x": 100, "y": 100, "z": 100},
        "A box's full extent; the vector between the centres of a capsule's ends.",
        "units",
    )
    hide = Key(k.Flag(), False, "Hides what is behind it.")
    softness = Key(k.Number(0, FAR), 4, "Width of the edge over which it hides.", "units")


class Effect(Table):
    """Another preset, placed in this one. See [Scenes](scenes.md)."""

    preset = Key(k.PresetName(), k.REQUIRED, "What to place. It may place others in turn.")
    enabled = Key(k.Flag(), True, "`false` takes the effect out.")
    position = Key(k.Keyed(k.Point(FAR)), {}, "Where its origin stands.", "units")
    rotation = Key(
        k.Keyed(k.Number(-1e6, 1e6)), 0, "Anticlockwise; its air and gravity turn too.", "degrees"
    )
    scale = Key(k.Keyed(k.Number(0, 1e6), max), 1, "Enlarges it, and leaves its timing alone.")
    start = Key(
        k.Number(-MAX_SECONDS, MAX_SECONDS), 0, "When it begins; below 0 it has a head start.", "s"
    )
    stop = Maybe(k.Number(0, MAX_SECONDS), "When it begins to die down.", "s")
    seed = Maybe(k.Whole(0, 2**63 - 1), "By default, from its name and the outer seed.")
    place = Maybe(Spot(), "Where it stands in the plate, in place of `position`.")
    height = Maybe(Distance(), "Its height there. By default, `plate.height`.")
    adjust = Key(k.Inline(Adjust), {}, "Overrides the placed preset's `[adjust]`.")
    set = Key(k.Settings(), {}, "Changes any of its keys, as `--set` does.")


class Preset(Document):
    """One effect, or a scene of several."""

    format = Key(k.Whole(1, 1), 1, "Version of the preset format.")
    description = Key(k.Text(), "", "One line, shown by `firesim presets`.")
    extends = Maybe(k.Text(), "A bundled preset or a file to start from.")
    seed = Key(k.Whole(0, 2**63 - 1), 42, "Picks one of the effect's variations.")
    space = Key(k.Choice("2d", "3d"), "2d", "`2d` keeps every particle at z = 0.")
    quality = Key(k.Choice("draft", "normal", "high"), "normal", "Fineness of sheets and puffs.")
    image = Key(k.Inline(Image), {}, "The picture.")
    time = Key(k.Inline(Time), {}, "The moments shown.")
    camera = Key(k.Inline(Camera), {}, "The point of view.")
    adjust = Key(k.Inline(Adjust), {}, "Broad changes.")
    plate = Key(k.Inline(Plate), {}, "A photograph or video to put it into.")
    burn = Maybe(k.Inline(Burn), "Sets the plate alight.")
    style = Key(k.Inline(Style), {}, "Toon or pixel art.")
    fluid = Key(k.Inline(Fluid), {}, "Gas that is solved on a grid.")
    flows = Named("flow", Flow, 32)
    lights = Named("light", Light, 8)
    colliders = Named("collider", Collider, 64)
    props = Named("prop", Prop, 64)
    emitters = Named("emitter", Emitter, 256)
    effects = Named("effect", Effect, 1024)
