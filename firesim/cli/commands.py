"""Builds a click command from the rows of the option table that name it."""

from collections.abc import Callable
from typing import Any

import click

from firesim.options.table import GROUPS, Given, Option
from firesim.preset import DEFAULT

preset_argument = click.Argument(["preset"], default=DEFAULT)


class TableCommand(click.Command):
    """Groups its help under headings, and calls its function with one dict of options."""

    def __init__(
        self,
        name: str,
        function: Callable[[Given], None],
        argument: click.Argument,
        examples: tuple[str, ...],
    ) -> None:
        self.function, self.examples = function, examples
        self.groups = {
            heading: [(option, _declared(option)) for option in group if name in option.commands]
            for heading, group in GROUPS.items()
        }
        flags = [flag for group in self.groups.values() for _, flag in group]
        super().__init__(name, params=[argument, *flags], help=function.__doc__)

    def invoke(self, ctx: click.Context) -> None:
        given = dict(ctx.params)
        for option in (option for group in self.groups.values() for option, _ in group):
            if option.if_repeated:
                *earlier, given[option.name] = given[option.name] or [None]
                if earlier and not given.get("quiet"):
                    note = f"only the last {option.flag} counts. {option.if_repeated}"
                    click.echo(f"firesim: {note}", err=True)
        self.function(given)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for example in self.examples:
                formatter.write(f"  firesim {self.name} {example}\n")
        for heading, group in self.groups.items():
            if records := [record for _, flag in group if (record := flag.get_help_record(ctx))]:
                with formatter.section(heading):
                    formatter.write_dl(records)

    def refuse(self, flag: str, instead: str) -> None:
        """Answers a flag of another command, which users will try here, with what to use."""

        def fail(context: click.Context, _: click.Parameter, value: str | None) -> None:
            if value is not None:
                context.fail(f"{self.name} takes {instead} in place of {flag}.")

        self.params.append(click.Option([flag], hidden=True, expose_value=False, callback=fail))


def from_table(
    name: str, *examples: str, argument: click.Argument = preset_argument
) -> Callable[[Callable[[Given], None]], TableCommand]:
    return lambda function: TableCommand(name, function, argument, examples)


def _declared(option: Option) -> click.Option:
    help = option.help + (" Repeats." if option.repeats else "")
    if option.default is not None:
        help += f"  [default: {option.default}]"
    kind: dict[str, Any] = {"is_flag": True, "default": None}
    if option.metavar:
        multiple = option.repeats or bool(option.if_repeated)
        kind = {"type": option.type, "metavar": option.metavar, "multiple": multiple}
    return click.Option([*option.flags, option.name], help=help, **kind)
