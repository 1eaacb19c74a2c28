"""A request in, a plan out, or the user's mistake: before numpy is imported or a step is run."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from firesim.errors import InputError
from firesim.job import names, timing
from firesim.job.passes import PASSES
from firesim.job.products import Clip, Encoding, Product, Target
from firesim.job.request import STANDARD_OUTPUT, Request, Sheet, Size, Strip
from firesim.job.sheets import layout, moments
from firesim.job.sizes import exposable
from firesim.output import formats
from firesim.preset import Preset

PNG_FRAMES = "png-frames"  # a --format: the numbered frames, end to end


class Plan(NamedTuple):
    preset: Preset  # with its duration and transparency settled
    products: tuple[Product, ...]  # the first is the one whose particles are counted
    notes: tuple[str, ...]  # what differs from the request
    device: str = "cpu"


def make_plan(request: Request, *, rehearse: bool = True) -> Plan:
    """`rehearse` tries a write beside each output, so that a bad folder is known at once."""
    preset, clip, notes = settled(request)
    request = request._replace(preset=preset)
    products = list(_products(request, clip))
    for product in products:
        notes += _checked(product, clip)
    _check_options(request, products)
    _check_files(preset, products, rehearse)
    return Plan(preset, tuple(products), tuple(dict.fromkeys(notes)), request.device)


def settled(request: Request) -> tuple[Preset, Clip, list[str]]:
    """The preset as it will be simulated, its clip, and a note if that changed its duration."""
    preset, notes = request.preset, []
    if request.sheet:
        if "transparent" not in preset.image.stated:
            preset = preset.replace(image=preset.image.replace(transparent=True))
        clip = moments.sheet_clip(preset, layout.counted("cells", math.prod(request.sheet.grid)))
    else:
        clip = timing.clip_of(preset)
    time = preset.time
    if time.loop and not math.isclose(clip.duration, time.duration):
        preset = preset.replace(time=time.replace(duration=clip.duration))
        if not request.sheet:
            notes.append(
                f"the loop lasts {clip.duration:g} s, not {time.duration:g}, to be a whole number "
                f"of frames at {clip.fps:g} fps."
            )
    return preset, clip, notes


def picture_size(request: Request) -> Size:
    image = request.preset.image
    return exposable("the picture", request.size or Size(image.width, image.height))


def color_encoding(request: Request, linear: bool = False) -> Encoding:
    if not request.preset.image.transparent:
        return Encoding("opaque", request.bits, linear)
    premultiplied = request.premultiplied or linear
    return Encoding("premultiplied" if premultiplied else "straight", request.bits, linear)


def _products(request: Request, clip: Clip) -> Iterator[Product]:
    stills: list[Target] = []
    frames: list[Target] = []
    animations: list[Target] = []
    for target in _targets(request, request.outputs):
        if not _is_series(request, target):
            (animations if target.format.animated else stills).append(target)
        elif target.format.animated:
            raise InputError(
                f"{target.name}: an animation is one file. Remove {{frame}}, or write .png frames."
            )
        else:
            frames.append(target)
    if stills:
        yield Product("still", picture_size(request), clip, _with_passes(request, stills))
    if frames:
        yield Product("frames", picture_size(request), clip, _with_passes(request, frames))
    for target in animations:
        own = timing.slowed(clip, target.format.max_fps)
        yield Product("animation", picture_size(request), own, (target,))
    if sheet := request.sheet:
        targets = _with_passes(request, _grid_targets(request, sheet))
        yield Product(sheet, layout.sheet_size(sheet), clip, targets)
    if strip := request.strip:
        timing.check_reach(request.preset, max(strip.times, default=0), "Give earlier --times.")
        yield Product(strip, layout.strip_size(strip), clip, _grid_targets(request, strip))


def _targets(request: Request, outputs: Iterable[str]) -> Iterator[Target]:
    for name in outputs:
        if name != STANDARD_OUTPUT:
            format = formats.format_of(Path(name))
        elif request.format:
            format = formats.format_of(
                "png" if request.format.lower() == PNG_FRAMES else request.format
            )
        else:
            raise InputError("-o - needs --format, such as --format png.")
        yield Target(name, format, color_encoding(request, format.linear))


def _is_series(request: Request, target: Target) -> bool:
    if target.path is None:
        return str(request.format).lower() == PNG_FRAMES
    return names.is_numbered(target.name)


def _grid_targets(request: Request, grid: Sheet | Strip) -> tuple[Target, ...]:
    targets = tuple(_targets(request, grid.outputs))
    for target in targets:
        if target.format.animated or _is_series(request, target):
            noun = type(grid).__name__.lower()
            raise InputError(
                f"{target.name}: a {noun} is one still picture, such as {noun}.png. "
                "`firesim render` writes animations and numbered frames."
            )
    return targets


def _with_passes(request: Request, colors: Iterable[Target]) -> tuple[Target, ...]:
    targets = []
    for color in colors:
        targets.append(color)
        if color.path is None:
            continue
        for channel in dict.fromkeys(request.passes):
            encoding = color.encoding._replace(channel=channel)
            if PASSES[channel].is_data:
                encoding = encoding._replace(alpha="opaque")
            for part in PASSES[channel].parts(request.preset):
                name = names.companion(color.name, f"{channel}-{part}" if part else channel)
                targets.append(Target(name, color.format, encoding._replace(part=part)))
    return tuple(targets)


def _checked(product: Product, asked: Clip) -> Iterator[str]:
    """Holds a product to its formats' limits, and yields a note for each that bent it."""
    size, clip = product.size, product.clip
    for _, format, encoding in product.targets:
        formats.check(
            format,
            width=size.width,
            height=size.height,
            frames=len(clip.frames),
            fps=clip.fps,
            alpha=encoding.alpha,
            bits=encoding.bits,
        )
        if clip != asked:
            yield (
                f".{format.name} cannot play above {format.max_fps:g} fps, so it gets "
                f"{len(clip.frames)} frames at {clip.fps:.4g} fps over the same duration."
            )
        if (stored := Size(*format.stored_size(*size))) != size:
            yield f".{format.name} needs even sides, so it is {stored}, not {size}."


def _check_options(request: Request, products: list[Product]) -> None:
    """Refuses options that would have no effect."""
    targets = [target for product in products for target in product.targets]
    if request.format and all(target.path for target in targets):
        raise InputError("--format is for -o -. A file's format comes from its extension.")
    if request.passes and not any(target.encoding.channel for target in targets):
        raise InputError(
            "--pass writes beside stills, numbered frames and sheets. Add one, such as -o fire.png."
        )
    if request.sheet and request.sheet.meta and STANDARD_OUTPUT in request.sheet.outputs:
        raise InputError("--meta writes beside the sheet and names it, so it cannot go with -o -.")


def sidecars(product: Product, target: Target) -> list[str]:
    """The small files that describe a target."""
    if target.encoding.channel == "motion" and not target.encoding.linear:
        return [names.motion_sidecar(target.name, product.clip.frames)]
    if isinstance(product.kind, Sheet) and product.kind.meta and not target.encoding.channel:
        from firesim.output.sheet_meta import meta_path

        return [str(meta_path(Path(target.name), kind)) for kind in product.kind.meta]
    return []


def files_of(product: Product, target: Target) -> Iterator[str]:
    """Every file that a target stands for."""
    if product.kind == "frames":
        yield from (names.numbered(target.name, frame) for frame in product.clip.frames)
    else:
        yield target.name
    yield from sidecars(product, target)


def _check_files(preset: Preset, products: list[Product], rehearse: bool) -> None:
    singles, series = [], []
    for product in products:
        for target in product.targets:
            if product.kind == "frames" and target.path:
                series.append((target.name, product.clip.frames))
            else:
                singles.append(target.name)
            singles += sidecars(product, target)
    names.check_names(singles, series, preset.files, rehearse=rehearse)
