import pytest

from cvcompare._util.names import short_names


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (
            [
                f"{{'clf__learning_rate': {rate}, 'clf__max_depth': {depth}, 'clf__min_child_samples': 20}}"
                for rate, depth in [(0.1, 3), (0.3, 6)]
            ],
            ["learning_rate=0.1 max_depth=3", "learning_rate=0.3 max_depth=6"],
        ),
        (["{'a__n': 1, 'b__n': 2}", "{'a__n': 2, 'b__n': 1}"], ["a__n=1 b__n=2", "a__n=2 b__n=1"]),
        (
            [
                f"learning_rate={rate} min_child_samples=20 booster={kind}"
                for rate, kind in [(1, "dart"), (2, "gbdt")]
            ],
            ["learning_rate=1 booster=dart", "learning_rate=2 booster=gbdt"],
        ),
    ],
    ids=["a pipeline", "two steps with one setting", "bare settings"],
)
def test_a_setting_keeps_its_key(names, shown):
    assert list(short_names(names, [None, None]).values()) == shown
