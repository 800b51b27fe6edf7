"""Names, lists and figures, written for people."""

import math
import re
import shlex
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Control characters, line separators, direction overrides, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
WORD = re.compile(r"\d+|[A-Z]+(?=Loss|Error)|[A-Z]*(?:(?![A-Z])[^\W\d_])+|[A-Z]+|@")


def words(name: str) -> list[str]:
    """In lower case: xgb, val and auc of xgbVal-AUC."""
    return [word.lower() for word in WORD.findall(name.replace("²", "2"))]


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shortened(text: str, most: int = 80) -> str:
    return text if len(text) <= most else text[: most - 4] + " ..."


def first_few[Item](items: Sequence[Item], most: int) -> Sequence[Item]:
    """The items that `listing` spells out. It never says "and 1 more"."""
    return items if len(items) == most + 1 else items[:most]


def listing(items: Iterable[str], most: int = 8, total: int | None = None, last: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more'. Pass `total` when `items` are only the first few."""
    shown = [shortened(item) for item in items]
    total = len(shown) if total is None else total
    shown = shown if total == most + 1 else shown[:most]
    if total > len(shown):
        shown.append(f"{total - len(shown):,} more")
    return "".join(shown) if len(shown) < 2 else f"{', '.join(shown[:-1])} {last} {shown[-1]}"


def sentences(*parts: str) -> str:
    """The parts that are not empty, with a space between."""
    return " ".join(filter(None, parts))


def grouped[Key, Item](pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    """The items of each key, so that those which share a phrase can share a sentence."""
    found: dict[Key, list[Item]] = {}
    for key, item in pairs:
        found.setdefault(key, []).append(item)
    return found


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def flag(name: str, *value: str) -> str:
    """A flag that can be pasted into a shell. A value in two parts is written COL=VALUE."""
    return f"{name} {shlex.quote('='.join(value))}"


def decimals_for(value: float) -> int:
    """The decimal places that show three significant digits."""
    return max(0, 2 - math.floor(math.log10(abs(float(f"{value:.2e}"))))) if value else 0


def format_number(value: float, decimals: int = 0, *, signed: bool = False) -> str:
    """At least three significant digits, and at least `decimals` places."""
    sign = "+" if signed and value else ""
    own = decimals_for(value)
    if own > 8 or abs(value) >= 1e12:
        return f"{value:{sign}.{min(12, 2 + max(0, decimals - own))}e}"
    return f"{value + 0.0:{sign},.{max(own, min(decimals, 12))}f}"


def percent(share: float) -> str:
    """A chance. Neither a simulation nor a normal curve can vouch for the far tails."""
    if share < 0.001:
        return "<0.1%"
    return ">99.9%" if share > 0.999 else f"{share:.1%}"


def p_value(p: float) -> str:
    return format_number(p) if p >= 1e-4 else "<0.0001"


def roughly(count: int) -> str:
    """An estimate, to two significant digits."""
    return f"{round(count, 2 - len(str(count))):,}" if count < 10**15 else f"{count:.1e}"


@lru_cache(maxsize=1 << 17)
def plain(name: str) -> str:
    """The form in which two spellings of a name are the same."""
    return "_".join(words(name))


def has_words(name: str, part: str) -> bool:
    """Whether `part` stands in the name as whole words."""
    return f"_{plain(part)}_" in f"_{plain(name)}_"
