"""Gives a placed effect's position, rotation and scale in the scene at any time."""

import math
from typing import NamedTuple

from firesim.preset.keyframes import Keyframes, value_at
from firesim.preset.values import Vector

SMALLEST = 1e-6  # stands in for a scale of 0, which could not be undone


class Pose(NamedTuple):
    """From an effect's own space to the one around it: scale, then turn about z, then move."""

    position: Vector = Vector()
    rotation: float = 0.0  # degrees anticlockwise
    scale: float = 1.0

    def direction(self, vector: Vector) -> Vector:
        cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
        return Vector(vector.x * cos - vector.y * sin, vector.x * sin + vector.y * cos, vector.z)

    def point(self, point: Vector) -> Vector:
        axes = zip(self.position, self.direction(point), strict=True)
        return Vector(*(origin + axis * self.scale for origin, axis in axes))

    def after(self, inner: "Pose") -> "Pose":
        """The pose of something that stands at `inner` in this one's space."""
        rotation, scale = self.rotation + inner.rotation, self.scale * inner.scale
        return Pose(self.point(inner.position), rotation, max(scale, SMALLEST))

    def inverse(self) -> "Pose":
        back = Pose(Vector(), -self.rotation, 1 / self.scale)
        return back._replace(position=back.point(Vector(*(-axis for axis in self.position))))


class Link(NamedTuple):
    """One `[effect.NAME]` table's pose. Keyframes count from the scene's start."""

    position: Vector | Keyframes[Vector]
    rotation: float | Keyframes[float]
    scale: float | Keyframes[float]


class Placement(NamedTuple):
    links: tuple[Link, ...] = ()  # from the outermost effect inwards

    @property
    def moves(self) -> bool:
        return any(isinstance(value, Keyframes) for link in self.links for value in link)

    def at(self, seconds: float) -> Pose:
        pose = Pose()
        for link in self.links:
            pose = pose.after(Pose._make(value_at(value, seconds) for value in link))
        return pose

    def within(self, outer: "Placement") -> "Placement":
        """This placement as seen from an effect that holds it."""
        return Placement(self.links[len(outer.links) :])
