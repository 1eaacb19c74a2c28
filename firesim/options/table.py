"""Lists every option of the commands that render, under the heading that it has in the help."""

from typing import Any, NamedTuple

import click

from firesim.job.request import DEFAULT_JOB_OUTPUT, PASSES, Atlas, Strip
from firesim.options import values as v
from firesim.output.formats import SHEET_META
from firesim.preset import parse_setting

Given = dict[str, Any]
"""Options by their `name`. One that was not given is None, or () if it repeats."""

# The commands that take an option. A batch takes whatever its jobs may.
RENDER = frozenset({"render", "burn", "batch"})
SHEET = frozenset({"sheet", "batch"})
TIMELINE = frozenset({"timeline"})
BATCH = frozenset({"batch"})
PREVIEW = frozenset({"preview"})
WRITERS = RENDER | SHEET | TIMELINE
ALL = WRITERS | PREVIEW
BURN = frozenset({"burn"})
PLACERS = RENDER - BURN | PREVIEW  # a burn has its picture for a plate, and a region for a place

MAX_THREADS = 1024


class Option(NamedTuple):
    usage: str  # such as "-o --output FILE", "--bits 8|16", "--half" or "--loop/--no-loop"
    help: str
    commands: frozenset[str] = ALL
    key: str = ""  # the key of a preset that it sets
    parser: v.Parser | None = None  # where `type` cannot tell from the usage
    repeats: bool = False
    default: object = None  # for the help; the record that the option fills holds the real one
    field: str = ""  # its `name`, if that is not the flag's
    if_repeated: str = ""  # a note, for an option that users may take to repeat

    @property
    def flags(self) -> list[str]:
        return [word for word in self.usage.split() if word.startswith("-")]

    @property
    def flag(self) -> str:
        return self.flags[-1].partition("/")[0]

    @property
    def metavar(self) -> str | None:
        """The word for its value, or None for a switch."""
        last = self.usage.split()[-1]
        return None if last.startswith("-") else last

    @property
    def name(self) -> str:
        """Its name in `Given`, and the field that it fills in a `Request` or its records."""
        return self.field or self.flag.removeprefix("--").replace("-", "_")

    @property
    def type(self) -> v.Parser:
        metavar = self.metavar
        if self.parser or metavar is None:
            return self.parser or click.BOOL
        if "|" in metavar and metavar == metavar.lower():
            return v.choice(*metavar.split("|"))
        return {"SECONDS": v.number(), "N": v.whole()}.get(metavar, click.STRING)

    def words(self, value: Any) -> tuple[str, ...]:
        """The words of a command line that give it this value."""
        if self.metavar is None:
            return (self.flag if value else self.flag.replace("--", "--no-", 1),)
        values = value if self.repeats else [value]
        return tuple(word for one in values for word in (self.flag, str(one)))


_ATLAS, _STRIP = Atlas(()), Strip(())

# fmt: off
GROUPS = {
    "Output": (
        Option("-o --output FILE", "Write a still (.png .jpg .tif .tga .exr), numbered frames "
               "(such as f%04d.png), an animation (.gif .webp .apng .mp4 .webm .mov) or the tone "
               "curve (.cube). - is standard output.",
               RENDER - BATCH, repeats=True, field="outputs"),
        Option("-o --output FILE", "Write the strip to this still. - is standard output.",
               TIMELINE, repeats=True, default="timeline.png", field="outputs"),
        Option("-o --output FILE", "Write the sheet to this still. - is standard output.",
               SHEET - BATCH, repeats=True, default="NAME-sheet.png", field="outputs"),
        Option("-o --output FILE", "Name each job's file as for render, with the fields {preset} "
               "{seed} {index} {background} {plate} and any {KEY} that is set.",
               BATCH, repeats=True, default=DEFAULT_JOB_OUTPUT, field="outputs"),
        Option("--format NAME", "Choose the format of -o -, such as png. png-frames writes a PNG "
               "for each frame, end to end.", WRITERS),
        Option("--size WxH", "Render the same view at this resolution.",
               RENDER | PREVIEW, parser=v.dimensions("1920x1080")),
        Option("--max-bytes N", "Write the best picture that fits in this many bytes, such as 256k "
               "or 8M. It limits each animation, JPEG and WebP.", WRITERS, parser=v.byte_count),
        Option("--still", "Write a .webp as a still, not as an animation.", RENDER),
        Option("--transparent/--no-transparent", "Write alpha in place of the background.",
               WRITERS, "image.transparent"),
        Option("--alpha straight|premultiplied", "Write this kind of alpha. Implies --transparent.",
               WRITERS, default="straight"),
        Option("--bits 8|16", "Write this many bits a channel. PNG, APNG and MOV take 16.",
               WRITERS, default=8),
        Option("--pass NAME", f"Also write this pass, as FILE.NAME.png: {', '.join(PASSES)}.",
               RENDER | SHEET, parser=v.choice(*PASSES), repeats=True, field="passes"),
        Option("--layers", "Put the passes inside the EXR, not beside it.", RENDER),
        Option("--half", "Write EXR as 16-bit floats.", RENDER),
        Option("--plays N", "Stop a GIF, WebP or APNG after N plays. By default, or at 0, it never "
               "stops.", RENDER, parser=v.whole(0, 65_535)),
        Option("--first-frame N", "Give frame 0 this number in file names.",
               RENDER, parser=v.whole(0, 999_999_999)),
    ),
    "Jobs": (
        Option("--seeds A-B,C", "Make a job for each of these seeds.", BATCH),
        Option("--vary KEY=VALUES", "Make a job for each of A,B,C, or give each job a random value "
               "in LOW..HIGH.", BATCH, repeats=True),
        Option("--backgrounds FOLDER", "Make a job for each image in this folder.", BATCH),
        Option("--plates FOLDER", "Make a job for each image in this folder, as its plate.", BATCH),
        Option("--from FILE", "Read the jobs from JSON Lines. - is standard input.",
               BATCH, field="source"),
        Option("--manifest FILE", "Record each job in JSON Lines. - is standard output.", BATCH),
        Option("--contact-sheet FILE", "Show the jobs side by side, with labels.", BATCH),
        Option("--resume", "Skip the jobs that are done and up to date.", BATCH),
        Option("--dry-run", "List the jobs, and write nothing.", BATCH),
        Option("--shard I/N", "Run only every Nth job, starting from job I.",
               BATCH, parser=v.shard),
        Option("--split FRAMES", "Share each clip among the workers, in pieces of this length.",
               BATCH, parser=v.whole(1)),
    ),
    "Burn": (
        Option("--burn PICTURE", "Start by burning this photograph, logo or clip.", PREVIEW),
        Option("--region MASK|POINTS", "Burn what is white in this matte, or lies within points "
               'such as "590,300 64%,40%": two for a rectangle, more for a polygon.',
               RENDER | PREVIEW, "burn.region", repeats=True, default="the picture's opaque part"),
        Option("--fuel NAME|FILE", "Burn it as grass, trees, building, paper or a preset of yours.",
               RENDER | PREVIEW,
               default="paper if it burns through, grass with --horizon, else building"),
        Option("--metres N", "Give the region's real width, which sets the flames' size and pace.",
               RENDER | PREVIEW, "burn.metres", v.number()),
        Option("--horizon Y", "Take the region for ground that recedes to this height.",
               RENDER | PREVIEW, "burn.horizon", v.written),
        Option("--ignite WHERE:SECONDS", "Start at a side, a point or a line of points, and cross "
               "the region in this time. 0 lights it all.",
               RENDER | PREVIEW, "burn.ignite", v.written),
        Option("--away/--no-away", "Burn through, to alpha or the background.",
               RENDER | PREVIEW, "burn.away"),
        Option("--into FILE", "Burn through to this picture or clip, which plays from --start.",
               RENDER | PREVIEW, "burn.into"),
    ),
    "Sheet": (
        Option("--grid CxR", "Lay out this many columns and rows.",
               SHEET, parser=v.dimensions(_ATLAS.grid), default=_ATLAS.grid),
        Option("--cell WxH", "Make each cell this size, with its gutter.",
               SHEET, parser=v.dimensions(_ATLAS.cell), default=_ATLAS.cell),
        Option("--fit auto|none|SCALE,X,Y", "Fit the cells to the effect, keep the preset's "
               "camera, or use the camera that another sheet reported.",
               SHEET - BATCH, parser=v.framing, default=_ATLAS.fit),
        Option("--gutter N", "Leave this many pixels empty inside each edge of a cell.", SHEET),
        Option("--feather N", "Fade to nothing over this many pixels at a cell's edge. 0 is off.",
               SHEET, default="4% of the cell"),
        Option("--phases S,L,E", "Spend this many cells on the start, the loop and the end. "
               "Implies --loop.", SHEET, parser=v.phases),
        Option("--pace even|change", "With change, a one-shot gets more cells where more happens.",
               SHEET, default=_ATLAS.pace),
        Option("--motion-y down|up", "Choose which way green points in --pass motion.",
               SHEET, default=_ATLAS.motion_y),
        Option("--motion-scale N|auto", "Let the range of --pass motion stand for this many pixels "
               "a frame.", SHEET, parser=v.scale_or_auto),
        Option("--meta KIND", f"Also write metadata for an engine: {', '.join(SHEET_META)}.",
               SHEET, parser=v.choice(*SHEET_META), repeats=True),
    ),
    "Time": (
        Option("--start SECONDS", "Let nothing happen until this far into the clip. The effect "
               "then ignites, with no warm-up.", key="adjust.start"),
        Option("--warmup SECONDS", "Simulate this long before the first frame.",
               key="time.warmup"),
        Option("--warmup-frames N", "Give the warm-up in steps of the simulation.", WRITERS),
        Option("--at SECONDS", "Take the still this long after the warm-up.", WRITERS, "time.at"),
        Option("--duration SECONDS", "Make the clip this long.", key="time.duration"),
        Option("--fps N", "Render this many frames a second, such as 25 or 30000/1001.",
               key="time.fps", parser=v.rate()),
        Option("--loop/--no-loop", "Make the clip repeat exactly.", key="time.loop"),
        Option("--frame-range A-B", "Render only these frames of the clip, counted from 0.",
               RENDER, parser=v.frame_range),
    ),
    "Look": (
        Option("--set KEY=VALUE", "Change any key of the preset, such as emitter.ember.rate=80.",
               parser=parse_setting, repeats=True, field="settings"),
        Option("--seed N", "Pick another variation of the effect.", key="seed"),
        Option("--background COLOUR|IMAGE", "Draw it over a colour, a gradient such as "
               "[navy,black], or an image. Implies --no-transparent.", WRITERS, "image.background"),
        Option("--props/--no-props", "Draw props, or use them only as holdouts.",
               key="image.props"),
        Option("--quality draft|normal|high", "Choose how fine the flames and smoke are.",
               WRITERS, "quality"),
        Option("--style toon|pixel|none", "Draw it as a cartoon or as pixel art.",
               key="style.kind"),
        Option("--palette FILE", "Take a style's colours from a .gpl, a .hex or an image.",
               key="style.palette"),
        Option("--zoom N", "Upscale a style's pixels by this whole number.",
               key="style.zoom", parser=v.whole(1)),
    ),
    "Plate": (
        Option("--plate FILE", "Put the effect into this photograph, video, animation or numbered "
               "frames.", PLACERS, "plate.file"),
        Option("--place X,Y", "Stand it here in the plate, in pixels or per cent.",
               PLACERS, "plate.place", v.written, default="50%,85%",
               if_repeated="For several fires on one plate, give each an effect.NAME.place."),
        Option("--height N", "Make the flame this tall there, in pixels or per cent.",
               PLACERS, "plate.height", v.written, default="40%"),
        Option("--track FILE", "Make it follow a CSV of frame,x,y[,scale,rotation], or with auto "
               "the picture itself.", RENDER | PREVIEW, "plate.track"),
        Option("--save-track FILE", "Also write the track that was used, as CSV.", RENDER),
        Option("--holdout FILE", "Hide it behind the white part of this matte.",
               RENDER | PREVIEW, "plate.holdout"),
    ),
    "Titles": (
        Option("--text TEXT", "Burn these words in place of the preset's image. \\n starts a line.",
               key="adjust.text"),
        Option("--font FILE|NAME", "Set --text in this font.", key="adjust.font"),
        Option("--logo IMAGE", "Burn this picture in place of the preset's image.",
               key="adjust.logo"),
        Option("--sweep FROM:SECONDS", "Ignite from the left, right, top, bottom or centre, over "
               "this time.", key="adjust.sweep"),
        Option("--die-out SECONDS", "Let the fire go out over this much of the clip's end.",
               key="adjust.die_out"),
    ),
    "Timeline": (
        Option("--timeline FILE", "Also write a strip of moments side by side.", RENDER - BURN),
        Option("--frames N", "Show this many panels.",
               TIMELINE, parser=v.whole(1), default=_STRIP.panels, field="panels"),
        Option("--times T,T,...", "Show these times, in seconds from the simulation's start.",
               RENDER - BURN | TIMELINE, parser=v.times),
        Option("--panel WxH", "Make each panel this size.",
               RENDER - BURN | TIMELINE, parser=v.dimensions(_STRIP.panel), default=_STRIP.panel),
        Option("--fit auto|none|SCALE,X,Y", "Fit the panels to the effect, keep the preset's "
               "camera, or use the camera that a sheet reported.",
               RENDER - BURN | TIMELINE, parser=v.framing, default=_STRIP.fit),
    ),
    "Machine": (
        Option("--port N", "Serve the page on this port.",
               PREVIEW, parser=v.whole(0, 65_535), default="any that is free"),
        Option("--open/--no-open", "Open the page in a browser.", PREVIEW, default="open"),
        Option("-j --jobs N", "Run this many workers.",
               BATCH, parser=v.whole(1), default="one for each core"),
        Option("--scheduler ADDRESS", "Run the jobs on this Dask cluster.", BATCH),
        Option("--threads N", "Use this many threads. The bytes are the same at any number.",
               parser=v.whole(1, MAX_THREADS), default="one for each core"),
        Option("--device cpu|cuda", "Render on the CPU or on an NVIDIA GPU.", WRITERS),
        Option("--json", "Print a report of what was written.", WRITERS),
        Option("-q --quiet", "Show errors only, without progress or notes.", WRITERS),
    ),
}
# fmt: on

OPTIONS = [option for group in GROUPS.values() for option in group]
KEYED = {option.name: option for option in OPTIONS if option.key}
"""The options that are short for `--set` of one key."""
