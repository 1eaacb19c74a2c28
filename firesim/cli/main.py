"""The `firesim` command: finds a subcommand, and turns each failure into a line and a status."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from firesim.cli import process
from firesim.errors import FiresimError, quoted, suggestion
from firesim.version import __version__

# Listed here so that --help imports none of them. Each is `command` in the module of its name,
# but those of `RENDERING` share one, and go by their own names there.
COMMANDS = {
    "render": "Render a still, numbered frames or animations.",
    "burn": "Set part of a picture or clip alight, or burn it away.",
    "timeline": "Render moments of one run side by side.",
    "sheet": "Render a sprite sheet, with metadata for game engines.",
    "batch": "Render thousands of jobs, on this machine or a cluster.",
    "presets": "List the bundled presets.",
    "new": "Write a preset to start from.",
    "import": "Turn a Particle Designer .pex or .plist into a preset.",
    "preview": "Play a preset in a browser, rendered again at every save.",
    "check": "Find the mistakes in presets without rendering.",
    "schema": "Print the JSON Schema of a preset, for editors.",
    "compile": "Compile the kernels now, ahead of the first render.",
}
RENDERING = "render", "burn", "timeline", "sheet"


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = ("render", cmd_name) if cmd_name in RENDERING else (cmd_name, "command")
        command: click.Command = getattr(import_module(f"firesim.cli.{module}"), name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in COMMANDS and not name.startswith("-") and not ctx.resilient_parsing:
            hint = suggestion(name, COMMANDS, "To render a preset, use `firesim render PRESET`.")
            ctx.fail(f"There is no command {quoted(name)}. {hint}")
        return name, self.get_command(ctx, name), args[1:]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    "firesim",
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Try `firesim render campfire`, or `firesim render --help`.",
)
@click.version_option(__version__, message="firesim %(version)s")
def group() -> None:
    """Renders fire, smoke and sparks from a TOML preset."""


def run(arguments: Sequence[str] | None = None) -> int:
    """Runs one command line and returns its exit status, leaving the process as it was."""
    try:
        status = group.main(arguments, prog_name="firesim", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except FiresimError as error:
        # A preset's mistakes span lines and begin with their place, which editors look for.
        print(error if "\n" in str(error) else f"firesim: {error}", file=sys.stderr)
        return error.status
    except MemoryError:
        print("firesim: out of memory. Try a smaller size or fewer particles.", file=sys.stderr)
        return 1
    except OSError as error:  # such as a full disk behind standard output
        print(f"firesim: {error}", file=sys.stderr)
        return 1
    except SystemExit as exit:  # from shell completion, or a pipe that closed
        return exit.code if isinstance(exit.code, int) else 1
    return status if isinstance(status, int) else 0


def main() -> NoReturn:
    process.supervise(run)
