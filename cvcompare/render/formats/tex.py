"""Plain text as LaTeX that pdflatex takes with no package, and how wide it will be."""

import re
import unicodedata

from cvcompare._util.text import printable

_SIGNS = dict(
    re.findall(
        r"(\S)(\w+)",
        "≥geq ≤leq ≠neq ≈approx ±pm ∓mp ∞infty →to ←gets ↔leftrightarrow ↑uparrow ↓downarrow ⇒Rightarrow "
        "\xd7times ÷div ·cdot ⋅cdot ∈in ∑Sigma ∏Pi √surd ∂partial ∇nabla †dagger \u223csim ≡equiv ∩cap "
        "\u222acup ⊂subset ⊕oplus ⊗otimes ∆Delta \u2113ell",
    )
)
# In the order of Unicode. A letter that looks like a Latin one has no command.
_GREEK = {
    0x3B1: "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma "
    "tau upsilon phi chi psi omega",
    0x391: "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega",
}
_SIGNS |= {chr(at): name for first, names in _GREEK.items() for at, name in enumerate(names.split(), first)}
_ESCAPES = {
    **{sign: f"$\\{name}$" if len(name) > 1 else name for sign, name in _SIGNS.items()},
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[*`"},  # These would be options of a line's end, or make a ligature.
    **{mark: mark for mark in "°€£¥§©®™\u2013\u2014\u2018\u2019“”"},  # LaTeX knows these by itself.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r'\texttt{"}',
    "\u2212": "$-$",
}
# In ems, of Computer Modern. Any other small letter or digit is about half an em.
_WIDTHS = {" ": 0.34, **dict.fromkeys(".,:;'il[]", 0.28), **dict.fromkeys("fjrst()", 0.39)}
_WIDTHS |= {**dict.fromkeys("bdhknpu", 0.56), **dict.fromkeys("mw+-=<>%&@#", 0.8), **dict.fromkeys("MW", 1.0)}


def escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", printable(text))))


def _character(character: str) -> str:
    if character in _ESCAPES or character.isascii():
        return _ESCAPES.get(character, character)
    plain = unicodedata.normalize("NFKC", character)
    if plain != character:  # Such as a raised 2, or the sign for micro.
        kind = unicodedata.decomposition(character).partition(" ")[0]
        command = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(kind, "")
        return f"{command}{{{escaped(plain)}}}"
    if (unaccented := unicodedata.normalize("NFD", character)[0]) in _SIGNS and character.isalpha():
        return _ESCAPES[unaccented]
    if unicodedata.category(character)[0] in "LM":  # A letter of another script needs the user's own font.
        return character
    return f"({unicodedata.name(character, 'sign').lower()})"


def width(text: str) -> float:
    """In ems, erring on the wide side."""
    text = re.sub(r"[^\x00-\x7f]", lambda found: _as_printed(found[0]), printable(text))
    return sum(_WIDTHS.get(each, 0.76 if each.isupper() else 0.51) for each in text)


def _as_printed(character: str) -> str:
    written = _character(character)
    return written if written.startswith("(") else "m"
