"""Rewrites the top of docs/commands.md from the table of options. The rest is written by hand."""

from collections.abc import Iterator
from pathlib import Path

import click

from firesim.cli import main
from firesim.cli.commands import TableCommand
from firesim.cli.main import COMMANDS
from firesim.options.table import GROUPS, Option

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
MARK = "<!-- `python tools/commands_page.py` writes everything above this line. -->"
INTRODUCTION = """\
`PRESET` is a file, a bundled name, or `-` for standard input. Left out, it is `campfire`.
`python -m firesim` is the same program.

An option with a [key](keys.md) is short for `--set` of that key, and wins over `--set`. An option
that does not repeat keeps its last value. In a batch's job file, each is named without its dashes.
"""
GUIDES = {
    "Output": "[Outputs](#outputs), [Passes](#passes) and [Formats](formats.md)",
    "Jobs": "[Automation](automation.md)",
    "Sheet": "[Sheets](games.md#sheets)",
    "Look": "[Props](scenes.md#props) and [Toon and pixel art](games.md#toon-and-pixel-art)",
    "Burn": "[Burning a picture](burn.md)",
    "Plate": "[Plates](plates.md)",
    "Titles": "[Titles](titles.md)",
    "Machine": "[The report](#the-report) and [GPU](architecture.md#gpu)",
}


def page() -> str:
    return "\n".join(_lines()) + "\n" + MARK + PAGE.read_text("utf-8").partition(MARK)[2]


def _lines() -> Iterator[str]:
    commands = {name: main.group.get_command(None, name) for name in COMMANDS}
    yield from ("# Commands", "", "| Command | What it does |", "|---|---|")
    for name, command in commands.items():
        usage = command.collect_usage_pieces(click.Context(command))[1:]
        yield _row(f"`{' '.join([name, *usage])}`", COMMANDS[name])
    yield from ("", INTRODUCTION)
    tabled = [name for name, command in commands.items() if isinstance(command, TableCommand)]
    for heading, group in GROUPS.items():
        yield from (f"## {heading} options", "")
        yield from (f"See {GUIDES[heading]}.", "") if heading in GUIDES else ()
        yield from ("| Option | Meaning | Key | Commands |", "|---|---|---|---|")
        for option in group:
            takers = [name for name in tabled if name in option.commands]
            yield _row(
                f"`{option.usage}`",
                _meaning(option),
                f"`{option.key}`" if option.key else "",
                ", ".join(takers),
            )
        yield ""
    yield from ("## Options of the other commands", "", "| Command | Meaning |", "|---|---|")
    for name, command in commands.items():
        for flag in command.params:
            if name not in tabled and isinstance(flag, click.Option):
                usage = " ".join([name, *flag.opts, flag.metavar or ""]).strip()
                yield _row(f"`{usage}`", flag.help or "")
    yield ""


def _meaning(option: Option) -> str:
    default = "" if option.default is None else f" Default: {option.default}."
    return option.help + (" Repeats." if option.repeats else "") + default


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
