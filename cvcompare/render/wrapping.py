"""Where a long name may break: after a separator, and never inside a word."""

import re

from rich.cells import cell_len


def pieces(text: str) -> list[str]:
    return re.findall(r"[^\s_/,-]*[\s_/,-]*", text)


def broken(text: str, width: int) -> str:
    """Text with a word too long for the width, on several lines. Other text can wrap at its spaces."""
    if all(cell_len(word) <= width for word in text.split()):
        return text
    lines = [""]
    for piece in pieces(text):
        if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)
