"""A source's text in, its TOML data out."""

import tomllib

from firesim.preset.origin import Problem, Source


def parse_toml(source: Source) -> tuple[Source, list[Problem], bool]:
    """The source with its data, its mistakes, and whether every statement could be read."""
    try:
        return source._replace(data=tomllib.loads(source.text)), [], True
    except ValueError as error:
        return source, [Problem(source, str(error))], False
