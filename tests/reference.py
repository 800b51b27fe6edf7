"""Writes the references of the flags and of the Python API from the code. `make docs` runs it."""

import inspect
import re

import click

import cvcompare
from cvcompare._util.text import grouped
from cvcompare.cli.commands import COMMANDS
from cvcompare.options import OUTPUT, options_of
from tests.keywords import FUNCTIONS
from tests.support import ROOT

MARK = "<!-- `make docs` writes the rest of this page from the code. -->\n"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def as_markdown(text):
    """Help text, with what one would type set as code."""
    text = re.sub(r"\[default: (.*?)\]", r"Default: \1.", text).replace("[repeatable]", "Can be repeated.")
    typed = r"--[a-z-]+|'[^' ]+'|\w+=\w+|FILE\.py:FUNCTION|patient_id|test\.p|!=|[<>]=?|(?<= )\.[a-z]+"
    return re.sub(typed, r"`\g<0>`", text)


def usage_of(flag):
    names = ", ".join(flag.opts)
    if flag.is_flag:
        return names
    return f"{names} {flag.metavar or '|'.join(flag.type.choices)}"


def flags():
    uses = grouped(
        ((flag.section.title, usage_of(flag), flag.help), command.name)
        for command in COMMANDS
        for flag in command.params
        if isinstance(flag, click.Option)
    )
    sections = grouped(
        (title, [f"`{usage}`", "all" if len(names) == len(COMMANDS) else ", ".join(names), as_markdown(text)])
        for (title, usage, text), names in uses.items()
    )
    sections[OUTPUT.title] = sections.pop(OUTPUT.title)  # Last, as in --help.
    return [
        f"## {title}\n\n{table(['Flag', 'Commands', 'Meaning'], rows)}" for title, rows in sections.items()
    ]


def described(thing):
    """The opening of a docstring, and its sections by heading."""
    opening, *rest = re.split(r"^(\w+):\n", inspect.getdoc(thing), flags=re.MULTILINE)
    return opening.strip(), dict(
        zip(rest[::2], map(inspect.cleandoc, ("\n" + s for s in rest[1::2])), strict=True)
    )


def entries(section):
    """The `name: text` entries of a section."""
    found = re.findall(r"^(\S+): (.*(?:\n .*)*)", section, re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in found}


def function(name, command):
    opening, sections = described(getattr(cvcompare, name))
    positional = {
        key: text for key, text in entries(sections["Args"]).items() if key not in options_of(command)
    }
    return [
        f"### `{name}({', '.join([*positional, '**keywords'])})`",
        opening,
        *(f"- `{key}`: {text}" for key, text in positional.items()),
        f"**Returns:** {' '.join(sections['Returns'].split())}",
        f"```pycon\n{sections['Example']}\n```",
    ]


def keywords():
    uses = grouped(
        ((keyword, option.described), f"`{name}`")
        for name, command in FUNCTIONS.items()
        for keyword, option in options_of(command).items()
    )
    rows = [
        [f"`{keyword}`", "all" if len(names) == len(FUNCTIONS) else ", ".join(names), as_markdown(text)]
        for (keyword, text), names in sorted(uses.items())
    ]
    return table(["Keyword", "Functions", "Meaning"], rows)


def result():
    rows = []
    for name, member in vars(cvcompare.Result).items():
        if inspect.isfunction(member) and not name.startswith("_"):
            parameters = member.__code__.co_varnames[1 : member.__code__.co_argcount]
            rows.append([f"`{name}({', '.join(parameters)})`", " ".join(described(member)[0].split())])
        elif isinstance(member, property):
            rows.append([f"`{name}`", described(member)[0]])
    return table(["Member", "Meaning"], rows)


def api():
    attributes = entries(described(cvcompare.InputError)[1]["Attributes"])
    return [
        "## Functions",
        *(part for name, command in FUNCTIONS.items() for part in function(name, command)),
        "## Keywords",
        keywords(),
        "## `Result`",
        described(cvcompare.Result)[0],
        result(),
        "## `InputError`",
        described(cvcompare.InputError)[0],
        table(["Attribute", "Holds"], [[f"`{name}`", text] for name, text in attributes.items()]),
        "## `GateFailed`",
        described(cvcompare.GateFailed)[0],
    ]


REFERENCES = {"flags.md": flags, "api.md": api}


def current(name):
    """The page as it should be: its own opening, and then the reference."""
    opening = (ROOT / "docs" / name).read_text("utf-8").partition(MARK)[0]
    return f"{opening}{MARK}\n" + "\n\n".join(REFERENCES[name]()) + "\n"


if __name__ == "__main__":
    for page in REFERENCES:
        (ROOT / "docs" / page).write_text(current(page), "utf-8")
