"""Messages are written with the command's flags. For a caller in Python, these become its keywords."""

import re
import shlex
from collections.abc import Iterable
from functools import cache

from cvcompare._util.text import grouped
from cvcompare.option_kinds import flag_of
from cvcompare.options import OUTPUT, Option, options_of

# A quoted value, one with more than small letters in it, or a plain word that ends its clause.
_VALUE = (
    r"'[^']*'|(?!--|-[ab]\b|\()[^\s,;]*[^a-z\s,;.:)][^\s,;]*(?<![.:)])"
    r"|(?!(?:too|once|alone|here|instead|and|or)\b)[a-z]+(?=[.,;:)]|$| or )|lower|higher|better|consistent"
)
_FLAG = rf"(?<![^\s(])(?P<flag>--[a-z][a-z-]*|-[ab])(?![\w=-])(?P<gap> (?P<value>{_VALUE})(?!\w))?"
_SHELL_COMMANDS = r"`[^`]*`|try: cvcompare .*"


@cache
def _by_flag() -> dict[str, tuple[str, Option]]:
    return {
        flag: (keyword, option)
        for command in OUTPUT.commands
        for keyword, option in options_of(command).items()
        for flag in (flag_of(keyword), option.short)
        if flag
    }


def in_prose(text: str, names: Iterable[str] = ()) -> str:
    """`--metric rmse.` becomes `metric='rmse'.` Any of the user's `names` stays as it is."""
    kept = "|".join([_SHELL_COMMANDS, *(re.escape(name) for name in names if re.search(_FLAG, name))])
    return re.sub(f"{kept}|{_FLAG}", _keyword, text.replace("--format json has", "to_dict() has"))


def _keyword(found: re.Match[str]) -> str:
    if found["flag"] not in _by_flag():
        return found[0]
    keyword, option = _by_flag()[found["flag"]]
    if option.kind.typed_as is bool:
        return f"{keyword}=True{found['gap'] or ''}"
    return f"{keyword}={_literal(option, found['value'].strip("'")) if found['value'] else ''}"


def _literal(option: Option, value: str) -> str:
    is_bare = option.kind.typed_as in (int, float) or value == option.metavar
    return value if is_bare else repr(value)


def of_arguments(arguments: list[str]) -> str:
    """The flags of a choice, as they would stand in a call."""
    pairs, rest = [], iter(arguments)
    for argument in rest:
        flag, equals, value = argument.partition("=")
        if flag not in _by_flag():
            return shlex.join(arguments)
        keyword, option = _by_flag()[flag]
        is_switch = option.kind.typed_as is bool
        pairs.append((keyword, "True" if is_switch else _literal(option, value if equals else next(rest))))
    return ", ".join(
        f"{keyword}={values[0] if len(values) == 1 else f'[{", ".join(values)}]'}"
        for keyword, values in grouped(pairs).items()
    )
