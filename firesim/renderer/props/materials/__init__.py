"""Lists the materials. Each is one kernel, which both displaces vertices and shades samples."""

from typing import NamedTuple

from firesim.backend.kernel import Kernel
from firesim.renderer.props.materials import fuel, made, mineral


class Material(NamedTuple):
    kernel: Kernel[...]
    albedo: tuple[float, float, float] = (1.0, 1.0, 1.0)  # linear; a prop's `color` replaces it
    metallic: float = 0.0
    translucence: float = 0.0  # how far light soaks in, in units of the pattern


MATERIALS = {
    "plain": Material(made.plain, (0.5, 0.5, 0.5)),
    "wood": Material(made.wood, (0.2, 0.105, 0.05)),
    "stone": Material(mineral.stone, (0.23, 0.215, 0.195)),
    "brick": Material(mineral.brick, (0.15, 0.1, 0.078)),
    "earth": Material(mineral.earth, (0.08, 0.066, 0.052)),
    "metal": Material(made.metal, (0.3, 0.29, 0.28), metallic=0.85),
    "wax": Material(made.wax, (0.8, 0.72, 0.55), translucence=5.0),
    "cloth": Material(made.cloth, (0.22, 0.17, 0.11)),
    "coal": Material(fuel.coal),
    "log": Material(fuel.log),
    "leaf": Material(made.leaf),
}
NAMES = list(MATERIALS)
