"""The rule file of --config: a TOML file of a command's keywords.

Users keep these files, so one that a release accepts must mean the same in every later release.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
lazy import difflib
lazy import tomllib

from cvcompare._util.text import listing, sentences
from cvcompare.errors import InputError
from cvcompare.option_kinds import SideArray, flag_of, names_a_function
from cvcompare.options import OUTPUT, Option, Options, is_left_out, make_options, options_of


@contextmanager
def configured(command: str, keywords: Mapping[str, Any]) -> Iterator[Options]:
    """The options from the keywords and their rule file. A refusal inside says what the file had set."""
    path = keywords.get("config")
    stored = {} if path is None else read_rule_file(path, command)
    stored = {key: value for key, value in stored.items() if is_left_out(keywords.get(key))}
    try:
        yield make_options(command, {**keywords, **stored})
    except InputError as refusal:
        if keys := [key for key in stored if re.search(rf"{flag_of(key)}(?![\w-])", str(refusal))]:
            advice = (
                f"{path} sets {listing(keys)}. Change it there, since a flag would replace the key's whole "
                "value."
            )
            refusal.fix = sentences(refusal.fix, advice)
        raise


def read_rule_file(path: object, command: str) -> dict[str, Any]:
    """The keywords that the file holds. Each is checked, even if a flag is to replace it."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"config takes the path of a TOML file, not a {type(path).__name__}.")
    declared, keywords = _keys_of(command), {}
    for key, value in _table(Path(path)).items():
        if key not in declared:
            raise _unknown_key(Path(path), key, command)
        try:
            keywords[key] = _checked(key, value, declared[key], Path(path).parent)
        except InputError as error:
            problem = error.problem.replace(flag_of(key), key)
            raise InputError(f"{path} has a bad value for {key}: {problem}", error.fix) from error
    return keywords


def _keys_of(command: str) -> dict[str, Option]:
    return {key: option for key, option in options_of(command).items() if key not in ("config", "cv")}


def _table(path: Path) -> dict[str, Any]:
    try:
        table: Any = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(
            f"The rule file {path} cannot be read: {error.strerror}.", "Check the path."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The rule file {path} is not valid TOML: {error}.",
            'Save it as UTF-8, with lines such as require = "better".',
        ) from error
    if path.name == "pyproject.toml" or list(table) == ["tool"]:
        match table:
            case {"tool": {"cvcompare": dict(own)}}:
                table = own
            case _:
                raise InputError(f"{path} has no table [tool.cvcompare].", "Add it, with the rule under it.")
    if not table:
        raise InputError(f"{path} sets nothing for cvcompare.", 'Add lines such as require = "better".')
    return dict(table)


def _unknown_key(path: Path, key: str, command: str) -> InputError:
    problem = f"{path} has the key {key}, which a rule file for `{command}` does not take."
    if others := [f"`{other}`" for other in OUTPUT.commands if key in _keys_of(other)]:
        return InputError(f"{problem} It is for {listing(others)}.", "Keep a rule file for each command.")
    (nearest,) = difflib.get_close_matches(key.lower(), _keys_of(command), 1, cutoff=0)
    return InputError(problem, f"The nearest key is {nearest}. `cvcompare {command} --help` lists them all.")


def _checked(key: str, value: Any, option: Option, folder: Path) -> Any:
    """The value as Python would pass it."""
    if _is_empty(value):  # That would switch off a gate, or a part of one, in silence.
        raise InputError("it is empty.", "Fill it in, or remove it.")
    if isinstance(value, dict):
        value = _dotted(value)
    if option.kind.typed_as is Path or key == "metric":
        locate = partial(_located, key, folder)
        value = list(map(locate, value)) if option.kind.repeats and isinstance(value, list) else locate(value)
    parsed = option.kind.parse(key, value)
    if isinstance(parsed, tuple) and any(isinstance(each, SideArray) for each in parsed):
        raise InputError(f"it must name each column once, in quotes, not {value!r}.")
    return value


def _is_empty(value: object) -> bool:
    if isinstance(value, dict):
        return not value or any(map(_is_empty, value.values()))
    return value == []


def _located(key: str, folder: Path, name: object) -> str:
    """Paths start from the rule file's folder, so that it works from any other."""
    if not isinstance(name, str):
        raise InputError(f"it must be text in quotes, not {name!r}.")
    is_path = names_a_function(name) if key == "metric" else name != "-"
    return str(folder / name) if is_path else name


def _dotted(table: dict[str, Any]) -> dict[str, Any]:
    """TOML reads `scores.match = 1` as a table in a table, where a user means one name with a dot."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{rest}": each for rest, each in _dotted(value).items()}
        else:
            flat[name] = value
    return flat
