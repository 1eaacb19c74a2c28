"""Declares every key of an `[emitter.NAME]` table.

A `Trait` stands for three keys: `name`, `name_end` and `name_over_life`.
"""

from firesim.preset import kinds as k
from firesim.preset.burn import Sites
from firesim.preset.fluid import Feed
from firesim.preset.table import ColorTrait, Key, Maybe, Table, Trait, VectorTrait

FAR = 1e9

ALWAYS = 1e6  # seconds


class Sway(Table):
    """A sideways wind: strength * sin(2 pi (frequency * t + y / wavelength) + phase)."""

    strength = Key(k.Number(-FAR, FAR), 0, "Peak acceleration along x.", "units/s²")
    frequency = Key(k.Number(-1000, 1000), 1, "Swings a second.", "1/s")
    wavelength = Key(
        k.Number(-FAR, FAR), 0, "Height of one wave; 0 sways all heights alike.", "units"
    )
    phase = Key(k.Number(-360, 360), 0, "Where the swing starts.", "degrees")


class FlameSheet(Table):
    """Particles born in order, row after row, that tile into a thin surface of flame or smoke."""

    points = Key(
        k.Whole(1, 100_000), 64, "Particles in one row of one ring, or of the whole shape."
    )
    rings = Key(
        k.Whole(0, 10_000), 0, "Small rings spread over the shape; 0 uses the shape's own line."
    )
    ring_radius = Key(k.Range(0, FAR), 20, "Radius of each small ring.", "units")
    taper = Key(k.Number(0, 1), 0, "How much shorter life is at the shape's edge.")
    close = Key(k.Number(0, 1), 0, "How far each small ring has shrunk by death: 1 is a cone.")
    wobble = Key(k.Number(0, FAR), 0, "How far the line of birth wanders.", "units")
    tongues = Key(k.Number(0, 1), 0, "Noise on lifetime, which cuts the sheet into tongues.")
    fray = Key(k.Number(0, 1), 0, "Finer noise, which tears tongues into points and cuts holes.")
    mottle = Key(k.Number(0, 2), 0, "Noise on brightness.")
    ragged = Key(k.Number(0, 0.5), 0, "Noise on the age at which the sheet appears.", "lives")
    noise_size = Key(k.Number(1e-3, FAR), 40, "Wavelength of the sheet's noises.", "units")
    noise_frequency = Key(k.Number(0, 1000), 3.5, "How often the sheet's noises change.", "1/s")
    tear = Key(
        k.Number(1e-3, FAR), 16, "Gap between neighbours at which the sheet has faded.", "units"
    )
    flicker = Key(k.Number(0, 2), 0, "How much whole tongues flicker; one flow's do so together.")
    flicker_frequency = Key(k.Number(0, 1000), 7, "Typical rate of `flicker`.", "1/s")
    shutter = Key(k.Number(0, 1), 0, "Motion blur: time over which the sheet is smeared.", "s")


class Puff(Table):
    """Draws each particle as a billow of smoke: three levels of spheres, covered in dots."""

    points = Key(k.Whole(16, 1_000_000), 4000, "Dots in one puff.")
    overlap = Key(k.Number(1, 4), 1.6, "A dot's radius, in gaps between dots. Less is sharper.")
    flatness = Key(
        k.Number(0, 0.9),
        0,
        "Flattens dots against the surface, for crisp edges without ribs.",
    )
    density = Key(k.Number(0, 1000), 8, "Optical depth through the puff at `alpha = 1`.")
    fray = Key(k.Number(0, 1), 0.08, "How far swirls tear the billows.", "radii")
    fray_over_life = Maybe(k.LifeCurve(), "Multiplies `fray`.")
    skin = Key(k.Number(0, 10), 0.5, "Cools the outside; from 1 up only the cracks glow.")
    skin_over_life = Maybe(k.LifeCurve(), "Multiplies `skin`.")


class Sprite(Table):
    """An image drawn in place of the dot. `sprite = "FILE"` is short for `{ image = "FILE" }`."""

    image = Key(k.SpriteImage(), k.REQUIRED, "The image or atlas; a PNG may be a data URL.")
    columns = Key(k.Whole(1, 256), 1, "Cells across the atlas.")
    rows = Key(k.Whole(1, 256), 1, "Cells down the atlas.")
    cell = Key(k.Choice("random", "life"), "random", "Pick one cell, or play them all over life.")
    align = Key(k.Flag(), False, "Point the image's top along the velocity.")
    filter = Key(k.Choice("smooth", "nearest"), "smooth", "`nearest` keeps pixel art sharp.")


class Emitter(Table):
    """A source of particles, with their motion and their look."""

    # When
    enabled = Key(k.Flag(), True, "`false` takes the emitter out.")
    visible = Key(k.Flag(), True, "`false` hides it, and leaves its children and the framing.")
    rate = Key(
        k.Keyed(k.Number(0, 1e9), max), 0, "Births a second; for a sheet, rows a second.", "1/s"
    )
    burst = Key(k.WholeRange(0, 50_000_000), 0, "Births, or rows, at `start` or each death or hit.")
    start = Key(
        k.Number(0, ALWAYS), 0, "When it begins; a child counts from its parent's birth.", "s"
    )
    stop = Maybe(k.Number(0, ALWAYS), "When it ends.", "s")
    ignite = Key(k.Number(0, ALWAYS), 0, "Time after `start` to reach full strength.", "s")
    die_down = Key(k.Number(0, ALWAYS), 0, "Time before `stop` over which it dwindles.", "s")
    sweep = Maybe(k.SweepFrom(), "Ignites the shape from one side, by delaying each place's times.")
    sites = Key(k.Inline(Sites), {}, "Under `[burn]`: where and when it works in the region.")
    parent = Key(k.Names(), [], "The emitter, or emitters, whose particles carry this one.")
    on = Key(k.Choice("birth", "death", "hit"), "birth", "The parent's event that triggers it.")
    chance = Key(k.Number(0, 1), 1, "The probability that a parent triggers it.")
    capacity = Maybe(k.Whole(1, 1_000_000), "Most alive at once; `rate` waits for room.")
    generations = Maybe(k.Whole(1, 64), "Limits how many times a cycle of parents repeats.")
    steps_per_second = Maybe(
        k.Number(1, 10_000), "Its own simulation rate, which children share.", "1/s"
    )

    # Birth
    lifetime = Key(k.Lifetime(ALWAYS), 1, 'How long a particle lives, or `"forever"`.', "s")
    position = Key(k.PointRange(FAR), {}, "Place of birth, from the parent.", "units")
    move = Maybe(k.Moves(FAR), "Keyframes `[seconds, offset]` for the emitter to follow.")
    shape = Key(
        k.Choice(
            *("point", "line", "box", "disc", "ring", "sphere", "cone"),
            *("path", "frame", "image", "outline"),
        ),
        "point",
        "The region of birth, around `position`. A `frame` runs round the view, `extent` smaller "
        "than it, with corners of `radius`; its births count for each 1000 units of its length.",
    )
    prop = Maybe(k.Name(), "Born on this prop's surface, in place of a `shape`.")
    radius = Key(k.Number(0, FAR), 0, "Radius of a disc, ring, sphere or cone's base.", "units")
    extent = Key(k.Point(FAR), {}, "Full extent of a line or box; x is an image's width.", "units")
    path = Key(k.Points(FAR), [], "The corners of a path.", "units")
    image = Maybe(k.SpriteImage(), "The picture whose ink or outline emits.")
    direction = Key(k.Direction(), {"y": 1}, "Direction of `speed`, and the axis of round shapes.")
    spread = Key(
        k.Number(0, 360), 0, "Full angle of the fan or cone around `direction`.", "degrees"
    )
    speed = Trait(k.Range(-FAR, FAR), 0, "Speed along `direction`.", "units/s", keyed=True)
    distance = Key(k.Range(-FAR, FAR), 0, "Born this far along its direction.", "units")
    distance_end = Maybe(k.Range(-FAR, FAR), "The `distance` reached at death.", "units")
    outward = Key(k.Range(-FAR, FAR), 0, "Speed away from the shape's centre.", "units/s")
    velocity = Key(k.PointRange(FAR), {}, "Added to the velocity at birth.", "units/s")
    inherit_velocity = Key(
        k.Number(-10, 10), 0, "Share of the parent's velocity, or of `move`'s, to add."
    )
    inherit_color = Key(k.Flag(), False, "Multiply the colour by the one the parent was born with.")

    # Motion
    gravity = Trait(k.Range(-FAR, FAR), 0, "Downward acceleration.", "units/s²")
    buoyancy = Trait(k.Range(-FAR, FAR), 0, "Upward acceleration.", "units/s²")
    wind = VectorTrait(k.PointRange(FAR), {}, "Acceleration in any direction.", "units/s²")
    sway = Key(k.Inline(Sway), {}, "A swinging sideways wind.")
    sway_over_life = Maybe(k.LifeCurve(), "Multiplies the sway's strength.")
    turbulence = VectorTrait(
        k.PointRange(FAR, or_number=True),
        0,
        "Random acceleration, each particle's own.",
        "units/s²",
    )
    turbulence_frequency = Key(
        k.Number(0, 10_000), 10, "How often `turbulence` and `zigzag` change.", "1/s"
    )
    zigzag = Key(k.Number(0, 10), 0, "Sharp random swerves, as a share of the speed.")
    drag = Trait(k.Range(0, 1e4), 0, "Speed through the air falls by exp(-drag t).", "1/s")
    flow = Maybe(k.Name(), "The flow that carries particles. With `drag` they lag behind it.")
    turn = Trait(
        k.Range(-36_000, 36_000), 0, "Turns the direction of travel about `axis`.", "degrees/s"
    )
    center = Maybe(
        k.Point(FAR), "Centre of the radial and orbiting forces; by default `position`.", "units"
    )
    axis = Maybe(k.Direction(), "Axis of the turning forces; by default z in 2D and y in 3D.")
    radial = Trait(k.Range(-FAR, FAR), 0, "Acceleration away from the centre.", "units/s²")
    tangential = Trait(
        k.Range(-FAR, FAR), 0, "Acceleration anticlockwise around the centre.", "units/s²"
    )
    centripetal = Trait(k.Range(-100, 100), 0, "Pull to the centre; 1 holds a circular orbit.")
    vortex = Trait(k.Range(-36_000, 36_000), 0, "Carries particles around the axis.", "degrees/s")
    attraction = Trait(k.Range(-FAR, FAR), 0, "Pull at `reach`; below 0 it repels.", "units/s²")
    reach = Key(
        k.Number(1e-3, FAR),
        100,
        "Distance beyond which `attraction` falls as the inverse square.",
        "units",
    )

    # Contact
    collide = Maybe(k.Choice("bounce", "stick", "die"), "What a hit on a collider does.")
    bounce = Key(k.Range(0, 1), 0.5, "The share of the speed into a surface that comes back.")
    friction = Key(k.Number(0, 10), 0, "Coefficient of friction along a surface.")

    # Look
    size = Trait(
        k.Range(0, FAR),
        10,
        "Diameter of a dot or puff; a sprite's width; a sheet's blur.",
        "units",
        keyed=True,
    )
    color = ColorTrait("white", "A colour, or a list from which each particle picks one.")
    alpha = Trait(k.Range(0, 1), 1, "Opacity at a dot's centre, or of a sheet seen face on.")
    intensity = Trait(k.Range(0, 1e6), 1, "Multiplies the light that it gives off.", keyed=True)
    temperature = Trait(
        k.Range(0, 40_000),
        0,
        "Makes it glow, with a brightness of 0 at 900 K and 1 at 1900 K.",
        "K",
    )
    ramp = Key(
        k.HeatRamp(),
        "blackbody",
        "Colour by temperature: a name, a colour, or colours cool to hot.",
    )
    firelight = Key(k.Number(0, 1e6), 1, "Multiplies the light that its glow casts on props.")
    flicker = Key(k.Number(0, 1), 0, "How much each particle twinkles.")
    flicker_frequency = Key(k.Number(0, 1000), 8, "Rate of `flicker`.", "1/s")
    blend = Key(k.Choice("add", "alpha"), "add", "Add light, or cover what is behind.")
    lit = Key(k.Flag(), False, "Smoke: `color` reflects the lights, and it casts shadows.")
    aspect = Key(k.Range(1e-3, 1000), 1, "A dot's height over its width.")
    rotation = Trait(k.Range(-36_000, 36_000), 0, "Anticlockwise angle.", "degrees")
    spin = Trait(
        k.Range(-36_000, 36_000), 0, "Rate of rotation; a puff rolls outwards.", "degrees/s"
    )
    trail = Key(k.Number(0, 60), 0, "Length of the path left behind.", "s")
    trail_taper = Key(k.Number(0, 1), 1, "How much a trail thins and fades towards its end.")
    sprite = Maybe(k.Inline(Sprite, shorthand="image"), "An image in place of the dot.")
    sheet = Maybe(k.Inline(FlameSheet), "Makes the particles a thin surface.")
    puff = Maybe(k.Inline(Puff), "Makes each particle a billow.")
    fluid = Maybe(k.Inline(Feed), "Feeds the fluid, and is not drawn itself.")

    @property
    def lights_props(self) -> bool:
        return self.firelight > 0 and (self.blend == "add" or self.temperature.start.high > 0)
