"""The flags of each command: those made from its options, and those that say how to print the result."""

from pathlib import Path
from typing import Any

import click

from cvcompare.option_kinds import flag_of
from cvcompare.options import OUTPUT, READING, Option, Section, options_of
from cvcompare.render.formats import FORMATS

PATH = click.Path(allow_dash=True, readable=False)


class Flag(click.Option):
    """A flag that knows its section of --help. One that does not repeat is refused when given twice."""

    def __init__(
        self, names: list[str], section: Section, help: str, *, repeats: bool = False, **more: Any
    ) -> None:
        self.section = section
        if repeats:
            help += " [repeatable]"
        elif not more.get("is_flag"):
            # click would keep the last of several values, and drop the others in silence.
            more["callback"] = _only_one
        super().__init__(names, help=help, multiple=not more.get("is_flag"), **more)


def _only_one(_context: click.Context, flag: click.Parameter, values: tuple[Any, ...]) -> Any:
    if len(values) > 1:
        raise click.UsageError(
            f"{flag.opts[-1]} is given {len(values)} times, and takes one value. Keep one."
        )
    return values[0] if values else None


def _from_option(keyword: str, option: Option) -> Flag:
    names, kind = [*option.short.split(), flag_of(keyword)], option.kind
    if kind.typed_as is bool:
        return Flag(names, option.section, option.described, is_flag=True, default=None)
    value_type = PATH if kind.typed_as is Path else kind.typed_as
    return Flag(
        names,
        option.section,
        option.described,
        repeats=kind.repeats,
        metavar=option.metavar or None,
        type=click.Choice(kind.choices) if kind.choices else value_type,
        nargs=kind.nargs,
    )


_OF_THE_COMMAND_LINE = [
    Flag(["--no-input"], READING, "Never ask a question, even on a terminal.", is_flag=True),
    Flag(["--format"], OUTPUT, "What to print. [default: table]", type=click.Choice(list(FORMATS))),
    Flag(
        ["--get"],
        OUTPUT,
        "Print only this value of the JSON report, such as test.p.",
        metavar="KEY",
        repeats=True,
    ),
    Flag(["--plot"], OUTPUT, "Save a plot as .png, .svg or .pdf.", metavar="FILE", type=PATH),
    Flag(
        ["--color"],
        OUTPUT,
        "When to use colour. [default: auto]",
        type=click.Choice(["auto", "always", "never"]),
    ),
]


def flags_of(command: str) -> list[click.Parameter]:
    declared = (_from_option(key, option) for key, option in options_of(command).items() if option.has_flag)
    return [*declared, *(flag for flag in _OF_THE_COMMAND_LINE if command in flag.section.commands)]
