"""What several test files share."""

from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cvcompare

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"

# Most wins for the first, and the better mean for the second.
A = [4.0, 4.2, 3.8, 4.1, 5.4]
B = [4.1, 4.35, 4.0, 4.35, 4.2]


def story(name):
    return [SAMPLES / name / "a.csv", SAMPLES / name / "b.csv"]


def per_split(scores, header="split,mse"):
    return header + "\n" + "".join(f"{split},{score}\n" for split, score in enumerate(scores, 1))


def gains(result):
    return [split.gain for split in result.comparisons[0].splits]


def assert_reads_as_a_and_b(result):
    assert gains(result) == pytest.approx(np.subtract(A, B))


def codes(result):
    return {caution.code for caution in result.cautions}


def losses(a, b, columns=None, **options):
    """Compare per-row losses, with further columns if given."""
    table = pd.DataFrame({"id": np.arange(len(a)), "a_loss": a, "b_loss": b, **(columns or {})})
    return cvcompare.compare_rows(table, **options)


@contextmanager
def refused(*words):
    """The input error, with each of these in its message as the command prints it."""
    with pytest.raises(cvcompare.InputError) as refusal:
        yield
    message = refusal.value.message()
    assert all(word in message for word in words), message


def offered(compare, *inputs, **options):
    """The flags of each choice of the refusal."""
    with pytest.raises(cvcompare.InputError) as refusal:
        compare(*inputs, **options)
    return [" ".join(choice.flags) for choice in refusal.value.choices]
