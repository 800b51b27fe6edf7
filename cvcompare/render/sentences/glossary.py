"""The terms of a report, for a reader who has no statistics."""

import re

from cvcompare.render.formatter import Formatter

# The pattern that finds a term in a report, its name, and what it means.
_TERMS = [
    ("gain", "Gain", "How much better the candidate scores than the baseline. A negative gain means that it "
     "scores worse, whichever way the metric runs."),
    ("interval", "{level} interval", "Other data would give a somewhat different gain. This is the range in "
     "which the true gain plausibly lies. If it includes zero, the difference may be only luck."),
    ("p-value|adjusted p", "p-value", "How often luck alone would give a difference this large, if the "
     "models were equally good. The smaller it is, the harder it is to put the difference down to luck."),
    ("SE", "SE", "The standard error: how far luck typically moves the gain. A paired SE compares the models "
     "on the same data, so that the luck which they share cancels."),
    ("SD", "SD", "The standard deviation: how far single values typically are from their mean."),
    ("undecided|too close to call", "Undecided, or too close to call", "There is too little data to say "
     "which model is better. That does not show that they are equal."),
    ("not confirmed", "Not confirmed", "The main test finds a result, but a further check shows that luck "
     "could still explain it."),
    ("contender", "Contender", "A model that scores below the leader, but may really be as good."),
    ("margin", "Margin", "The largest difference that was declared not to matter."),
    ("gate", "Gate", "The conditions that the candidate has to meet, which were set beforehand."),
    ("mean rank", "Mean rank", "A model's place on each data set, averaged. The best possible is 1."),
    ("gap", "Gap", "The score on the public leaderboard, minus the score on your own data."),
]  # fmt: skip


def terms_in(text: str, form: Formatter) -> dict[str, str]:
    """Those that the text uses, with their meanings."""
    return {
        term.format(level=form.level): meaning
        for pattern, term, meaning in _TERMS
        if re.search(rf"\b({pattern})\b", text, re.IGNORECASE)
    }
