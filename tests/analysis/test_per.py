"""--per and --balance: what becomes a row, what it weighs, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import ndcg_score, roc_auc_score

from cvcompare import compare_rows
from tests.support import codes, offered, refused


def search(queries=40):
    rng = np.random.default_rng(0)
    query, doc = np.indices((queries, 6)).reshape(2, -1)
    target = (doc < 2).astype(int)
    old, new = target * [[0.5], [1.5]] + rng.normal(size=(2, len(doc)))
    names = {"query_id": [f"q{n}" for n in query], "doc_id": doc}
    return pd.DataFrame({**names, "target": target, "old_pred": old, "new_pred": new})


def each_query(table, score=roc_auc_score):
    parts = [part for _, part in table.groupby("query_id", sort=False)]
    return np.array(
        [[score(part.target, part[model]) for part in parts] for model in ("old_pred", "new_pred")]
    )


def per_query(table, metric="auc", **options):
    return compare_rows(table, metric=metric, per="query_id", **options)


def scores(result):
    return [model.score for model in result.models]


def test_the_values_are_tested_as_rows():
    table = search()
    old, new = each_query(table)
    result = per_query(table, worst=1)
    found, interval = result.comparisons[0], stats.ttest_rel(new, old).confidence_interval()
    assert (found.n, result.design.per, result.design.group, result.target) == (
        40,
        "query_id",
        None,
        "target",
    )
    assert (found.test.low, found.test.high) == pytest.approx(interval)
    assert found.worst[0].id == f"q{np.argmin(new - old)}"


@pytest.mark.parametrize("metric", ["auc", roc_auc_score, "spearman", "ndcg@3", "mrr"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_a_value_whose_truth_gives_no_score_is_left_out_and_counted(metric):
    table = search()
    table.loc[table.query_id.isin(["q0", "q7"]), "target"] = 0
    result = per_query(table, metric, better="higher", worst=38)
    rest = per_query(table[~table.query_id.isin(["q0", "q7"])], metric, better="higher", worst=38)
    assert result.comparisons[0].n == 38 and result.comparisons[0].worst == rest.comparisons[0].worst
    assert any("Left out 2 values of query_id" in note and "q0 and q7" in note for note in result.notes)


@pytest.mark.parametrize("models", [["new_pred"], ["old_pred", "new_pred"]])
def test_a_value_that_the_predictions_spoil_is_refused(models):
    table = search()
    table.loc[table.query_id == "q3", models] = 0.5
    with refused("query_id q3"):
        per_query(table, "spearman")


def test_some_value_must_have_a_score():
    with refused("any one value of doc_id"):
        compare_rows(search(), metric="auc", per="doc_id")


def test_each_run_is_scored_by_itself():
    table = search()
    runs = [table, table.assign(old_pred=-table.old_pred, new_pred=table.old_pred)]
    result = per_query(pd.concat(run.assign(seed=seed) for seed, run in enumerate(runs)))
    expected = np.array([each_query(run).mean(axis=1) for run in runs]).T
    assert [[run.score for run in model.run_scores] for model in result.models] == pytest.approx(expected)


def test_a_users_function_gets_its_columns_for_each_value():
    def top_price(y_true, y_pred, price):
        return price[y_pred.argmax()] * y_true[y_pred.argmax()]

    table = search().assign(price=np.arange(240) / 7)
    best = [table.loc[table.groupby("query_id")[model].idxmax()] for model in ("old_pred", "new_pred")]
    found = scores(per_query(table, top_price, better="higher"))
    assert found == pytest.approx([(rows.price * rows.target).mean() for rows in best])


def test_several_targets_are_averaged():
    table = search().assign(y=lambda rows: rows.doc_id % 2)
    models = {
        name: pd.DataFrame({"target": table[name], "y": -table[name]}) for name in ("old_pred", "new_pred")
    }
    truth = table[["target", "y"]]
    result = compare_rows(
        models, truth=truth, target=["target", "y"], metric="auc", per=table.query_id.to_numpy()
    )
    expected = (each_query(table) + 1 - each_query(table.assign(target=table.y))).mean(axis=1) / 2
    assert scores(result) == pytest.approx(expected)


def test_a_column_that_is_constant_within_each_value_carries_over():
    table = search(80)
    number = np.arange(80)
    own = {"team": number // 4, "lang": number % 2, "clicks": 1 + number % 3}
    flags = {"group": "team", "by": "lang", "weight": "clicks"}
    old, new = each_query(table)
    expected = compare_rows(
        pd.DataFrame({"old_score": old, "new_score": new, **own}), better="higher", **flags
    )
    found = per_query(table.assign(**{name: values.repeat(6) for name, values in own.items()}), **flags)
    assert found.design.groups == 20
    assert found.comparisons[0].test.se == pytest.approx(expected.comparisons[0].test.se)
    gains = [[segment.gain for segment in each.comparisons[0].segments] for each in (found, expected)]
    assert gains[0] == pytest.approx(gains[1])


def test_a_group_that_is_left_out_is_not_counted():
    table = search().assign(team=np.arange(10).repeat(24))
    table.loc[table.team == 3, "target"] = 0
    assert per_query(table, group="team").design.groups == 9


@pytest.mark.parametrize("flag", ["by", "group", "weight", "balance", "fold"])
def test_a_flag_for_a_column_that_varies_within_a_value_is_refused(flag):
    with refused("slot varies within a value of query_id"):
        per_query(search().assign(slot=np.arange(240) % 3 + 1), **{flag: "slot"})


def test_the_public_rows_must_be_whole_values_if_they_are_asked_for():
    table = search().drop(columns="doc_id").assign(id=range(240))
    assert per_query(table, public_ids=range(60)).design.public_size == 10
    with refused("public varies"):
        per_query(table, public_ids=range(61))


def test_an_unflagged_column_that_varies_is_named():
    assert any("varies within a value of query_id: doc_id" in note for note in per_query(search()).notes)


@pytest.mark.parametrize(
    ("query", "doc"), [("query_id", "doc_id"), ("qid", "doc_id"), ("qid", "docno"), ("user", "item")]
)
def test_documents_pair_within_their_query(query, doc):
    """As in a retrieval run, each file is in the order of its own scores, and the truth is apart."""
    table = search()
    named = table.rename(columns={"query_id": query, "doc_id": doc})
    runs = {
        name: named[[query, doc, name]].sort_values([query, name]).reset_index(drop=True)
        for name in ("old_pred", "new_pred")
    }
    result = compare_rows(runs, truth=named[[query, doc, "target"]], metric="ndcg@3", per=query)
    assert scores(result) == pytest.approx(
        each_query(table, lambda y, p: ndcg_score([y], [p], k=3)).mean(axis=1)
    )


def test_repeats_of_a_row_are_not_ranked_against_each_other():
    table = search().drop(columns="doc_id").assign(id=range(240))
    with refused("several lines"):
        per_query(pd.concat([table.assign(repeat=1), table.assign(repeat=2)]), "mrr")


@pytest.mark.parametrize("metric", ["auc", "ndcg@3"])
def test_a_reversed_ranking_is_worse_than_a_constant(metric):
    table = search()
    assert "worse-than-constant" not in codes(per_query(table, metric))
    assert "worse-than-constant" in codes(per_query(table.assign(new_pred=-table.new_pred), metric))


def test_ndcg_asks_for_per_and_takes_no_negative_relevance():
    assert offered(compare_rows, search(), metric="ndcg@3")[0] == "--per query_id"
    with refused("a relevance of 0 or more"):
        per_query(search().assign(target=-1), "ndcg")


@pytest.mark.parametrize("name", ["ndcg@10", "mrr", "pass@3", "pass@k", "wape"])
def test_a_column_of_the_metrics_name_is_read_as_it_is(name):
    models = {
        model: pd.DataFrame({"id": range(4), "topic": [0, 0, 0, 1], name: values})
        for model, values in (("a", [0, 0, 0, 1]), ("b", [1, 1, 1, 1]))
    }
    assert scores(compare_rows(models, metric=name)) == [0.25, 1]
    assert scores(compare_rows(models, metric=name, per="topic")) == [0.5, 1]


def test_bare_columns_of_ndcg_are_scores():
    table = pd.DataFrame({"bm25": [0.1, 0.3], "dense": [0.4, 0.2], "hybrid": [0.5, 0.7]})
    assert scores(compare_rows(table, metric="ndcg@10"))[0] == pytest.approx(0.6)


def tries(column="passed"):
    """Of the four tries at each task, old passes one and new passes two."""
    tasks = [f"t/{n}" for n in range(10) for _ in range(4)]
    return {
        name: pd.DataFrame({"task_id": tasks, column: passes * 10})
        for name, passes in (("old", [0, 1, 0, 0]), ("new", [1, 0, 0, 1]))
    }


def test_pass_at_several_k_from_one_column():
    result = compare_rows(tries(), metric=["pass@1", "pass@2"], per="task_id")
    assert [scores(each) for each in result.metrics] == [[0.25, 0.5], pytest.approx([0.5, 5 / 6])]


def test_what_pass_at_k_refuses():
    with refused("5 tries or more", "as few as 4", "t/0"):
        compare_rows(tries(), metric="pass@5", per="task_id")
    with refused("pass@0 needs a whole number"):
        compare_rows(tries(), metric="pass@0", per="task_id")
    with refused("counts passes"):
        compare_rows(tries("error_rate"), metric="pass@2", per="task_id")
    halves = {name: table.assign(passed=table.passed / 2) for name, table in tries().items()}
    with refused("has 0.5"):
        compare_rows(halves, metric="pass@2", per="task_id")


@pytest.mark.parametrize(
    ("column", "metric"), [("passed", "pass@1"), ("passed", "pass@2"), ("score", "pass@2")]
)
def test_a_mean_of_tries_is_never_called_pass_at_k(column, metric):
    assert offered(compare_rows, tries(column), metric=metric) == ["--per task_id"]


def suite():
    """new wins the large task, and loses the two small ones."""
    task = np.repeat(["big", "law", "art"], [400, 40, 40])
    old = np.arange(480) % 2
    new = np.where(np.arange(480) % 4 < 2, task == "big", old).astype(int)
    return pd.DataFrame({"id": range(480), "task": task, "old_acc": old, "new_acc": new})


def test_balance_is_a_weight_of_one_over_each_values_rows():
    table = suite()
    result = compare_rows(table, balance="task")
    weighted = compare_rows(table, weight=1 / table.groupby("task").id.transform("size").to_numpy())
    assert scores(result) == pytest.approx(
        table.groupby("task")[["old_acc", "new_acc"]].mean().mean().tolist()
    )
    assert vars(result.comparisons[0].test) == pytest.approx(vars(weighted.comparisons[0].test))
    assert result.design.balance == "task"


def test_unequal_sizes_offers_balance_only_where_it_reverses_the_gain():
    table = suite()
    (caution,) = (each for each in compare_rows(table).cautions if each.code == "unequal-sizes")
    assert "--balance task" in caution.message
    assert "unequal-sizes" not in codes(compare_rows(table, balance="task"))
    assert "unequal-sizes" not in codes(
        compare_rows(table.assign(new_acc=table.new_acc | (table.id % 4 < 2)))
    )


def test_each_file_may_count_equally(write):
    for task, part in suite().groupby("task"):
        for model in ("old", "new"):
            write(f"{model}/{task}.csv", part[["id"]].assign(acc=part[f"{model}_acc"]).to_csv(index=False))
    files = "old=old/*.csv", "new=new/*.csv"
    assert any("--balance file" in caution.message for caution in compare_rows(*files).cautions)
    assert scores(compare_rows(*files, balance="file")) == pytest.approx([0.5, 1.25 / 3])


def test_balance_gates_the_whole_and_by_each_value():
    table = suite().rename(columns={"task": "lang"})
    flags = {"balance": "lang", "require": "not-worse", "margin": 0.2}
    assert compare_rows(table, **flags).gate.holds
    assert not compare_rows(table, by="lang", **flags).gate.holds


def test_balance_counts_every_number_as_a_value():
    table = pd.DataFrame({"age": np.arange(30).repeat(np.arange(30) + 1)})
    result = compare_rows(table.assign(a_loss=table.age / 2, b_loss=0.5), balance="age")
    assert scores(result)[0] == pytest.approx(14.5 / 2)


def test_balance_after_per_counts_values():
    table = search().assign(lang=np.repeat(["en", "fr"], [180, 60]))
    each = each_query(table)
    expected = (each[:, :30].mean(axis=1) + each[:, 30:].mean(axis=1)) / 2
    assert scores(per_query(table, balance="lang")) == pytest.approx(expected)


def test_what_balance_refuses():
    with refused("a mean over rows", "--per query_id"):
        compare_rows(search(), metric="rmse", balance="query_id")
    with refused("--weight and --balance"):
        compare_rows(suite(), balance="task", weight="id")
    with refused("weights of clicks"):
        compare_rows(suite().assign(clicks=2), balance="task", role="clicks=weight")
    with refused("nothing in task"):
        compare_rows(suite().replace("art", ""), balance="task")
