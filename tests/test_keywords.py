"""In Python, errors and hints name keywords."""

import ast

import pytest

import cvcompare
from cvcompare import keywords
from tests.support import A, B, codes


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Pass --better lower or --better higher.", "Pass better='lower' or better='higher'."),
        ("Name it with --metric, as in --metric rmse.", "Name it with metric=, as in metric='rmse'."),
        ("--worst needs a score.", "worst= needs a score."),
        ("--folds K for folds, or --clip 0.001.", "folds=K for folds, or clip=0.001."),
        ("Pass --role 'a b=unused' or --independent.", "Pass role='a b=unused' or independent=True."),
        ("(--role COL=unused leaves one out)", "(role='COL=unused' leaves one out)"),
        ("Pick two with -a and -b.", "Pick two with baseline= and candidate=."),
        (
            "See `cvcompare rows --by x`, a--by or --nosuch.",
            "See `cvcompare rows --by x`, a--by or --nosuch.",
        ),
    ],
)
def test_flags_in_a_sentence(written, shown):
    assert keywords.in_prose(written) == shown


def test_a_choice_can_be_pasted_into_the_call():
    scores = {"a": [1, 2], "b": [2, 4]}
    with pytest.raises(cvcompare.InputError) as refusal:
        cvcompare.compare_splits(scores)
    assert "--" not in str(refusal.value)
    first = keywords.of_arguments(refusal.value.choices[0].flags)
    assert first in str(refusal.value)
    call = ast.parse(f"f({first})", mode="eval").body
    assert cvcompare.compare_splits(
        scores, **{k.arg: ast.literal_eval(k.value) for k in call.keywords}
    ).models


def test_a_flag_that_repeats_becomes_a_list():
    flags = ["--id", "a", "--id=-b", "--folds", "5", "--by-position"]
    assert keywords.of_arguments(flags) == "id=['a', '-b'], folds=5, by_position=True"


def test_a_printed_result_names_keywords_and_its_data_does_not_change():
    result = cvcompare.compare_splits({"run --seed 1": A, "other": B}, metric="mse")
    assert "folds=K" in repr(result) and "folds=K" in result._repr_html_()
    assert "seed=" not in repr(result)
    assert "--folds K" in result.cautions[-1].message


def test_arrays_in_one_dict_are_not_doubted_for_their_order():
    assert "by-position" not in codes(cvcompare.compare_rows({"a": A, "b": B}, metric="mae"))
    assert "by-position" in codes(cvcompare.compare_rows(A, B, metric="mae"))
