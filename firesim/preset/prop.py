"""Declares every key of a `[prop.NAME]` table, and each shape's defaults."""

import math
from typing import NamedTuple

from firesim.preset import kinds as k
from firesim.preset.emitter import FAR
from firesim.preset.table import Key, Maybe, Table
from firesim.preset.values import Span, Vector

MATERIALS = ("plain", "wood", "stone", "brick", "earth", "metal", "wax", "cloth", "coal")


class Shape(NamedTuple):
    """The keys that a shape reads beyond those of every prop, and its own defaults."""

    keys: str
    radius: float = 50
    usual: int = 0  # `count`
    most: int = 0  # the limit on `count`
    pieces: Span = Span(0, 0)  # in radii
    vertices: int = 30_000  # about how many one piece takes
    crowding: float = 0  # the power of `count` by which more pieces than usual are thinner


SCATTERED = "radius size count pieces"
SHAPES = {
    "plane": Shape("material pattern_size"),
    "sphere": Shape("radius material pattern_size"),
    "box": Shape("size material pattern_size"),
    "capsule": Shape("radius size material pattern_size"),
    "cylinder": Shape("radius size profile material pattern_size"),
    "mesh": Shape("file up size material pattern_size", radius=100),
    "logs": Shape(SCATTERED, 210, 12, 48, Span(0.067, 0.305), vertices=25_000, crowding=0.6),
    "coals": Shape(
        SCATTERED, radius=190, usual=2200, most=20_000, pieces=Span(0.026, 0.25), vertices=60
    ),
    "stones": Shape(SCATTERED, 290, 15, 500, Span(0.29, 0.57), vertices=8_000, crowding=0.6),
    "litter": Shape(
        SCATTERED, radius=2400, usual=12_000, most=60_000, pieces=Span(0.005, 0.016), vertices=15
    ),
    "trees": Shape(
        SCATTERED, radius=1700, usual=150, most=600, pieces=Span(0.02, 0.11), vertices=1_400
    ),
}


class Prop(Table):
    """A solid that is seen. It hides, takes light and casts shadows, and most shapes collide."""

    enabled = Key(k.Flag(), True, "`false` takes the prop out.")
    shape = Key(
        k.Choice(*SHAPES), "plane", "A solid, a mesh, or many pieces that the seed lays out."
    )
    position = Key(
        k.Point(FAR), {}, "A solid's centre; the ground under a mesh, or under pieces.", "units"
    )
    normal = Key(k.Direction(), {"y": 1}, "A plane's open side; the y axis of any other shape.")
    turn = Key(k.Number(-360, 360), 0, "Turns it about `normal`.", "degrees")
    radius = Maybe(
        k.Number(1e-3, FAR),
        "Of a round solid, a pile, a bed or a ring; of the clearing, for trees.",
        "units",
    )
    size = Maybe(
        k.Point(FAR),
        "The full extent of a box, a mesh or pieces; from end to end of a capsule or cylinder.",
        "units",
    )
    profile = Maybe(k.LifeCurve(signed=False), "Multiplies a cylinder's radius, foot to top.")
    file = Maybe(k.MeshFile(), "A mesh: OBJ, STL, PLY or glTF.")
    up = Maybe(k.Choice("y", "z"), "The file's upright axis; by default z in STL.")
    count = Maybe(k.Whole(1, 60_000), "The number of pieces.")
    pieces = Maybe(k.Range(1e-3, FAR), "How thick each piece is.", "units")
    material = Key(k.Choice(*MATERIALS), "plain", "What a solid or a mesh is made of.")
    color = Maybe(k.OneColor(), "In place of the material's own colour.")
    pattern_size = Key(k.Number(1e-6, 1e6), 1, "Enlarges the material; at 1 a unit is 2 mm.")
    char = Key(k.Number(0, 2), 1, "How far fire has marked it: 0 is fresh, and 2 nearly spent.")
    setting = Key(k.Flag(), False, "Scenery: left out of transparent pictures, sheets and plates.")
    hide = Key(k.Flag(), True, "Has no effect: a prop always hides what is behind it.")
    softness = Key(k.Number(0, FAR), 4, "Depth over which particles fade into it.", "units")

    @property
    def reach(self) -> float:
        """`radius`, or what `size` or else the shape gives in its place."""
        if self.radius is not None:
            return self.radius
        if SHAPES[self.shape].usual and self.size and (self.size.x or self.size.z):
            return math.sqrt(abs((self.size.x or self.size.z) * (self.size.z or self.size.x))) / 2
        return SHAPES[self.shape].radius

    @property
    def is_z_up(self) -> bool:
        return self.up == "z" or (not self.up and str(self.file).lower().endswith(".stl"))

    @property
    def piece_count(self) -> int:
        return self.count or SHAPES[self.shape].usual

    @property
    def thickness(self) -> Span:
        shape = SHAPES[self.shape]
        room = min(shape.usual / (self.piece_count or 1), 1) ** shape.crowding
        return self.pieces or shape.pieces.scaled(self.reach * room)

    def half_extent(self, height: float = 0.0) -> Vector:
        """Of the patch that pieces lie on, with its whole height; that is in radii by default."""
        x, y, z = self.size or Vector()
        return Vector(
            abs(x) / 2 or self.reach, abs(y) or height * self.reach, abs(z) / 2 or self.reach
        )
