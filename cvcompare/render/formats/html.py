"""A document as HTML: a whole page that loads nothing, or a piece of a notebook."""

import re
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib.resources import files

from cvcompare._util.text import printable
from cvcompare.render.blocks import Block, Cell, Paragraph, Span, Table, Words
from cvcompare.render.document import document, reading_plan, with_keywords
from cvcompare.render.formatter import SCREEN, WHOLE, Formatter
from cvcompare.render.plots import can_plot, svg_for_a_page
from cvcompare.render.screen import Screen
from cvcompare.render.sentences.glossary import terms_in
from cvcompare.render.sentences.paper import methods, references
from cvcompare.render.sentences.titles import title
from cvcompare.report import Report

_BOLD = ("strong", "good", "bad", "unsure")
_FILLS = {"baseline": "#E69F00", "candidate": "#0072B2"}
_LONG_WORD = re.compile(r"\S{19}")  # It may break anywhere, so that its table fits.
_SPAN_WIDTH = 160  # In pixels.
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
{body}
</body>
</html>
"""


def page(report: Report, _: Screen) -> str:
    """The answer first, and the small print last."""
    whole = document(report, WHOLE)
    if report.explains:
        heading, parts = "How the inputs are read", [_blocks(whole.blocks)]
    else:
        form = Formatter(report.metrics, WHOLE)
        heading, paragraph = title(form), methods(form)
        tones = [each.words.tone for each in whole.answer]
        terms = terms_in(" ".join(_wording([*whole.answer, *whole.body])), form)
        parts = [
            f'<div class="answer {"bad" if "bad" in tones else tones[0]}">{_blocks(whole.answer)}</div>',
            _section("Cautions", _blocks(whole.cautions)),
            _picture(report, heading),
            _section("The figures", _blocks([*whole.key, *whole.body])),
            _section("What the terms mean", _definitions(terms)),
            _section("How the data was read", _readings(report, whole.method)),
            _section("Methods", f"<p>{_text(paragraph)}</p>"),
            _section("References", "".join(f"<p>{_text(each)}</p>" for each in references(paragraph))),
        ]
    body = "\n".join([f"<h1>{_text(heading)}</h1>", *filter(None, parts)])
    style = (files(__package__) / "page.css").read_text("utf-8")
    # Entities keep the page whole on a pipe of any encoding.
    text = _PAGE.format(title=_text(heading), style=style, body=body)
    return text.encode("ascii", "xmlcharrefreplace").decode()


def notebook(report: Report) -> str:
    blocks = with_keywords(document(report, SCREEN).blocks, report)
    # These classes keep a notebook from reading dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{_blocks(blocks)}</div>'


def _text(text: str) -> str:
    return escape(printable(text))


def _section(heading: str, content: str) -> str:
    return f"<section>\n<h2>{heading}</h2>\n{content}\n</section>" if content else ""


def _wording(blocks: list[Block]) -> set[str]:
    """The report's own words, without the columns of names."""
    found = set()
    for block in blocks:
        if isinstance(block, Paragraph):
            found.add(block.words.text)
            continue
        for place, column in enumerate(block.columns):
            found.add(column.heading)
            if column.kind == "text" or not block.has_header:
                found |= {cell.text for row in block.rows if isinstance(cell := row[place], Words)}
    return found


def _definitions(terms: dict[str, str]) -> str:
    lines = "".join(f"<dt>{_text(term)}</dt><dd>{_text(meaning)}</dd>\n" for term, meaning in terms.items())
    return f"<dl>\n{lines}</dl>" if lines else ""


def _picture(report: Report, heading: str) -> str:
    if not can_plot():
        return '<p class="quiet">For a plot here, install matplotlib and make the page again.</p>'
    # As an image, nothing in it can run, whatever the names in it are.
    source = "data:image/svg+xml;base64," + b64encode(svg_for_a_page(report)).decode()
    return f'<img alt="A plot of the figures below: {_text(heading)}" src="{source}">'


def _readings(report: Report, summary: list[Paragraph]) -> str:
    parts = [f"<p>{_text(each.words.text)}</p>" for each in summary if each.words.text]
    for facts, columns in map(reading_plan, report.reading):
        parts.append(f"<details><summary>{_text(facts.words.text)}</summary>{_table(columns)}</details>")
    return "\n".join(parts)


def _blocks(blocks: Iterable[Block]) -> str:
    return "\n".join(_table(each) if isinstance(each, Table) else _paragraph(each) for each in blocks)


def _words(words: Words) -> str:
    text = _text(words.text)
    return f'<b class="{words.tone}">{text}</b>' if words.tone in _BOLD else text


def _paragraph(block: Paragraph) -> str:
    return f'<p class="{block.words.tone}">{f"{block.marker} {_words(block.words)}".strip()}</p>'


def _table(table: Table) -> str:
    extent = table.extent

    def row(tag: str, cells: list[Cell]) -> str:
        written = []
        for cell, column in zip(cells, table.columns, strict=True):
            content = _drawn(cell, extent) if isinstance(cell, Span) else _words(cell)
            side = "right" if column.kind == "figures" else "left"  # A notebook has no style sheet of ours.
            is_long = isinstance(cell, Words) and _LONG_WORD.search(cell.text)
            kind = f"{column.kind} long" if is_long else column.kind
            written.append(f'<{tag} class="{kind}" style="text-align:{side}">{content}</{tag}>')
        return f"<tr>{''.join(written)}</tr>\n"

    parts = [f"<caption>{_text(table.title)}</caption>"] if table.title else []
    if table.has_header:
        parts.append(f"<thead>{row('th', [Words(column.heading) for column in table.columns])}</thead>")
    for tag, lines in (("tbody", table.rows), ("tfoot", table.footer)):
        parts.append(f"<{tag}>{''.join(row('td', line) for line in lines)}</{tag}>")
    return f'<div class="scroll"><table>{"".join(parts)}</table></div>'


def _drawn(span: Span, extent: tuple[float, float]) -> str:
    """A bar, or an interval with its point, beside a line at zero."""

    def x(value: float) -> float:
        return round(4 + (_SPAN_WIDTH - 8) * (value - extent[0]) / (extent[1] - extent[0] or 1), 1)

    colour, thickness = _FILLS.get(span.tone, "#777777"), 10 if span.point is None else 2
    shapes = f'<path d="M{x(0)} 0V16" stroke="#999999"/>'
    shapes += f'<path d="M{x(span.low)} 8H{x(span.high)}" stroke="{colour}" stroke-width="{thickness}"/>'
    if span.point is not None:
        shapes += f'<circle cx="{x(span.point)}" cy="8" r="3.5" fill="{colour}"/>'
    return f'<svg width="{_SPAN_WIDTH}" height="16" aria-hidden="true">{shapes}</svg>'
