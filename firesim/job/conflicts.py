"""Refuses options that cannot go together, and notes those that have no effect."""

from collections.abc import Iterator

from firesim.errors import InputError
from firesim.job.request import PASSES, STANDARD_OUTPUT, Product, Request
from firesim.scene import resolve

PIXEL_ART = 640  # pixels along the longer side, at most
STYLED_PASSES = ("motion", "mask")  # these follow the particles, whatever is drawn
SMOKE_PASSES = ("lightmap", "normal", "depth")


def check_options(request: Request, products: list[Product]) -> Iterator[str]:
    targets = [target for product in products for target in product.targets]
    kinds = [product.kind for product in products]
    has_exr = any(target.format.linear for target in targets)
    if request.format and all(target.path for target in targets):
        raise InputError("--format is for -o -. A file's format comes from its extension.")
    if request.passes and not any(target.encoding.channel or target.layers for target in targets):
        raise InputError(
            "--pass writes beside stills, numbered frames and sheets. Add one, such as -o fire.png."
        )
    if request.sheet and request.sheet.meta and STANDARD_OUTPUT in request.sheet.outputs:
        raise InputError("--meta writes beside the sheet and names it, so it cannot go with -o -.")
    if request.frame_range and "frames" not in kinds and "animation" not in kinds:
        raise InputError("--frame-range needs numbered frames or an animation. A still takes --at.")
    if request.first_frame is not None and "frames" not in kinds:
        raise InputError("--first-frame needs numbered frames, such as -o fire.%04d.png.")
    if (request.layers or request.writing.half) and not has_exr:
        option = "--layers" if request.layers else "--half"
        raise InputError(f"{option} is for EXR. Add one, such as -o fire.exr.")
    if request.writing.plays is not None and not any(target.format.plays for target in targets):
        raise InputError("--plays is for .gif, .webp and .apng. A video's player decides.")
    if request.still and "still" not in kinds:
        raise InputError("--still is for .webp, which is otherwise an animation. Add -o fire.webp.")
    if request.writing.max_bytes:
        if not any(target.format.shrinks for target in targets):
            raise InputError("--max-bytes is for animations, .jpg and .webp. Write one of those.")
        if lossless := [target.name for target in targets if not target.format.shrinks]:
            yield f"--max-bytes does not limit a lossless still, such as {lossless[0]}."
    if "burn" in request.passes and not request.preset.burn:
        raise InputError("--pass burn needs a preset with a [burn] table. Use `firesim burn`.")
    scene = resolve(request.preset)
    if scene.style_groups and (
        lost := [name for name in request.passes if name not in STYLED_PASSES]
    ):
        raise InputError(f"--pass {lost[0]} is of the realistic look. Add --style none.")
    is_smoky = any(one.blend == "alpha" or one.fluid for one in scene.preset.emitters.values())
    is_solid = scene.preset.props or is_smoky
    if not is_solid and (flat := [name for name in request.passes if name in SMOKE_PASSES]):
        yield f"--pass {flat[0]} describes smoke and props, and this effect has neither."
    if "props" in request.passes and not scene.preset.props:
        yield "--pass props is empty, since this effect has no props."
    if "light" in request.passes and not request.preset.plate.file:
        yield "--pass light is the light that is cast on a plate, and there is none."
    if request.preset.style.kind == "pixel" and not request.sheet and not request.strip:
        side = max(products[0].size) // request.preset.style.repeats
        if side > PIXEL_ART and not request.preset.plate.file:
            yield f"pixel art {side} pixels across shows no pixels. Try --size 96x72 --zoom 8."
    if (
        request.bits == 16
        and not request.writing.half
        and {each.format.linear for each in targets} == {True}
    ):
        yield "--bits leaves an EXR at 32-bit floats. --half gives 16."
    if any(PASSES[name].is_data for name in request.passes) and any(
        target.format.lossy and target.path for target in targets
    ):
        yield "JPEG or WebP would spoil a pass that holds numbers, so those are written as .png."
