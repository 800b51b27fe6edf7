"""A document as Markdown, for a pull request."""

import re
from dataclasses import replace

from cvcompare._util.text import counted, printable, shortened
from cvcompare.render.blocks import Block, Cell, Paragraph, Table, Words, say
from cvcompare.render.document import document
from cvcompare.render.formats.ruler import ruler
from cvcompare.render.formatter import COMMENT, WHOLE
from cvcompare.render.screen import Screen
from cvcompare.report import Report

_BOLD = ("strong", "good", "bad", "unsure")
_SPAN_WIDTH = 25
# Markup, and the marks that make a link, a list, a formula or an emoji of plain text.
_ALIVE = re.compile(r"[\\`*_\[\]<>|&~$#!]|:(?=\S)|(?<=www)\.|^[-+=](?![\d.])|(?<=^\d)[.)](?= )")
# No backslash stops GitHub from making a mention of @name, or a reference of #1 or GH-1. A word joiner does.
_REFERENCE = re.compile(r"[@#](?=\w)|(?i:gh)(?=-\d)")
_LONGEST_COMMENT = 65_000  # GitHub's limit is 65,536. The rest is room for a heading.
_MOST_LINES = 3_000  # No longer table could fit.
_LONGEST_TEXT = 1_000  # Of a cell or a paragraph, in a report that is too long.


def _escaped(text: str) -> str:
    return _REFERENCE.sub(r"\g<0>&#8288;", _ALIVE.sub(r"\\\g<0>", printable(text)))


def _cells(table: Table, screen: Screen) -> list[list[str]]:
    """The header, then the rows."""
    scale = ruler(table, _SPAN_WIDTH, ascii_only=screen.ascii_only)

    def written(cell: Cell) -> str:
        if isinstance(cell, Words):
            return _words(cell)
        # Ordinary spaces would collapse, and move the bars.
        drawn = scale.drawn(cell).replace(" ", "." if screen.ascii_only else "\xa0")
        return "`" + drawn.replace("|", "\\|") + "`"

    header: list[Cell] = [
        Words(scale.heading.strip() if column.kind == "spans" else column.heading) for column in table.columns
    ]
    return [list(map(written, row)) for row in (header, *table.rows, *table.footer)]


def _words(cell: Words) -> str:
    text = _escaped(cell.text.strip())  # Bold must not start or end with a space.
    return f"**{text}**" if cell.tone in _BOLD and text else text


def markdown(report: Report, screen: Screen) -> str:
    """Short until it is opened, to suit a pull request, and never too long for a comment on one."""
    short, whole = document(report, COMMENT), document(report, WHOLE)
    notes = [block for block in (*short.key, *short.main) if _is_small_print(block)]
    top = [*short.answer, *short.cautions, *(block for block in short.main if block not in notes)]
    small_print = " ".join(block.words.text for block in notes if isinstance(block, Paragraph))
    rest = [*whole.body, *whole.method]
    if whole.main == short.main:
        rest = [block for block in rest if block not in short.main]
    return _within_the_limit(top, small_print, rest, screen)


def _within_the_limit(top: list[Block], small_print: str, rest: list[Block], screen: Screen) -> str:
    most = max([len(rest), *(len(block.rows) for block in (*top, *rest) if isinstance(block, Table))])
    if most <= _MOST_LINES and _fits(text := _comment(top, small_print, rest, screen)):
        return text
    most, small_print = min(most, _MOST_LINES), shortened(small_print, _LONGEST_TEXT)
    while True:
        details = _cut(rest[:most], most) + [_left_out("further tables and notes")] * (len(rest) > most)
        text = _comment(_cut(top, most), small_print, details, screen)
        if _fits(text) or not most:
            return text
        # One long table shrinks in step with `most`. Many tables shrink faster, so the steps stay small.
        most = int(most * max(0.4, 0.97 * _LONGEST_COMMENT / len(text.encode())))


def _fits(text: str) -> bool:
    return len(text.encode()) <= _LONGEST_COMMENT


def _comment(top: list[Block], small_print: str, rest: list[Block], screen: Screen) -> str:
    parts = [_markdown_block(block, screen) for block in top]
    if small_print:
        parts.append(f"<sub>{_escaped(small_print)}</sub>")
    if rest:
        details = (_markdown_block(block, screen) for block in rest)
        parts += ["<details><summary>Details</summary>", *details, "</details>"]
    return "\n\n".join(parts) + "\n"


def _cut(blocks: list[Block], most: int) -> list[Block]:
    """With only the first `most` lines of each table, and only the start of any very long text."""

    def brief(words: Words) -> Words:
        return replace(words, text=shortened(words.text, _LONGEST_TEXT))

    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Paragraph):
            kept.append(replace(block, words=brief(block.words)))
            continue
        if most:
            rows = [[brief(c) if isinstance(c, Words) else c for c in row] for row in block.rows[:most]]
            kept.append(replace(block, rows=rows))
        if len(block.rows) > most:
            kept.append(_left_out(counted(len(block.rows) - most, "more line")))
    return kept


def _left_out(what: str) -> Paragraph:
    return say(f"Not shown, to fit a comment: {what}. The JSON report is whole.")


def _is_small_print(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.words.tone == "quiet"


def _markdown_block(block: Block, screen: Screen) -> str:
    if isinstance(block, Paragraph):
        return f"{_escaped(block.marker)} {_words(block.words)}".strip()
    header, *rows = _cells(block, screen)
    rule = ["--:" if column.kind == "figures" else ":--" for column in block.columns]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
