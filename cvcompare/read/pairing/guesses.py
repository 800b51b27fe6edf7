"""Ranked guesses, for map@K: which of each row's first K guesses are right."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvcompare._util.arrays import Floats, Ints, Mask
from cvcompare.read.files.labels import Text


def hits_of_probabilities(y_true: Ints, columns: list[Floats], k: int) -> Floats:
    """A true class that ties with others has an equal share of each of the places that they span."""
    of_truth = np.zeros(len(y_true))
    for number, column in enumerate(columns):
        np.copyto(of_truth, column, where=y_true == number)
    ahead, tied = np.zeros((2, len(y_true)), np.int32)
    for column in columns:
        ahead += column > of_truth
        tied += column == of_truth
    places = np.arange(min(k, len(columns)))[:, None]
    is_there = (ahead <= places) & (places < ahead + tied) & (y_true >= 0)
    return np.asarray(is_there / np.maximum(tied, 1)).T


def hits_of_text(truth: Text, guesses: Text, k: int) -> tuple[Ints, Mask]:
    """Both hold labels separated by spaces. Also returns how many labels are right for each row."""
    right, guessed = pc.ascii_split_whitespace(truth), pc.list_slice(pc.ascii_split_whitespace(guesses), 0, k)
    words = pa.concat_arrays([right.flatten(), guessed.flatten()]).dictionary_encode()
    right_codes, guessed_codes = np.split(np.asarray(words.indices), [len(right.flatten())])
    right_rows, rows = _rows(right), _rows(guessed)
    places = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(truth)))[rows]
    # One number for each pair of a row and a label.
    wanted = right_rows * len(words.dictionary) + right_codes
    wanted = wanted if len(wanted) == len(truth) else np.unique(wanted)
    pairs = rows * len(words.dictionary) + guessed_codes
    found = np.flatnonzero(wanted.take(np.searchsorted(wanted, pairs), mode="clip") == pairs)
    found = found[np.unique(pairs[found], return_index=True)[1]]  # A label that is guessed twice counts once.
    hits = np.zeros((int(places.max(initial=0)) + 1, len(truth)), bool)
    hits[places[found], rows[found]] = True
    return np.bincount(wanted // len(words.dictionary), minlength=len(truth)), hits.T


def _rows(lists: Any) -> Ints:
    return np.arange(len(lists)).repeat(np.asarray(pc.list_value_length(lists)))
