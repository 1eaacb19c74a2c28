"""Names the kernels that an effect's picture will call, so that they compile side by side.

A kernel that is left out is still compiled when it is called, only alone.
"""

from collections.abc import Iterator

from firesim.backend.kernel import KERNELS, Kernel
from firesim.ecs.table import Catalogue
from firesim.effect.compile import Effect
from firesim.renderer.film import bloom, spans
from firesim.renderer.raster import bins, paint
from firesim.sim import world


def expected_kernels(effect: Effect) -> Iterator[Kernel[...]]:
    """Yields the kernels in the order of the stages, since neighbours share helpers."""
    _, *stages = effect.systems
    rules = {system.tag: system.rule for stage in stages for system in stage}
    written = [source.components for source in effect.sources.values()]
    named = {name for rule in rules.values() for name in (*rule.has, *rule.lacks)}
    catalogue = Catalogue((), named.union(*written) - rules.keys(), rules)
    tags = {tag for components in written for tag in catalogue.archetype(components).numbers}
    yield from (system.kernel for stage in stages for system in stage if system.tag in tags)
    yield from (world.shift_rows, bins.count_packets, bins.bin_packets, paint.paint_tiles)
    if effect.preset.image.bloom or effect.preset.image.glare:
        yield from (bloom.shrink_rows, bloom.grow_rows)
    yield spans.develop_bands
    if any(source.look.lit for source in effect.sources.values()):
        from firesim.renderer.draw import lighting, shadows

        merges = any(map(lighting.is_dense, effect.sources.values()))
        kernels = _kernels_in(shadows.__name__, lighting.__name__)
        yield from (one for one in kernels if merges or one is not shadows.pair_up)
    if effect.scene.fluids:
        from firesim.renderer.smoke import cloud  # noqa: F401 (it declares them)
        from firesim.systems import feeders

        yield from _kernels_in("firesim.fluid", feeders.__name__, "firesim.renderer.smoke")
    if effect.preset.props:
        import firesim.renderer.props.moments  # noqa: F401 (it declares them)

        yield from (
            one for one in _kernels_in("firesim.renderer.props") if ".materials." not in one.name
        )


def _kernels_in(*modules: str) -> list[Kernel[...]]:
    return [kernel for name, kernel in list(KERNELS.items()) if name.startswith(modules)]
