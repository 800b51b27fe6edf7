"""A document as Markdown, for a pull request, and as HTML, for a notebook."""

import re
from collections.abc import Callable
from html import escape

from cvcompare._util.text import printable
from cvcompare.render.blocks import Block, Cell, Paragraph, Span, Table, Words
from cvcompare.render.document import document
from cvcompare.render.formats.ruler import ruler
from cvcompare.render.formatter import COMMENT, PAPER, SCREEN
from cvcompare.render.screen import Screen
from cvcompare.report import Report

_BOLD = ("strong", "good", "bad", "unsure")
_SPAN_WIDTH = 25
# Markup, and the marks that make a link, a list, a formula or an emoji of plain text.
_ALIVE = re.compile(r"[\\`*_\[\]<>|&~$#!]|:(?=\S)|(?<=www)\.|^[-+=](?![\d.])|(?<=^\d)[.)](?= )")


def _escaped(text: str) -> str:
    # No backslash stops GitHub from making a mention of @name, or a reference of #1; a word joiner does.
    return re.sub(r"[@#](?=\w)", r"\g<0>&#8288;", _ALIVE.sub(r"\\\g<0>", printable(text)))


def _cells(
    table: Table, words: Callable[[Words], str], code: Callable[[str], str], screen: Screen
) -> list[list[str]]:
    """The header, then the rows."""
    scale = ruler(table, _SPAN_WIDTH, ascii_only=screen.ascii_only)

    def written(cell: Cell) -> str:
        # Ordinary spaces would collapse, and move the bars.
        return (
            code(scale.drawn(cell).replace(" ", "." if screen.ascii_only else "\xa0"))
            if isinstance(cell, Span)
            else words(cell)
        )

    header: list[Cell] = [
        Words(scale.heading.strip() if column.kind == "spans" else column.heading) for column in table.columns
    ]
    return [list(map(written, row)) for row in (header, *table.rows, *table.footer)]


def markdown(report: Report, screen: Screen) -> str:
    """Short until it is opened, to suit a pull request."""
    short, whole = document(report, COMMENT), document(report, PAPER)
    notes = [block for block in (*short.key, *short.main) if _is_small_print(block)]
    top = [*short.answer, *short.cautions, *(block for block in short.main if block not in notes)]
    parts = [_markdown_block(block, screen) for block in top]
    if small_print := " ".join(block.words.text for block in notes if isinstance(block, Paragraph)):
        parts.append(f"<sub>{_escaped(small_print)}</sub>")
    rest = [*whole.body, *whole.method]
    if whole.main == short.main:
        rest = [block for block in rest if block not in short.main]
    if rest:
        details = (_markdown_block(block, screen) for block in rest)
        parts += ["<details><summary>Details</summary>", *details, "</details>"]
    return "\n\n".join(parts) + "\n"


def _is_small_print(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.words.tone == "quiet"


def _markdown_block(block: Block, screen: Screen) -> str:
    def words(cell: Words) -> str:
        text = _escaped(cell.text.strip())  # Bold must not start or end with a space.
        return f"**{text}**" if cell.tone in _BOLD and text else text

    if isinstance(block, Paragraph):
        return f"{_escaped(block.marker)} {words(block.words)}".strip()
    header, *rows = _cells(block, words, lambda text: "`" + text.replace("|", "\\|") + "`", screen)
    rule = ["--:" if column.kind == "figures" else ":--" for column in block.columns]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def html(report: Report) -> str:
    def words(cell: Words) -> str:
        text = escape(printable(cell.text))
        return f"<b>{text}</b>" if cell.tone in _BOLD else text

    def row(tag: str, cells: list[str], table: Table) -> str:
        sides = ("right" if column.kind == "figures" else "left" for column in table.columns)
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:{s}">{c}</{tag}>' for c, s in zip(cells, sides, strict=True))
            + "</tr>"
        )

    parts = []
    for block in document(report, SCREEN).blocks:
        if isinstance(block, Paragraph):
            parts.append(f"<p>{block.marker} {words(block.words)}</p>")
            continue
        header, *rows = _cells(block, words, lambda text: f"<code>{text}</code>", Screen())
        lines = [row("th", header, block)] if block.has_header else []
        parts.append("<table>" + "".join(lines + [row("td", cells, block) for cells in rows]) + "</table>")
    # These classes keep a notebook from reading dollar signs as mathematics.
    return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(parts) + "</div>"
