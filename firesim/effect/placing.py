"""Transforms particles and solids from a placed effect's own space to the scene's."""

from collections.abc import Iterable
from typing import NamedTuple

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, fma, vec3
from firesim.effect.components import Particles
from firesim.maths.solids import MOST_SOLIDS, Solid, Solids
from firesim.maths.vector import vector
from firesim.preset.values import Vector
from firesim.scene.parts import Placement, Pose


class Placing(Record):
    """Where an effect stands. If it moves, each particle has a `BirthPose` in place of this."""

    active: bool
    origin: Triple
    axes: Triple


class Basis(NamedTuple):
    origin: Vec3
    axes: Vec3  # scale times the cosine, scale times the sine, and scale


def placing(placement: Placement, is_posed: bool) -> Placing:
    pose = placement.at(0)
    x, y, _ = pose.direction(Vector(x=pose.scale))
    is_placed = is_posed or pose != Pose()
    return Placing(active=is_placed, origin=pose.position, axes=(x, y, pose.scale))


@inline
def frame_of(effect: Placing, particles: Particles, row: int) -> Basis:
    if len(particles.birth_pose):
        return Basis(particles.birth_pose.origin[row], particles.birth_pose.axes[row])
    return Basis(vector(effect.origin), vector(effect.axes))


@inline
def turned(frame: Basis, way: Vec3) -> Vec3:
    """Rotates and scales a direction."""
    cos, sin = frame.axes.x, frame.axes.y
    return vec3(fma(cos, way.x, -sin * way.y), fma(sin, way.x, cos * way.y), frame.axes.z * way.z)


@inline
def placed(frame: Basis, place: Vec3) -> Vec3:
    return frame.origin + turned(frame, place)


@inline
def scale_of(frame: Basis) -> Floats:
    return frame.axes.z


def moved(solid: Solid, pose: Pose) -> Solid:
    fields = {name: getattr(solid, name) for name in Solid.dtype.names or ()}
    fields |= {name: pose.direction(Vector(*fields[name])) for name in ("side", "up", "front")}
    fields |= {name: fields[name] * pose.scale for name in ("radius", "girth", "softness")}
    fields["centre"] = pose.point(Vector(*solid.centre))
    fields["half"] = Vector(*solid.half).scaled(pose.scale)
    return Solid(**fields)


def joined(own: Solids, others: Iterable[tuple[Solids, Pose]]) -> Solids:
    """Adds the solids of other effects, each transformed into this space by its pose."""
    parting, pieces = list(own.each[: own.parting]), list(own.each[own.parting :])
    for solids, pose in others:
        brought = [moved(solid, pose) for solid in solids.each]
        parting += brought[: solids.parting]
        pieces += brought[solids.parting :]
    each = [*parting, *pieces][:MOST_SOLIDS]
    if len(each) == own.count:
        return own
    return Solids(count=len(each), parting=min(len(parting), len(each)), skin=own.skin, each=each)


def hiding(solids: Solids) -> Solids:
    each = [solid for solid in solids.each if solid.hides]
    return Solids(count=len(each), skin=solids.skin, each=each)
