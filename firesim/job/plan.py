"""Checks a request and turns it into a plan, before numpy is imported or a step is run."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from firesim import paths
from firesim.errors import InputError
from firesim.job import cells, names, timing
from firesim.job.conflicts import check_options
from firesim.job.request import (
    PASSES,
    STANDARD_OUTPUT,
    Atlas,
    Clip,
    Encoding,
    Product,
    Request,
    Size,
    Strip,
    Target,
)
from firesim.output import formats
from firesim.preset import Preset
from firesim.scene import resolve
from firesim.scene.border import has_frame
from firesim.scene.inputs import input_files
from firesim.scene.style import colors_of

PNG_FRAMES = "png-frames"  # a --format: the numbered frames, end to end
LARGEST_TEXTURE = 16_384  # pixels a side, in Direct3D 11 and 12 and on most desktop GPUs


class Plan(NamedTuple):
    preset: Preset  # with its times and transparency settled
    products: tuple[Product, ...]  # the first is the one whose particles are counted
    notes: tuple[str, ...]  # what was guessed, has no effect, or differs from the request
    device: str = "cpu"

    @property
    def targets(self) -> list[tuple[Product, Target]]:
        return [(product, target) for product in self.products for target in product.targets]

    @property
    def passes(self) -> set[str]:
        layers = [encoding for _, target in self.targets for _, encoding in target.layers]
        every = (*layers, *(target.encoding for _, target in self.targets))
        return {encoding.channel for encoding in every if encoding.channel}


def make_plan(
    request: Request,
    *,
    try_writing: bool = True,
    in_memory: Literal["still", "frames"] | None = None,
) -> Plan:
    """`try_writing` tries a write beside each output, so that a bad folder is known at once.

    `in_memory` plans the still or the clip for a caller that takes pixels, and names no file.
    """
    inputs = input_files(request.preset)  # with the plate, even where a sheet leaves it out
    preset, clip, notes = resolve_timing(request)
    request = request._replace(preset=preset)
    products = list(_products(request, clip))
    if in_memory:
        products.append(Product(in_memory, picture_size(request), clip, ()))
    if preset.plate.file:
        from firesim.job import plates

        products = [plates.attach_audio(preset, product) for product in products]
    if preset.burn and preset.burn.into:
        from firesim.job import burns

        products = [burns.cross_faded(preset, product) for product in products]
    for product in products:
        notes += _checked(product, clip)
        size = product.kind.cell if isinstance(product.kind, Atlas) else product.size
        is_clip = product.kind != "still" and not isinstance(product.kind, Strip)
        notes += timing.notice(preset, size, product.clip if is_clip else None)
    notes += check_options(request, products)
    notes += resolve(preset).notes
    if request.save_track is not None:
        products.append(_saved_track(request, request.save_track, clip))
    plan = Plan(preset, tuple(products), tuple(dict.fromkeys(notes)), request.device)
    _check_files(inputs, plan, try_writing)
    return plan


def resolve_timing(request: Request) -> tuple[Preset, Clip, list[str]]:
    """The preset as it will be simulated, its clip, and a note if that changed its duration."""
    preset, notes = timing.delayed(_reshaped(request))
    if preset.burn:
        from firesim.job import burns

        preset, notes = burns.resolve_timing(request)
    elif preset.plate.file:
        from firesim.job import plates

        preset, of_plate = plates.resolve_timing(request._replace(preset=preset))
        notes += of_plate
    if request.sheet:
        image, defaults = preset.image, {"transparent": True, "setting": False}
        unstated = {key: value for key, value in defaults.items() if key not in image.stated}
        preset = preset.replace(image=image.replace(**unstated))
        preset, clip = cells.sheet_clip(preset, request.sheet)
    else:
        clip = timing.clip_of(preset)
    time = preset.time
    if time.loop and not math.isclose(clip.duration, time.duration):
        preset = preset.replace(time=time.replace(duration=clip.duration))
        timing.check_loop(preset)
        if not request.sheet:
            notes.append(
                f"the loop lasts {clip.duration:g} s, not {time.duration:g}, to be a whole number "
                f"of frames at {clip.fps:g} fps."
            )
    return preset, clip, notes


def _reshaped(request: Request) -> Preset:
    """A frame runs round the picture, so that takes the output's shape. Its shorter side stays."""
    preset, image = request.preset, request.preset.image
    if not has_frame(preset):
        return preset
    size = request.sheet.cell if request.sheet else picture_size(request)
    width, height = (round(side * min(image.width, image.height) / min(size)) for side in size)
    preset = preset.replace(image=image.replace(width=width, height=height))
    timing.check_length(preset, f"{size} is too narrow for a frame", "Give a squarer size.")
    return preset


def picture_size(request: Request) -> Size:
    image = request.preset.image
    if request.preset.plate.file and not request.size:
        from firesim.job import plates

        return cells.check_size("the plate", plates.size_of(request.preset))
    size = request.size or Size(image.width, image.height)
    return cells.check_size("the picture", size.times(request.preset.style.repeats))


def color_encoding(request: Request, linear: bool = False, holds_alpha: bool = True) -> Encoding:
    transparent = request.preset.image.transparent
    if request.preset.burn and holds_alpha:
        from firesim.job import burns

        transparent |= burns.wants_alpha(request.preset)
    if not transparent:
        return Encoding("opaque", request.bits, linear)
    premultiplied = request.premultiplied or linear
    return Encoding("premultiplied" if premultiplied else "straight", request.bits, linear)


def _products(request: Request, clip: Clip) -> Iterator[Product]:
    stills: list[Target] = []
    frames: list[Target] = []
    animations: list[Target] = []
    tables: list[Target] = []
    for target in _targets(request, request.outputs, request.still):
        format = target.format
        if not _is_series(request, target):
            kind = tables if format.is_table else animations if format.animated else stills
            kind.append(target)
        elif format.animated or format.is_table:
            noun = "an animation" if format.animated else "a LUT"
            raise InputError(
                f"{target.name}: {noun} is one file. Leave out the frame's number, "
                "or write .png frames."
            )
        else:
            frames.append(target)
    if stills:
        yield Product("still", picture_size(request), clip, _with_passes(request, stills))
    if frames:
        own = timing.excerpt(clip, request)
        yield Product("frames", picture_size(request), own, _with_passes(request, frames))
    for target in animations:
        own = timing.excerpt(clip, request, target.format.max_fps)
        yield Product("animation", picture_size(request), own, (target,))
    if sheet := request.sheet:
        targets = _with_passes(request, _grid_targets(request, sheet))
        yield Product(sheet, cells.checked_size(sheet, request), clip, targets)
    if strip := request.strip:
        timing.check_reach(request.preset, max(strip.times, default=0), "Give earlier --times.")
        yield Product(strip, cells.strip_size(strip, request), clip, _grid_targets(request, strip))
    for target in tables:  # last, since the first product is the one whose particles are counted
        table = target._replace(encoding=Encoding("opaque", 8))
        yield Product("table", picture_size(request), clip, (table,))


def _saved_track(request: Request, name: str, clip: Clip) -> Product:
    from firesim.renderer.plate.sources import sources

    if not (request.preset.plate.file and sources(request.preset).track):
        raise InputError(
            "--save-track has no track to write. Give a moving plate and --track auto."
        )
    target = Target(name, formats.Format("csv", max_side=0, writer=""), Encoding("opaque", 8))
    return Product("track", picture_size(request), clip, (target,))


def _targets(request: Request, outputs: Iterable[str], still: bool) -> Iterator[Target]:
    """`still` picks the still form of a format that has both. A frame's number does so too."""
    for name in outputs:
        if name != STANDARD_OUTPUT:
            format = formats.format_of(Path(name))
        elif request.format:
            format = formats.format_of(
                "png" if request.format.lower() == PNG_FRAMES else request.format
            )
        else:
            raise InputError("-o - needs --format, such as --format png.")
        format = format.as_still if still or names.is_numbered(name) else format
        encoding = color_encoding(request, format.linear, format.alpha)
        if request.preset.style.kind == "pixel":
            scene = resolve(request.preset)
            encoding = encoding._replace(palette=colors_of(scene.preset, scene.style_groups))
        yield Target(name, format, encoding, writing=request.writing)


def _is_series(request: Request, target: Target) -> bool:
    if target.path is None:
        return str(request.format).lower() == PNG_FRAMES
    return names.is_numbered(target.name)


def _grid_targets(request: Request, grid: Atlas | Strip) -> tuple[Target, ...]:
    targets = tuple(_targets(request, grid.outputs, still=True))
    for target in targets:
        if target.format.animated or target.format.is_table or _is_series(request, target):
            noun = "sheet" if isinstance(grid, Atlas) else "strip"
            raise InputError(
                f"{target.name}: a {noun} is one still picture, such as {noun}.png. "
                "`firesim render` writes animations and numbered frames."
            )
    return targets


def _with_passes(request: Request, colors: Iterable[Target]) -> tuple[Target, ...]:
    targets = []
    for color in colors:
        passes = list(_passes(request, color.encoding))
        if request.layers and color.format.linear:
            targets.append(color._replace(layers=tuple((_layer(each), each) for each in passes)))
        else:
            targets += [color, *(_beside(color, each, request) for each in passes if color.path)]
    return tuple(targets)


def _passes(request: Request, color: Encoding) -> Iterator[Encoding]:
    for channel in dict.fromkeys(request.passes):
        alpha = "premultiplied" if color.linear and request.preset.plate.file else color.alpha
        alpha = "opaque" if PASSES[channel].is_data else alpha
        for part in PASSES[channel].parts(request.preset):
            yield color._replace(alpha=alpha, channel=channel, part=part)


def _layer(encoding: Encoding) -> str:
    return ".".join(filter(None, (encoding.channel, encoding.part)))


def _beside(color: Target, encoding: Encoding, request: Request) -> Target:
    """A pass in a file of its own. Numbers would not survive loss, so they go into a PNG."""
    label = "-".join(filter(None, (encoding.channel, encoding.part)))
    extension = "png" if encoding.is_data and color.format.lossy else ""
    is_placed = encoding.part.partition(".")[0] in request.preset.effects
    name = names.companion(color.name, label, extension, kept="." if is_placed else "")
    return color._replace(name=name, format=formats.format_of(name).as_still, encoding=encoding)


def _checked(product: Product, asked: Clip) -> Iterator[str]:
    """Holds a product to its formats' limits, and yields a note for each that bent it."""
    size, clip = product.size, product.clip
    for _name, format, encoding, *_ in product.targets:
        formats.check(
            format,
            width=size.width,
            height=size.height,
            frames=len(clip.frames),
            fps=clip.fps,
            alpha=encoding.alpha,
            bits=encoding.bits,
        )
        if clip.fps != asked.fps:
            yield (
                f".{format.name} cannot play above {format.max_fps:g} fps, so it gets "
                f"{len(clip.frames)} frames at {clip.fps:.4g} fps over the same duration."
            )
        if (stored := Size(*format.stored_size(*size))) != size:
            yield f".{format.name} needs even sides, so it is {stored}, not {size}."
    if isinstance(product.kind, Atlas) and max(size) > LARGEST_TEXTURE:
        yield (
            f"the sheet is {size}, and engines load at most {LARGEST_TEXTURE:,} pixels a side. "
            "Give a squarer --grid or a smaller --cell."
        )


def sidecars(product: Product, target: Target) -> list[str]:
    """The small files that describe a target."""
    if target.encoding.channel == "motion" and not target.encoding.linear:
        return [names.motion_sidecar(target.name, product.clip.numbers)]
    if isinstance(product.kind, Atlas) and product.kind.meta and not target.encoding.channel:
        endings = (formats.SHEET_META[kind] for kind in product.kind.meta)
        return [str(Path(target.name).with_suffix(ending)) for ending in endings]
    return []


def pictures_of(product: Product, target: Target) -> Iterator[str]:
    """The files that hold a target's pixels."""
    if product.kind == "frames":
        yield from (paths.numbered(target.name, frame) for frame in product.clip.numbers)
    else:
        yield target.name


def files_of(product: Product, target: Target) -> Iterator[str]:
    """Every file that a target stands for."""
    return chain(pictures_of(product, target), sidecars(product, target))


def bytes_of(product: Product, target: Target) -> int:
    """The size of a target's finished pictures. What went to a stream counts as 0."""
    paths = map(Path, pictures_of(product, target)) if target.path else ()
    return sum(path.stat().st_size for path in paths if path.is_file())


def _check_files(inputs: Iterable[Path], plan: Plan, try_writing: bool) -> None:
    singles, series = [], []
    for product, target in plan.targets:
        if product.kind == "frames" and target.path:
            series.append((target.name, product.clip.numbers))
        else:
            singles.append(target.name)
        singles += sidecars(product, target)
    names.check_names(singles, series, inputs, try_writing=try_writing)
